//! The tool call under way: what it prints, and the answer that it waits for.

use leptos::prelude::*;
use skilldock_protocol::{ClientMessage, Decision};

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
        if !socket::send(&ClientMessage::ApprovalResponse { session_id: self.id(), call_id, decision }) {
            self.error.set(Some("The server could not be reached. Try again when the page has reconnected.".into()));
        }
    }
}
