use std::borrow::Cow;

use memchr::memchr;
use skilldock_base::text::Decoded;
use skilldock_protocol::TextEncoding;

/// The text of a file in a skill.
pub(crate) struct FileText<'a> {
    /// Without a byte order mark, and with LF line ends.
    pub text: Cow<'a, str>,
    pub encoding: TextEncoding,
    pub is_guessed: bool,
    is_malformed: bool,
}

impl<'a> FileText<'a> {
    pub fn new(decoded: Decoded<'a>) -> Self {
        let (encoding, is_guessed) = (decoded.encoding(), decoded.is_guessed());
        let Decoded { mut text, is_malformed, .. } = decoded;
        if memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        Self { text, encoding, is_guessed, is_malformed }
    }

    /// The first line before the offset `end` whose bytes are not text.
    pub fn unreadable_line(&self, end: usize) -> Option<usize> {
        let text = &self.text[..end];
        let replaced = self.is_malformed.then(|| text.find(char::REPLACEMENT_CHARACTER));
        replaced.flatten().or_else(|| memchr(0, text.as_bytes())).map(|offset| self.line_at(offset))
    }

    /// The first line before the offset `end` that is in a guessed encoding, and so is not UTF-8.
    pub fn guessed_line(&self, end: usize) -> Option<usize> {
        let offset = self.is_guessed.then(|| self.text[..end].find(|letter: char| !letter.is_ascii()));
        offset.flatten().map(|offset| self.line_at(offset))
    }

    /// The message for a file that is not saved as UTF-8.
    pub fn encoding_message(&self) -> String {
        let verb = if self.is_guessed { "seems to be" } else { "is" };
        format!("The file {verb} saved as {}. Other tools expect UTF-8.", self.encoding.name)
    }

    fn line_at(&self, offset: usize) -> usize {
        self.text[..offset].matches('\n').count() + 1
    }
}
