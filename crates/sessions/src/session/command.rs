//! A turn with no model: a message that is an intent.

use serde_json::{Value, json};
use skilldock_agent::{CallContext, ToolOutput};
use skilldock_panels::{Caller, Routed};
use skilldock_protocol::{
    Attributes, Event, IntentCall, IntentResult, Outcome, PANEL_INTENT, Receipt, TextInput, ToolCall, TurnStatus,
};

use super::turn::TurnContext;
use super::{RunUpdate, SessionTask, Waiter};
use crate::Result;
use crate::intents::Source;

const DESCRIBED_CHARS: usize = 200;

/// A turn that runs one intent. Its call is stored with its start.
pub(super) struct CommandTurn {
    pub call: ToolCall,
    routed: Routed,
    source: Source,
}

impl SessionTask {
    /// None for a message that is for the model.
    pub(super) async fn command_in(&self, input: &TextInput, attributes: &Attributes) -> Option<Routed> {
        let registry = self.sessions.panels.registry().await;
        let router = self.sessions.router(&registry, attributes);
        match &input.intent {
            Some(call) => Some(router.route_call(IntentCall::clone(call), Caller::Person)),
            None if input.items.is_empty() => router.route_text(&input.text),
            None => None,
        }
    }

    /// What the chat shows for a message that has an intent and no text.
    pub(super) async fn describe_intent(&self, call: &IntentCall) -> String {
        let registry = self.sessions.panels.registry().await;
        let title = registry.panel(&call.panel_id).map_or(call.panel_id.as_str(), |panel| &panel.title);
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

    pub(super) fn command_turn(&self, message_seq: u64, input: TextInput, routed: Routed) -> CommandTurn {
        let arguments: Value = match (&routed, input.intent) {
            (Routed::Run { call, .. } | Routed::Answer(IntentResult { call: Some(call), .. }), _) => json!(call),
            (_, Some(call)) => json!(call),
            (_, None) => json!({ "text": input.text }),
        };
        let call_id = format!("i{:08x}", self.next_seq());
        let call = ToolCall { call_id, name: PANEL_INTENT.to_owned(), arguments, ..ToolCall::default() };
        let source = if self.from_rest.contains(&message_seq) { Source::Rest } else { Source::Chat };
        CommandTurn { call, routed, source }
    }

    /// Gives a wait for the turn's request for approval or its end, unless the message was queued.
    pub async fn accept_from_rest(&mut self, input: TextInput) -> Result<Option<Waiter<RunUpdate>>> {
        let (queued, seq) = (self.is_busy(), self.next_seq());
        self.from_rest.insert(seq);
        if let Err(error) = self.accept(input).await {
            self.from_rest.remove(&seq);
            return Err(error);
        }
        Ok((!queued).then(|| self.when(move |task| task.run_update(seq, true))))
    }
}

impl CommandTurn {
    pub async fn run(self, context: TurnContext) -> Outcome {
        let Self { call, routed, source } = self;
        let intents = context.sessions.intents(&context.session_id, source);
        let call_context = CallContext::new(call.call_id.clone(), context.events.clone());
        let (output, status) = match context.cancel.run_until_cancelled(intents.run(routed, &call, &call_context)).await
        {
            Some(output) => (output, TurnStatus::Completed),
            None => (ToolOutput::stopped(), TurnStatus::Interrupted),
        };
        context.store(Event::ToolResult(output.into_result(call.call_id))).await;
        Outcome::new(status, Receipt::default())
    }
}
