//! The tool call under way: what it prints, and the answer that it waits for.

use leptos::prelude::*;
use skilldock_protocol::{ApiError, ClientMessage, Decision, ErrorCode};

use super::Chat;
use crate::socket;

const LIVE_OUTPUT_BYTES: usize = 16 * 1024;

/// The end of what a running call has printed. Calls run one at a time.
#[derive(Default)]
pub struct LiveOutput {
    pub call_id: String,
    pub text: String,
}

impl LiveOutput {
    pub(super) fn push(&mut self, call_id: String, delta: &str) {
        if self.call_id != call_id {
            *self = Self { call_id, text: String::new() };
        }
        self.text.push_str(delta);
        let excess = self.text.len().saturating_sub(LIVE_OUTPUT_BYTES);
        let start = (excess..).find(|index| self.text.is_char_boundary(*index)).unwrap_or(0);
        self.text.drain(..start);
    }
}

impl Chat {
    pub fn answer_approval(self, call_id: String, decision: Decision) {
        self.answered_call.set_value(Some(call_id.clone()));
        if !socket::send(&ClientMessage::ApprovalResponse { session_id: self.id(), call_id, decision }) {
            self.error.set(Some("The server could not be reached. Try again when the page has reconnected.".into()));
        }
    }

    /// Another tab, or an earlier click, had answered for the call already.
    pub(super) fn is_late_answer(self, error: &ApiError) -> bool {
        error.code == ErrorCode::Conflict
            && self.answered_call.read_value().as_ref().is_some_and(|id| error.message.contains(&format!("`{id}`")))
    }
}
