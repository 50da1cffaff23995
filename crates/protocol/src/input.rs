use serde::{Deserialize, Serialize};

use crate::{Digest, IntentCall, PathText, SkillId, SkillMode};

/// What a person or program says to a session. The socket and REST share it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct TextInput {
    #[serde(default)]
    pub text: String,
    /// A message whose id the session has already seen runs once.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub client_message_id: Option<String>,
    /// Replaces the session's selection, from this turn on.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub skill_ids: Option<Vec<SkillId>>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub skill_mode: Option<SkillMode>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub items: Vec<InputItem>,
    /// Edit and resend: this message takes the place of that turn and of all after it. Their events stay stored.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub replaces_turn_seq: Option<u64>,
    /// If the queue is paused, the message waits at its end, where it would otherwise run at once.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub after_queue: bool,
    /// Runs this with no model. `text` is then only what the chat shows.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub intent: Option<Box<IntentCall>>,
}

impl TextInput {
    /// Whether it only says something, with no item, command or change of skills.
    pub fn is_plain_text(&self) -> bool {
        self.items.is_empty() && self.intent.is_none() && self.skill_ids.is_none() && self.skill_mode.is_none()
    }
}

/// Further input of one message. As stored, a skill has its `path`, and an image or file its `digest` and no content.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum InputItem {
    /// Its text goes with the message and stays in the conversation. The selection stays as it was.
    Skill {
        name: String,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        path: Option<PathText>,
    },
    /// Give `data`, in base64, or the `digest` of an upload.
    Image {
        #[serde(default, skip_serializing_if = "crate::is_default")]
        name: String,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        data: Option<String>,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        digest: Option<Digest>,
    },
    /// Give `text`, a `path` in the project folder, or the `digest` of an upload.
    File {
        #[serde(default, skip_serializing_if = "crate::is_default")]
        name: String,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        text: Option<String>,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        path: Option<PathText>,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        digest: Option<Digest>,
    },
}

impl InputItem {
    pub fn name(&self) -> &str {
        match self {
            Self::Skill { name, .. } | Self::Image { name, .. } | Self::File { name, .. } => name,
        }
    }

    pub fn digest(&self) -> Option<&str> {
        match self {
            Self::Image { digest, .. } | Self::File { digest, .. } => digest.as_deref(),
            Self::Skill { .. } => None,
        }
    }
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
    /// Give the queued message `messageSeq` to the running turn, at its next step.
    Steer,
}
