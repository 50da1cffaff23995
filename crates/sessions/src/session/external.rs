//! A turn that an external agent answers, and the replies that come outside one.

use std::sync::Arc;
use std::time::Instant;

use skilldock_agent::TurnEvent;
use skilldock_config::AgentKind;
use skilldock_protocol::{ApiError, Attributes, ErrorCode, Event, InputItem, Outcome, Receipt, TextInput, TurnStatus};
use skilldock_roster::Agent;
use skilldock_store::Checkpoint;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::SessionTask;
use super::commit::Step;
use crate::Result;
use crate::external::Post;

/// Stands for the model, which we are not told.
const MODEL_NAME: &str = "external";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wait {
    Open,
    /// Another message is queued, and must not wait for a reply that may never come.
    Overtaken,
    Replied,
}

impl SessionTask {
    pub(super) fn external_agent(&self, agent_id: &str) -> Option<Arc<Agent>> {
        self.hub.agent(agent_id).ok().filter(|agent| agent.config.kind == AgentKind::External)
    }

    /// Refuses whatever an external agent could not be given.
    pub(super) fn check_external_input(&self, input: &TextInput, attributes: &Attributes) -> Result<()> {
        let Some(agent) = self.external_agent(&attributes.agent_id) else { return Ok(()) };
        let has_skill_item = input.items.iter().any(|item| matches!(item, InputItem::Skill { .. }));
        let selection = input.skill_ids.as_ref().or(input.skill_mode.map(|_| &attributes.selected_skill_ids));
        if has_skill_item || selection.is_some_and(|ids| !ids.is_empty()) {
            return Err(ApiError::new(ErrorCode::SkillsUnavailable, agent.skills_unavailable().unwrap_or_default()));
        }
        if !input.items.is_empty() {
            let name = agent.info().display_name;
            return Err(ApiError::invalid(format!("{name} takes text alone. Remove the images and files.")));
        }
        Ok(())
    }

    pub(super) async fn start_external(
        &mut self,
        agent: Arc<Agent>,
        message_seq: u64,
        mut events: Vec<Event>,
        attributes: Attributes,
        input: TextInput,
    ) -> Result<()> {
        // A retried or queued message may have been written for another agent.
        let post = match self.check_external_input(&input, &attributes) {
            Ok(()) => self.hub.external_post(&agent, &self.record.id, &input.text).await,
            Err(error) => Err(error),
        };
        events.push(Event::TurnStarted { message_seq, agent_id: agent.id().to_owned(), model: MODEL_NAME.to_owned() });
        let is_new_here = self.transcript.turns.last().is_none_or(|turn| turn.agent_id != agent.id());
        if is_new_here && !attributes.selected_skill_ids.is_empty() {
            let reason = agent.skills_unavailable().unwrap_or_default();
            events.push(Event::Notice { message: format!("This chat's skills were not sent. {reason}") });
        }
        self.commit(Step { events, attributes: Some(attributes), checkpoint: Some(Checkpoint::default()) }).await?;

        let (sender, wait) = watch::channel(Wait::Open);
        self.spawn_turn(Checkpoint::default(), |events, cancel| run(post, wait, events, cancel));
        if let Some(turn) = &mut self.turn {
            turn.external_wait = Some(sender);
        }
        self.make_way_for_queue();
        Ok(())
    }

    pub(super) fn make_way_for_queue(&self) {
        let is_wanted = self.transcript.queue.iter().any(|message| !self.held.contains(&message.seq));
        if let Some(wait) = self.external_wait().filter(|wait| is_wanted && *wait.borrow() == Wait::Open) {
            wait.send_replace(Wait::Overtaken);
        }
    }

    /// A reply names no message, so it joins the last turn, whether or not that still waits.
    pub async fn take_reply(&mut self, text: String) -> Result<()> {
        let last_is_external = self.transcript.turns.last().is_some_and(|turn| turn.model == MODEL_NAME);
        // It must not pass for the words of whoever else answered last.
        let event = match last_is_external {
            true => Event::TextDone { text, replay: None },
            false => Event::Notice { message: format!("The external agent replied to an earlier message: {text}") },
        };
        self.commit(Step { events: vec![event], ..Step::default() }).await?;
        if let Some(wait) = self.external_wait() {
            wait.send_replace(Wait::Replied);
        }
        Ok(())
    }

    fn external_wait(&self) -> Option<&watch::Sender<Wait>> {
        self.turn.as_ref()?.external_wait.as_ref()
    }
}

async fn run(
    post: Result<Post>,
    wait: watch::Receiver<Wait>,
    events: mpsc::Sender<TurnEvent>,
    cancel: CancellationToken,
) -> Outcome {
    let started = Instant::now();
    let status = match cancel.run_until_cancelled(exchange(post, wait, &events)).await {
        Some(Ok(Wait::Replied)) => TurnStatus::Completed,
        Some(Ok(_)) => {
            let message = "No reply came before the next message. One that comes later is added to the chat.".into();
            let _ = events.send(TurnEvent::Stored(Event::Notice { message })).await;
            TurnStatus::Interrupted
        }
        Some(Err(error)) => {
            let _ = events.send(TurnEvent::Stored(Event::Error(error))).await;
            TurnStatus::Error
        }
        None => TurnStatus::Interrupted,
    };
    let receipt = Receipt { duration_ms: started.elapsed().as_millis() as u64, ..Receipt::default() };
    Outcome { status, receipt, reached_step_limit: false }
}

async fn exchange(
    post: Result<Post>,
    mut wait: watch::Receiver<Wait>,
    events: &mpsc::Sender<TurnEvent>,
) -> Result<Wait> {
    let post = post?;
    let _ = events.send(TurnEvent::Progress(format!("Waiting for {} to reply…", post.name))).await;
    // A task of its own, so that an agent which replies before it confirms is not cut off.
    let posting = tokio::spawn(post.send());
    tokio::select! {
        biased;
        _ = wait.wait_for(|wait| *wait == Wait::Replied) => return Ok(Wait::Replied),
        posted = posting => posted.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))??,
    }
    Ok(wait.wait_for(|wait| *wait != Wait::Open).await.map_or(Wait::Overtaken, |wait| *wait))
}
