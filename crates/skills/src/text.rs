use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

pub(crate) struct Decoded<'a> {
    /// Without a byte order mark, and with LF line ends.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    malformed: bool,
}

impl<'a> Decoded<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (mut text, encoding, malformed) = UTF_8.decode(bytes);
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        Self { text, encoding, malformed }
    }

    /// The first line before the offset `end` whose bytes are not text.
    pub fn unreadable_line(&self, end: usize) -> Option<usize> {
        let text = &self.text[..end];
        let replaced = self.malformed.then(|| text.find(char::REPLACEMENT_CHARACTER));
        let offset = replaced.flatten().or_else(|| text.find('\0'))?;
        Some(text[..offset].matches('\n').count() + 1)
    }
}
