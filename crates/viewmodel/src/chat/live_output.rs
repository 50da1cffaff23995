//! What a tool call prints while it runs.

const KEPT_BYTES: usize = 16 * 1024;

/// The end of what the running call has printed. Calls run one at a time.
#[derive(Default)]
pub struct LiveOutput {
    pub call_id: String,
    pub text: String,
}

impl LiveOutput {
    /// Adds output. That of another call takes the place of what is held.
    pub fn push(&mut self, call_id: String, delta: &str) {
        if self.call_id != call_id {
            *self = Self { call_id, text: String::new() };
        }
        self.text.push_str(delta);
        let excess = self.text.len().saturating_sub(KEPT_BYTES);
        self.text.drain(..self.text.ceil_char_boundary(excess));
    }
}
