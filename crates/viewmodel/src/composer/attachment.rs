//! Refusing a file before it is uploaded. The server has the last word.

use skilldock_protocol::image_media_type;
use skilldock_protocol::limits::{MAX_IMAGE_BYTES, MAX_INPUT_ITEMS, MAX_TEXT_FILE_BYTES};

const IMAGE_MB: usize = MAX_IMAGE_BYTES >> 20;
const TEXT_KB: usize = MAX_TEXT_FILE_BYTES >> 10;

/// The limits on attachments, in words.
pub fn attachment_limits() -> String {
    format!("Attach images (up to {IMAGE_MB} MB) or text files (up to {TEXT_KB} KB), at most {MAX_INPUT_ITEMS}")
}

/// Says why a file cannot be attached. `bytes` may be cut off anywhere past the limit for images.
pub fn check_attachment(bytes: &[u8]) -> Result<(), String> {
    if image_media_type(bytes).is_some() {
        let fits = bytes.len() <= MAX_IMAGE_BYTES;
        return if fits { Ok(()) } else { Err(format!("An image may have {IMAGE_MB} MB.")) };
    }
    // The limit is for the text as UTF-8, without a byte order mark.
    let least_bytes = match bytes {
        [0xff, 0xfe, text @ ..] | [0xfe, 0xff, text @ ..] => text.len() / 2,
        _ if bytes.contains(&0) || bytes.starts_with(b"%PDF-") => {
            return Err("It is neither text nor a PNG, JPEG, GIF or WebP image.".into());
        }
        [0xef, 0xbb, 0xbf, text @ ..] | text => text.len(),
    };
    if least_bytes <= MAX_TEXT_FILE_BYTES { Ok(()) } else { Err(format!("A text file may have {TEXT_KB} KB.")) }
}
