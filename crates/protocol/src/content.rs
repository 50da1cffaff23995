//! What is kept by digest, and what is found by search.

use crate::SessionId;

use serde::{Deserialize, Serialize};

/// An uploaded file. A message refers to it by its digest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    pub digest: String,
    pub media_type: String,
    pub bytes: u64,
}

/// The type of an image that models accept, told from its first bytes.
pub fn image_media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

/// A skill's text as a turn used it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillVersion {
    pub text: String,
    pub now: SkillNow,
}

/// What has become of a skill's file since a turn used it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkillNow {
    Same,
    Changed,
    Gone,
}

/// A message or an answer that holds every word of a search.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SearchHit {
    pub session_id: SessionId,
    pub title: String,
    /// The `seq` of its `user_message` or `text_done`.
    pub seq: u64,
    pub at: i64,
    pub from_person: bool,
    /// An excerpt on one line, in three parts.
    pub before: String,
    pub matched: String,
    pub after: String,
}
