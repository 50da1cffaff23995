//! What a command prints, kept within bounds however much that is.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use encoding_rs::{Decoder, UTF_8};

use super::secrets;
use crate::{Access, Permissions};

const HEAD_BYTES: usize = 10 * 1024;
const TAIL_BYTES: usize = 20 * 1024;
const MAX_SAVED_BYTES: usize = 10 * 1024 * 1024;
const MAX_STREAMED_BYTES: usize = 1024 * 1024;

pub(super) struct Output {
    /// Joins a character that two reads have split.
    decoder: Decoder,
    start: String,
    end: String,
    total: usize,
    /// How much has come since the last batch.
    unshown: usize,
    streamed: usize,
}

impl Output {
    pub fn new() -> Self {
        let decoder = UTF_8.new_decoder_without_bom_handling();
        Self { decoder, start: String::new(), end: String::new(), total: 0, unshown: 0, streamed: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let mut text = String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        let _ = self.decoder.decode_to_string(bytes, &mut text, false);
        // With a NUL in it, the saved file would count as binary.
        let text = text.replace('\0', "\u{fffd}");
        self.start.push_str(&text[..text.floor_char_boundary(MAX_SAVED_BYTES.saturating_sub(self.total))]);
        self.end.push_str(&text);
        let dropped = self.end.len() - last(&self.end, TAIL_BYTES).len();
        self.end.drain(..dropped);
        self.total = self.total.saturating_add(text.len());
        self.unshown = self.unshown.saturating_add(text.len());
    }

    pub fn end(&self) -> &str {
        &self.end
    }

    /// What the person has not seen yet or, of a flood, its end.
    pub fn next_batch(&mut self) -> Option<String> {
        let unshown = std::mem::take(&mut self.unshown);
        if unshown == 0 || self.streamed > MAX_STREAMED_BYTES {
            return None;
        }
        let text = last(&self.end, unshown);
        self.streamed += text.len();
        let gap = if text.len() < unshown { "\n[…]\n" } else { "" };
        let close = if self.streamed > MAX_STREAMED_BYTES { "\n[The rest comes when the command ends.]\n" } else { "" };
        Some(format!("{gap}{text}{close}"))
    }

    /// Hides the secrets of `folder`. It comes before the text is cut or saved, since the model can read the file.
    pub fn hide_values(&mut self, folder: &Path) {
        let is_whole = self.start.len() == self.total;
        self.start = secrets::hide_values(std::mem::take(&mut self.start), folder);
        if is_whole {
            (self.total, self.end) = (self.start.len(), last(&self.start, TAIL_BYTES).to_owned());
        } else {
            self.end = secrets::hide_values(std::mem::take(&mut self.end), folder);
        }
    }

    pub fn into_result(self, permissions: &Permissions) -> String {
        if self.total <= HEAD_BYTES + TAIL_BYTES {
            return self.start;
        }
        let head = &self.start[..self.start.floor_char_boundary(HEAD_BYTES)];
        let saved = match self.save(permissions) {
            Ok(path) if self.total <= MAX_SAVED_BYTES => format!("The whole output is in `{path}`."),
            Ok(path) => format!("The first {} MB are in `{path}`.", MAX_SAVED_BYTES >> 20),
            Err(reason) => format!("The output could not be saved. {reason}"),
        };
        let left_out = self.total - head.len() - self.end.len();
        // The file is named last, which is the part that stays when the result does not fit the context.
        format!("{head}\n[{left_out} bytes are left out here.]\n{}\n[{saved}]", self.end.trim_end_matches('\n'))
    }

    fn save(&self, permissions: &Permissions) -> Result<String, String> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
        let checked = permissions.locate(&permissions.scratch_dir.join(format!("output-{now}.txt")), Access::Write)?;
        // Nobody is asked about this write, so a link that a command left must not steer it.
        if checked.real.parent() != Some(&permissions.scratch_dir) {
            return Err("A link is in the way.".to_owned());
        }
        checked.replace(self.start.as_bytes(), None).map_err(|error| checked.explain(&error))?;
        Ok(checked.shown)
    }
}

fn last(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
