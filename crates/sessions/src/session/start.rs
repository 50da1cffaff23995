//! The one way in which a turn starts: decide who answers, store the start, and hand the rest to the turn's own task.

use skilldock_agent::Steering;
use skilldock_protocol::{ApiError, Attributes, ErrorCode, Event, Outcome, TextInput, TurnKind};
use skilldock_store::Checkpoint;
use tracing::Instrument;

use super::SessionTask;
use super::command::CommandTurn;
use super::commit::Step;
use super::external::{self, ExternalTurn};
use super::plan::AgentTurn;
use super::turn::{RunningTurn, TurnContext};
use crate::Result;

/// Who answers a message, with what they need. Making one is quick, since Stop and joining wait behind it.
enum Responder {
    Command(Box<CommandTurn>),
    External(Box<ExternalTurn>),
    Agent(Box<AgentTurn>),
}

impl SessionTask {
    /// Stores `events`, the attributes and the turn's start in one step.
    pub(super) async fn start_turn(
        &mut self,
        message_seq: u64,
        mut events: Vec<Event>,
        attributes: Attributes,
    ) -> Result<()> {
        if self.sessions.stopping.is_cancelled() {
            return Err(ApiError::new(ErrorCode::Conflict, "Skilldock is stopping. Try again when it is back."));
        }
        self.follow_library();
        let responder = self.responder(message_seq, self.input_of(message_seq, &events), &attributes).await?;
        let (kind, model, opening) = match &responder {
            Responder::Command(turn) => (TurnKind::Command, String::new(), Some(Event::ToolCall(turn.call.clone()))),
            Responder::External(turn) => (TurnKind::External, external::MODEL_NAME.to_owned(), turn.notice.clone()),
            Responder::Agent(turn) => (turn.kind, turn.announced_model.clone(), None),
        };
        let (agent_id, seq) = (attributes.agent_id.clone(), self.next_seq() + events.len() as u64);
        // Never the message or the answer.
        let span = tracing::info_span!("turn", session = %self.record.id, seq, ?kind, agent = agent_id);
        events.push(Event::TurnStarted { message_seq, agent_id, kind, model });
        events.extend(opening.into_iter().chain(self.inherited.take().map(Event::Compacted)));
        self.commit(Step { events, attributes: Some(attributes), checkpoint: Some(Checkpoint::default()) }).await?;

        self.from_rest.remove(&message_seq);
        let (has_skills, turns) = match responder {
            Responder::Agent(_) => (true, self.transcript.turns.clone()),
            _ => (false, Vec::new()),
        };
        let (sessions, session_id) = (self.sessions.clone(), self.record.id.clone());
        let steering = Steering::default();
        (self.delegation, self.confinement) = (None, None);
        self.turn = Some(RunningTurn::spawn(has_skills, steering.clone(), |events, cancel, reply_wait| {
            responder
                .run(TurnContext { sessions, session_id, turns, events, cancel, reply_wait, steering })
                .instrument(span)
        }));
        self.preempt_wait();
        Ok(())
    }

    async fn responder(&self, message_seq: u64, input: TextInput, attributes: &Attributes) -> Result<Responder> {
        if self.policy().writable
            && let Some(routed) = self.command_in(&input, attributes).await
        {
            return Ok(Responder::Command(Box::new(self.command_turn(message_seq, input, routed))));
        }
        Ok(match self.external_agent(&attributes.agent_id) {
            Some(agent) => Responder::External(Box::new(self.external_turn(agent, input, attributes))),
            None => Responder::Agent(Box::new(self.agent_turn(attributes))),
        })
    }
}

impl Responder {
    async fn run(self, context: TurnContext) -> Outcome {
        if let Err(error) = context.sessions.freeze_applets(&context.session_id).await {
            tracing::warn!("the session's applets could not be saved: {error}");
        }
        let outcome = match self {
            Self::Command(turn) => turn.run(context).await,
            Self::External(turn) => turn.run(context).await,
            Self::Agent(turn) => turn.run(context).await,
        };
        tracing::debug!(status = ?outcome.status, duration_ms = outcome.receipt.duration_ms, "the turn ended");
        outcome
    }
}
