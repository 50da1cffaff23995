//! A turn with no model: a message that is an intent.

use serde_json::{Value, json};
use skilldock_agent::{CallContext, ToolOutput, TurnEvent};
use skilldock_panels::{Caller, Routed};
use skilldock_protocol::{
    ApiError, Attributes, Block, ErrorCode, Event, IntentCall, IntentResult, Outcome, PANEL_INTENT, Receipt, TextInput,
    ToolCall, TurnStatus,
};
use skilldock_store::Checkpoint;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::SessionTask;
use super::commit::Step;
use crate::Result;
use crate::intents::{Intents, Source};

const DESCRIBED_CHARS: usize = 200;

impl SessionTask {
    /// None for a message that is for the model.
    pub(super) async fn command_in(&self, input: &TextInput, attributes: &Attributes) -> Option<Routed> {
        let registry = self.hub.panels.registry().await;
        let router = self.hub.router(&registry, attributes);
        match &input.intent {
            Some(call) => Some(router.route_call(IntentCall::clone(call), Caller::Person)),
            None if input.items.is_empty() => router.route_text(&input.text),
            None => None,
        }
    }

    /// What the chat shows for a message that has an intent and no text.
    pub(super) async fn describe_intent(&self, call: &IntentCall) -> String {
        let registry = self.hub.panels.registry().await;
        let title = registry.panel(&call.panel_id).map_or(&call.panel_id, |panel| &panel.title);
        let mut text = format!("{title}: {}", call.intent_name.replace('_', " "));
        let values = call.params.as_object().into_iter().flat_map(|params| params.values());
        let values: Vec<String> =
            values.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).collect();
        if !values.is_empty() {
            text = format!("{text} ({})", values.join(", "));
        }
        match text.char_indices().nth(DESCRIBED_CHARS) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        }
    }

    pub(super) async fn start_command(
        &mut self,
        message_seq: u64,
        mut events: Vec<Event>,
        attributes: Attributes,
        input: TextInput,
        routed: Routed,
    ) -> Result<()> {
        let arguments: Value = match (&routed, input.intent) {
            (Routed::Run { call, .. } | Routed::Answer(IntentResult { call: Some(call), .. }), _) => json!(call),
            (_, Some(call)) => json!(call),
            (_, None) => json!({ "text": input.text }),
        };
        let call_id = format!("i{:08x}", self.next_seq());
        let call = ToolCall { call_id, name: PANEL_INTENT.to_owned(), arguments, ..ToolCall::default() };
        events.push(Event::TurnStarted { message_seq, agent_id: attributes.agent_id.clone(), model: String::new() });
        events.push(Event::ToolCall(call.clone()));
        self.commit(Step { events, attributes: Some(attributes), checkpoint: Some(Checkpoint::default()) }).await?;

        let source = if self.from_rest.remove(&message_seq) { Source::Rest } else { Source::Chat };
        let intents = self.hub.intents(&self.record.id, source);
        self.spawn_turn(Checkpoint::default(), |events, cancel| run(intents, routed, call, events, cancel));
        Ok(())
    }

    /// Gives the message's `seq` and, unless it was queued, a way to hear of its request for approval.
    pub async fn accept_from_rest(&mut self, input: TextInput) -> Result<(u64, Option<oneshot::Receiver<String>>)> {
        let (queued, seq) = (self.is_busy(), self.next_seq());
        self.from_rest.insert(seq);
        if let Err(error) = self.accept(input).await {
            self.from_rest.remove(&seq);
            return Err(error);
        }
        let Some(turn) = self.turn.as_mut().filter(|_| !queued) else { return Ok((seq, None)) };
        let (sender, asked) = oneshot::channel();
        turn.asked = Some(sender);
        Ok((seq, Some(asked)))
    }

    pub fn command_result(&self, message_seq: u64) -> Result<IntentResult> {
        let turn = self.transcript.turns.iter().rfind(|turn| turn.message.seq == message_seq);
        let message = match turn.and_then(|turn| turn.blocks.first()) {
            Some(Block::Tool { result: Some(result), .. }) => match &result.intent {
                Some(intent) => return Ok(IntentResult::clone(intent)),
                None => result.result.as_str(),
            },
            _ => "The intent's turn ended without a result.",
        };
        Err(ApiError::new(ErrorCode::Conflict, message))
    }
}

async fn run(
    intents: Intents,
    routed: Routed,
    call: ToolCall,
    events: mpsc::Sender<TurnEvent>,
    cancel: CancellationToken,
) -> Outcome {
    let context = CallContext::new(call.call_id.clone(), events.clone());
    let (output, status) = match cancel.run_until_cancelled(intents.run(routed, &call, &context)).await {
        Some(output) => (output, TurnStatus::Completed),
        None => (ToolOutput::stopped(), TurnStatus::Interrupted),
    };
    let _ = events.send(TurnEvent::Stored(Event::ToolResult(output.into_result(call.call_id)))).await;
    Outcome { status, receipt: Receipt::default(), reached_step_limit: false }
}
