//! Deciding who answers a message, and starting their turn.

use skilldock_agent::{TurnEvent, run_turn};
use skilldock_protocol::{ApiError, Attributes, ErrorCode, Event, Outcome, Receipt, Turn, TurnStatus, Unfinished};
use skilldock_store::Checkpoint;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::SessionTask;
use super::commit::Step;
use super::plan::{Outline, Plan};
use super::turn::failure;
use crate::{Hub, Result};

impl SessionTask {
    /// Stores `events`, the attributes and the turn's start in one step.
    pub(super) async fn start_turn(
        &mut self,
        message_seq: u64,
        mut events: Vec<Event>,
        attributes: Attributes,
    ) -> Result<()> {
        if self.hub.stopping.is_cancelled() {
            return Err(ApiError::new(ErrorCode::Conflict, "Skilldock is stopping. Try again when it is back."));
        }
        self.follow_library().await;
        self.hub.fix_applets(&self.record.id).await?;
        let input = self.input_of(message_seq, &events);
        if self.is_replay() {
            self.check_replay_agent(&attributes.agent_id)?;
        } else if let Some(routed) = self.command_in(&input, &attributes).await {
            return self.start_command(message_seq, events, attributes, input, routed).await;
        }
        if let Some(agent) = self.external_agent(&attributes.agent_id) {
            return self.start_external(agent, message_seq, events, attributes, input).await;
        }
        let outline = self.outline(&attributes, input.items).await;
        let model = outline.as_ref().map(|outline| outline.model_name.clone()).unwrap_or_default();
        events.push(Event::TurnStarted { message_seq, agent_id: attributes.agent_id.clone(), model });
        events.extend(self.inherited.take().map(Event::Compacted));
        let outline = match outline {
            Ok(outline) => outline,
            // The message is kept with the error beneath it, ready for Retry.
            Err(error) => {
                events.extend(failure(error, Receipt::default()));
                return self.commit(Step { events, attributes: Some(attributes), checkpoint: None }).await;
            }
        };
        let receipt = outline.receipt();
        let checkpoint = Checkpoint { unfinished: Unfinished::default(), receipt };
        self.commit(Step { events, attributes: Some(attributes), checkpoint: Some(checkpoint.clone()) }).await?;

        let (hub, session_id, turns) = (self.hub.clone(), self.record.id.clone(), self.transcript.turns.clone());
        self.spawn_turn(checkpoint, |events, cancel| run(hub, session_id, outline, turns, events, cancel));
        Ok(())
    }
}

/// The turn's own task. Completing the plan may start MCP servers, which the session must not wait for.
async fn run(
    hub: Hub,
    session_id: String,
    outline: Outline,
    turns: Vec<Turn>,
    events: mpsc::Sender<TurnEvent>,
    cancel: CancellationToken,
) -> Outcome {
    let receipt = outline.receipt();
    let status = match cancel.run_until_cancelled(outline.complete(&hub, &session_id, turns)).await {
        Some(Ok((plan, notices))) => {
            for message in notices {
                let _ = events.send(TurnEvent::Stored(Event::Notice { message })).await;
            }
            return match plan {
                Plan::Own(plan) => run_turn(*plan, events, cancel).await,
                Plan::Delegated(provider, turn, keeper) => {
                    hub.delegates.run(provider, *turn, keeper, events, cancel).await
                }
            };
        }
        Some(Err(error)) => {
            let _ = events.send(TurnEvent::Stored(Event::Error(error))).await;
            TurnStatus::Error
        }
        None => TurnStatus::Interrupted,
    };
    Outcome { status, receipt, reached_step_limit: false }
}
