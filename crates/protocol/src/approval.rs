use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A call that waits for the person's word.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ApprovalRequest {
    pub call_id: String,
    pub name: String,
    pub arguments: Value,
    pub preview: Preview,
    /// What the answer `session` allows from then on. With none, such calls always ask.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub grant: Option<Grant>,
    /// Something to know before answering, such as that a command is not confined.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub caution: Option<String>,
}

/// What the call would do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Preview {
    Command {
        command: String,
        working_dir: String,
    },
    /// `diff` is a unified diff.
    Diff {
        path: String,
        diff: String,
    },
    /// The call's arguments say it all.
    Arguments {
        server: String,
        tool: String,
    },
    /// A panel's `write` intent. `panel` is its title.
    Intent {
        panel: String,
        description: String,
        params: Value,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// Calls with the same scope are allowed together.
    pub scope: String,
    /// Completes "Allow … in this chat", such as `all commands`.
    pub covers: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Once,
    Session,
    Deny,
}

/// Who answers the approvals of a turn that a program runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ApprovalPolicy {
    /// A person, in the chat.
    #[default]
    Ask,
    /// Each call is allowed, and nothing is granted for later turns.
    Allow,
    Deny,
}

impl ApprovalPolicy {
    /// The answer to every request, or none if a person gives it.
    pub fn decision(self) -> Option<Decision> {
        match self {
            Self::Ask => None,
            Self::Allow => Some(Decision::Once),
            Self::Deny => Some(Decision::Deny),
        }
    }
}
