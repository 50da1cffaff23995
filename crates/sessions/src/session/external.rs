//! A turn that an external agent answers, and the replies that come outside one.

use std::sync::Arc;
use std::time::Instant;

use skilldock_agent::TurnEvent;
use skilldock_agent_registry::Agent;
use skilldock_config::AgentKind;
use skilldock_protocol::{
    ApiError, Attributes, ErrorCode, Event, InputItem, Outcome, Receipt, TextInput, TurnKind, TurnStatus,
};

use super::SessionTask;
use super::commit::Step;
use super::turn::TurnContext;
use crate::Result;

/// What is shown in place of the model's name, which we are not told.
pub(super) const MODEL_NAME: &str = "external";

/// A turn that posts its message to an external agent, and waits for the reply.
pub(super) struct ExternalTurn {
    /// Stored with the turn's start.
    pub notice: Option<Event>,
    agent: Arc<Agent>,
    /// The message, or why this agent cannot take it.
    text: Result<String>,
}

/// The state of the wait for a reply.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wait {
    Open,
    /// Another message is queued, and must not wait for a reply that may never come.
    Overtaken,
    Replied,
}

impl SessionTask {
    pub(super) fn external_agent(&self, agent_id: &str) -> Option<Arc<Agent>> {
        self.sessions.agent(agent_id).ok().filter(|agent| agent.config.kind == AgentKind::External)
    }

    /// Refuses whatever an external agent could not be given.
    pub(super) fn check_external_input(&self, input: &TextInput, attributes: &Attributes) -> Result<()> {
        let Some(agent) = self.external_agent(&attributes.agent_id) else { return Ok(()) };
        let has_skill_item = input.items.iter().any(|item| matches!(item, InputItem::Skill { .. }));
        let kept = input.skill_mode.map_or(0, |_| attributes.selected_skill_ids.len());
        if has_skill_item || input.skill_ids.as_ref().map_or(kept, Vec::len) > 0 {
            return Err(ApiError::new(ErrorCode::SkillsUnavailable, agent.skills_unavailable().unwrap_or_default()));
        }
        if !input.items.is_empty() {
            let name = agent.info().display_name;
            return Err(ApiError::invalid(format!("{name} takes text alone. Remove the images and files.")));
        }
        Ok(())
    }

    pub(super) fn external_turn(&self, agent: Arc<Agent>, input: TextInput, attributes: &Attributes) -> ExternalTurn {
        let is_new_here = self.transcript.turns.last().is_none_or(|turn| turn.agent_id != agent.id());
        let notice = (is_new_here && !attributes.selected_skill_ids.is_empty()).then(|| {
            let reason = agent.skills_unavailable().unwrap_or_default();
            Event::Notice { message: format!("This chat's skills were not sent. {reason}") }
        });
        // A retried or queued message may have been written for another agent.
        let text = self.check_external_input(&input, attributes).map(|()| input.text);
        ExternalTurn { notice, agent, text }
    }

    /// Ends the wait for an external agent's reply if a message is queued behind it.
    pub(super) fn preempt_wait(&self) {
        let is_wanted = self.transcript.queue.iter().any(|message| !self.held.contains(&message.seq));
        if let Some(turn) = self.turn.as_ref().filter(|turn| is_wanted && *turn.reply_wait.borrow() == Wait::Open) {
            turn.reply_wait.send_replace(Wait::Overtaken);
        }
    }

    /// A reply names no message, so it joins the last turn, whether or not that still waits.
    pub async fn take_reply(&mut self, text: String) -> Result<()> {
        let last_is_external = self.transcript.turns.last().is_some_and(|turn| turn.kind == TurnKind::External);
        // If someone else answered last, the reply must not look like their words.
        let event = match last_is_external {
            true => Event::TextDone { text, replay: None },
            false => Event::Notice { message: format!("The external agent replied to an earlier message: {text}") },
        };
        self.commit(Step { events: vec![event], ..Step::default() }).await?;
        if let Some(turn) = &self.turn {
            turn.reply_wait.send_replace(Wait::Replied);
        }
        Ok(())
    }
}

impl ExternalTurn {
    pub async fn run(self, context: TurnContext) -> Outcome {
        let started = Instant::now();
        let status = match context.stage(self.exchange(&context)).await {
            Ok(Wait::Replied) => TurnStatus::Completed,
            Ok(_) => {
                let message = "No reply came before the next message. One that comes later is added to the chat.";
                context.store(Event::Notice { message: message.to_owned() }).await;
                TurnStatus::Interrupted
            }
            Err(status) => status,
        };
        let receipt = Receipt { duration_ms: started.elapsed().as_millis() as u64, ..Receipt::default() };
        Outcome::new(status, receipt)
    }

    async fn exchange(self, context: &TurnContext) -> Result<Wait> {
        let text = self.text?;
        let post = context.sessions.external_post(&self.agent, &context.session_id, &text).await?;
        let _ = context.events.send(TurnEvent::Progress(format!("Waiting for {} to reply…", post.name))).await;
        // A task of its own, so that an agent which replies before it confirms is not cut off.
        let (posting, mut wait) = (tokio::spawn(post.send()), context.reply_wait.clone());
        tokio::select! {
            biased;
            _ = wait.wait_for(|wait| *wait == Wait::Replied) => return Ok(Wait::Replied),
            posted = posting => posted.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))??,
        }
        Ok(wait.wait_for(|wait| *wait != Wait::Open).await.map_or(Wait::Overtaken, |wait| *wait))
    }
}
