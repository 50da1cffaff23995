//! What an ACP agent sends during a turn, as far as we read it. The protocol lets most fields be missing or null.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SessionNotification {
    pub session_id: String,
    pub update: Update,
}

#[derive(Deserialize)]
#[serde(tag = "sessionUpdate", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub(super) enum Update {
    AgentMessageChunk {
        message_id: Option<String>,
        content: Content,
    },
    AgentThoughtChunk {
        content: Content,
    },
    ToolCall(CallUpdate),
    #[serde(rename = "tool_call_update")]
    ToolCallChange(CallUpdate),
    Plan {
        entries: Vec<PlanEntry>,
    },
    #[serde(rename = "usage_update")]
    Usage {
        used: u64,
    },
    #[serde(rename = "compaction_update")]
    Compaction,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Content {
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub text: Option<String>,
    pub uri: Option<String>,
    pub resource: Option<Box<Content>>,
}

#[derive(Deserialize)]
pub(super) struct PlanEntry {
    pub content: String,
    pub status: String,
}

/// The fields of a tool call that have changed.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct CallUpdate {
    pub tool_call_id: String,
    pub title: Option<String>,
    pub kind: Option<String>,
    pub status: Option<String>,
    pub content: Option<Vec<CallContent>>,
    pub locations: Option<Vec<Location>>,
    pub raw_input: Option<Value>,
    pub raw_output: Option<Value>,
    /// Each agent's own additions.
    #[serde(rename = "_meta")]
    pub meta: Value,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum CallContent {
    Content {
        content: Content,
    },
    Diff(Diff),
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Diff {
    pub path: PathBuf,
    pub old_text: Option<String>,
    pub new_text: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Location {
    pub path: Option<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct PermissionRequest {
    pub tool_call: CallUpdate,
    pub options: Vec<PermissionOption>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PermissionOption {
    pub option_id: String,
    pub kind: String,
}

/// The answer to `session/prompt`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct PromptResponse {
    pub stop_reason: String,
    pub usage: Option<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Tokens {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub total_tokens: u64,
    pub cached_read_tokens: Option<u64>,
    pub cached_write_tokens: Option<u64>,
}
