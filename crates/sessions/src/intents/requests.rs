//! Intents that come from outside a turn: from the dock, and over REST.

use serde_json::Value;
use skilldock_panels::{Routed, Router, parse_call};
use skilldock_protocol::{
    ApiError, Block, ErrorCode, IntentCall, IntentResult, IntentStatus, PANEL_INTENT, TextInput, Turn,
};

use super::{Intents, Prepared, Source};
use crate::session::RunUpdate;
use crate::{Result, SessionHandle};

/// An intent as REST takes it: a call, or the text of a command.
pub enum IntentRequest {
    Call { intent: String, args: Value },
    Text(String),
}

impl SessionHandle<'_> {
    /// Runs an intent from the dock. The person's own click needs no approval, and leaves no trace in the chat.
    pub async fn use_panel(self, call: IntentCall) -> Result<IntentResult> {
        let intents = self.sessions.intents(self.id, Source::Dock);
        let prepared = intents.prepare(intents.route(call).await?).await?;
        intents.perform(prepared.work).await
    }

    /// Runs an intent sent over REST. Answers at once, and stores nothing, unless the person has to be asked.
    pub async fn run_intent(self, request: IntentRequest) -> Result<IntentResult> {
        let intents = self.sessions.intents(self.id, Source::Rest);
        let Prepared { work, question } = intents.prepare(intents.route_request(request).await?).await?;
        let is_allowed = match question.map(|question| question.grant) {
            None => true,
            Some(None) => false,
            Some(Some(grant)) => self.sessions.store.is_granted(self.id, &grant.scope).await?,
        };
        if is_allowed { intents.perform(work).await } else { intents.ask_in_chat(work.call()).await }
    }
}

impl Intents {
    async fn route_request(&self, request: IntentRequest) -> Result<Routed> {
        let unsupported = |router: &Router, message: String| {
            let result = IntentResult::new(IntentStatus::Unsupported, message);
            Routed::Answer(IntentResult { supported_actions: router.supported_actions(), ..result })
        };
        match request {
            IntentRequest::Call { intent, args } if intent == PANEL_INTENT => match parse_call(&args) {
                Ok(call) => self.route(call).await,
                Err(result) => Ok(Routed::Answer(result)),
            },
            IntentRequest::Call { .. } => {
                self.with_router(|router| unsupported(router, format!("`intent` must be `{PANEL_INTENT}`."))).await
            }
            IntentRequest::Text(text) => {
                let unknown = || "That text is not a command of a visible panel.".to_owned();
                self.with_router(|router| router.route_text(&text).unwrap_or_else(|| unsupported(router, unknown())))
                    .await
            }
        }
    }

    async fn ask_in_chat(&self, call: Option<IntentCall>) -> Result<IntentResult> {
        let input = TextInput { intent: call.clone().map(Box::new), ..TextInput::default() };
        let waiter = self.session().in_task(|task| Box::pin(task.accept_from_rest(input))).await?;
        let (call_id, message) = match waiter {
            None => (None, "It waits in the chat's queue, and will then need approval."),
            Some(waiter) => match waiter.wait().await? {
                RunUpdate::Asks { call_id } => (Some(call_id), "It waits for approval in the chat."),
                // The turn ended without asking, as when it was stopped or a grant came just then.
                RunUpdate::Ended(turn) => return result_of(turn.as_deref()),
            },
        };
        Ok(IntentResult { call, call_id, ..IntentResult::new(IntentStatus::NeedsApproval, message) })
    }
}

fn result_of(command: Option<&Turn>) -> Result<IntentResult> {
    let message = match command.and_then(|turn| turn.blocks.first()) {
        Some(Block::Tool { result: Some(result), .. }) => match &result.intent {
            Some(intent) => return Ok(IntentResult::clone(intent)),
            None => result.result.as_str(),
        },
        _ => "The intent's turn ended without a result.",
    };
    Err(ApiError::new(ErrorCode::Conflict, message))
}
