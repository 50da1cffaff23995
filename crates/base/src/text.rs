//! Turning bytes into text and back. chardetng and encoding_rs decide how.

use std::borrow::Cow;
use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use skilldock_protocol::TextEncoding;

/// How much the detector, which is slow, reads past the first byte that is not UTF-8.
const DETECTOR_BYTES: usize = 64 * 1024;
/// How much of a stream decides its encoding.
const STREAM_START_BYTES: u64 = 2 * 1024 * 1024;
/// JSON takes six bytes for a control character and at most three for any other byte of a file.
/// Up to this share, the largest file that the editor opens therefore fits a request.
const MAX_CONTROL_PERCENT: usize = 30;
/// A short text is not judged by its share.
const FEW_CONTROLS: usize = 8;

/// The text in some bytes, and how it was stored.
#[derive(Debug)]
pub struct Decoded<'a> {
    /// The text, without a byte order mark.
    pub text: Cow<'a, str>,
    /// Whether some bytes are invalid in the encoding. U+FFFD stands for them.
    pub is_malformed: bool,
    bytes: &'a [u8],
    encoding: &'static Encoding,
}

/// Decodes a whole file: by its byte order mark, as UTF-8 if it is that, or else in the likeliest legacy encoding.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    Decoded::new(bytes, true)
}

/// Like [`decode`], for the start of a file, which may end inside a character.
pub fn decode_start(bytes: &[u8]) -> Decoded<'_> {
    Decoded::new(bytes, false)
}

/// Like [`decode`], for a stream of any length. The reader gives UTF-8.
pub fn decode_stream(mut source: impl Read + 'static) -> io::Result<Box<dyn Read>> {
    let mut start = Vec::new();
    let length = source.by_ref().take(STREAM_START_BYTES).read_to_end(&mut start)?;
    let encoding = detect(&start, (length as u64) < STREAM_START_BYTES);
    let whole = Cursor::new(start).chain(source);
    Ok(Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).strip_bom(true).build(whole)))
}

fn detect(bytes: &[u8], is_whole: bool) -> &'static Encoding {
    let valid = Encoding::utf8_valid_up_to(bytes);
    match (Encoding::for_bom(bytes), str::from_utf8(&bytes[valid..])) {
        (Some((marked, _)), _) => marked,
        (None, Err(error)) if (is_whole || error.error_len().is_some()) && !bytes.contains(&0) => {
            let sample = &bytes[..bytes.len().min(valid + DETECTOR_BYTES)];
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(sample, is_whole && sample.len() == bytes.len());
            detector.guess(None, Utf8Detection::Deny)
        }
        _ => UTF_8,
    }
}

impl<'a> Decoded<'a> {
    fn new(bytes: &'a [u8], is_whole: bool) -> Self {
        let (text, encoding, is_malformed) = detect(bytes, is_whole).decode(bytes);
        Self { text, is_malformed, bytes, encoding }
    }

    /// The encoding, as [`encode`] takes it.
    pub fn encoding(&self) -> TextEncoding {
        TextEncoding { name: self.encoding.name().to_owned(), has_bom: Encoding::for_bom(self.bytes).is_some() }
    }

    /// Whether the encoding is a guess: the bytes have no mark, and are not UTF-8.
    pub fn is_guessed(&self) -> bool {
        self.encoding != UTF_8 && Encoding::for_bom(self.bytes).is_none()
    }

    /// Whether the bytes are not meant as text. A small PDF can lack every other sign of that.
    pub fn is_binary(&self) -> bool {
        is_binary(&self.text) || (self.is_guessed() && self.text.starts_with("%PDF-"))
    }

    /// The text, unless the bytes are binary or malformed.
    pub fn into_text(self) -> Option<String> {
        (!self.is_malformed && !self.is_binary()).then(|| self.text.into_owned())
    }

    /// Encodes an edited text as these bytes are encoded. It refuses if that would alter what was not edited.
    pub fn encode_edit(&self, edited: &str) -> Result<Vec<u8>, EncodeError> {
        let encoding = self.encoding();
        if !encode(&self.text, &encoding).is_ok_and(|bytes| bytes == self.bytes) {
            return Err(EncodeError::Lossy(encoding.name));
        }
        encode(edited, &encoding)
    }
}

/// Why a text cannot be written in a file's encoding.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EncodeError {
    #[error(
        "Line {line} has “{letter}” (U+{:04X}), which this file's encoding, {encoding}, cannot hold.",
        u32::from(*letter)
    )]
    Unmappable { line: usize, letter: char, encoding: String },
    #[error("This file has bytes that would change if it were saved as {0}. Convert it to UTF-8 first.")]
    Lossy(String),
}

/// Encodes a text. An unknown name of an encoding means UTF-8.
pub fn encode(text: &str, encoding: &TextEncoding) -> Result<Vec<u8>, EncodeError> {
    let target = Encoding::for_label(encoding.name.as_bytes()).unwrap_or(UTF_8);
    let marked = format!("{}{text}", if encoding.has_bom { "\u{feff}" } else { "" });
    // encoding_rs only reads UTF-16.
    if target == UTF_16LE || target == UTF_16BE {
        let order = if target == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return Ok(marked.encode_utf16().flat_map(order).collect());
    }
    let (bytes, _, is_lossy) = target.encode(&marked);
    let is_unmappable = |(_, letter): &(usize, char)| target.encode(letter.encode_utf8(&mut [0; 4])).2;
    match is_lossy.then(|| marked.char_indices().find(is_unmappable)).flatten() {
        Some((offset, letter)) => {
            let line = marked[..offset].matches('\n').count() + 1;
            Err(EncodeError::Unmappable { line, letter, encoding: encoding.name.clone() })
        }
        None => Ok(bytes.into_owned()),
    }
}

/// Whether a text has a NUL, or more control characters than any text that people write.
pub fn is_binary(text: &str) -> bool {
    let controls = text.bytes().filter(|byte| *byte < b' ' && !byte.is_ascii_whitespace()).count();
    text.contains('\0') || (controls > FEW_CONTROLS && controls * 100 > text.chars().count() * MAX_CONTROL_PERCENT)
}

/// The text with single spaces in place of line breaks, control characters and runs of spaces.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}
