use serde::{Deserialize, Serialize};

use crate::SkillMode;

/// What a person or program says to a session. The socket and REST share it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct TextInput {
    pub text: String,
    /// A message whose id the session has already seen runs once.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub client_message_id: Option<String>,
    /// Replaces the session's selection, from this turn on.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub skill_ids: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub skill_mode: Option<SkillMode>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ControlAction {
    /// Stop the running turn.
    Cancel,
    /// Answer the last message again.
    Retry,
    /// Run the messages that were queued when the server stopped.
    Resume,
    /// Take the message `messageSeq` out of the queue.
    Withdraw,
}
