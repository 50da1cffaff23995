//! Between a file's bytes and its characters, with nothing lost either way.

use encoding_rs::{EncoderResult, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use skilldock_protocol::TextEncoding;

const BYTE_ORDER_MARK: u16 = 0xFEFF;

/// JSON takes six bytes for a control character and at most three for any other byte of a file.
/// Up to this share, the largest file therefore fits a request.
const MAX_CONTROL_PERCENT: usize = 30;
/// A short text is not judged by its share.
const FEW_CONTROLS: usize = 8;

pub fn is_binary(text: &str) -> bool {
    let controls = text.bytes().filter(|byte| *byte < b' ' && !byte.is_ascii_whitespace()).count();
    text.contains('\0') || (controls > FEW_CONTROLS && controls * 100 > text.chars().count() * MAX_CONTROL_PERCENT)
}

/// None for bytes that are not text, or that a save would not give back.
pub fn decode(bytes: &[u8]) -> Option<(String, TextEncoding)> {
    let (encoding, decoder, body) = match bytes {
        [0xEF, 0xBB, 0xBF, body @ ..] => (TextEncoding::Utf8Bom, UTF_8, body),
        [0xFF, 0xFE, body @ ..] => (TextEncoding::Utf16Le, UTF_16LE, body),
        [0xFE, 0xFF, body @ ..] => (TextEncoding::Utf16Be, UTF_16BE, body),
        _ => (TextEncoding::Utf8, UTF_8, bytes),
    };
    let (text, encoding) = match decoder.decode_without_bom_handling_and_without_replacement(body) {
        Some(text) => (text, encoding),
        // It gives each of the 256 bytes a character of its own, so any file round-trips.
        None => (WINDOWS_1252.decode_without_bom_handling(bytes).0, TextEncoding::Windows1252),
    };
    (!is_binary(&text)).then(|| (text.into_owned(), encoding))
}

/// The error is the first character that the encoding lacks.
pub fn encode(text: &str, encoding: TextEncoding) -> Result<Vec<u8>, char> {
    let units = || std::iter::once(BYTE_ORDER_MARK).chain(text.encode_utf16());
    Ok(match encoding {
        TextEncoding::Utf8 => text.into(),
        TextEncoding::Utf8Bom => format!("\u{FEFF}{text}").into(),
        TextEncoding::Utf16Le => units().flat_map(u16::to_le_bytes).collect(),
        TextEncoding::Utf16Be => units().flat_map(u16::to_be_bytes).collect(),
        TextEncoding::Windows1252 => {
            let mut bytes = Vec::with_capacity(text.len());
            let mut encoder = WINDOWS_1252.new_encoder();
            match encoder.encode_from_utf8_to_vec_without_replacement(text, &mut bytes, true).0 {
                EncoderResult::Unmappable(character) => return Err(character),
                // A character takes one byte, so there is always room.
                EncoderResult::InputEmpty | EncoderResult::OutputFull => bytes,
            }
        }
    })
}
