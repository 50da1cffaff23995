//! Attachments. Each upload is kept as a file, and what a model can take in a message is also in the database.

mod files;

use skilldock_base::text::decode;
use skilldock_protocol::limits::{MAX_IMAGE_BYTES, MAX_TEXT_FILE_BYTES};
use skilldock_protocol::{ApiError, ErrorCode, image_media_type};

use crate::Result;

pub(crate) const TEXT: &str = "text/plain; charset=utf-8";

/// An image as it came, or text as UTF-8, with its media type.
pub(crate) fn checked(name: &str, bytes: Vec<u8>) -> Result<(&'static str, Vec<u8>)> {
    let too_large = |limit: String| Err(ApiError::new(ErrorCode::TooLarge, format!("{name} is too large: {limit}.")));
    if let Some(media_type) = image_media_type(&bytes) {
        if bytes.len() > MAX_IMAGE_BYTES {
            return too_large(format!("an image may have {} MB", MAX_IMAGE_BYTES >> 20));
        }
        return Ok((media_type, bytes));
    }
    match decode(&bytes).into_text() {
        None => Err(ApiError::invalid(format!("{name} is neither text nor a PNG, JPEG, GIF or WebP image."))),
        Some(text) if text.len() > MAX_TEXT_FILE_BYTES => {
            too_large(format!("a text file may have {} KB", MAX_TEXT_FILE_BYTES >> 10))
        }
        Some(text) => Ok((TEXT, text.into_bytes())),
    }
}
