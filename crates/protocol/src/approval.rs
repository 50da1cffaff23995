use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A call that waits for the person's word.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ApprovalRequest {
    /// That of its call. A call that asks again adds `~2`, `~3` and so on, so that no answer can fit two questions.
    pub call_id: String,
    pub name: String,
    pub arguments: Value,
    pub preview: Preview,
    /// What the answer `session` allows from then on. With none, such calls always ask.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub grant: Option<Grant>,
    /// What the answer `always` allows from then on, in every chat.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub rule: Option<Grant>,
    /// The mode `sandboxed` allows it without asking.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub is_contained: bool,
    /// Something to know before answering, such as that a command has no sandbox.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub caution: Option<String>,
}

/// The id of the call that a request for approval belongs to.
pub fn asking_call(request_id: &str) -> &str {
    request_id.split_once('~').map_or(request_id, |(call_id, _)| call_id)
}

/// What the call would do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Preview {
    Command {
        command: String,
        working_dir: String,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        access: CommandAccess,
    },
    /// Another agent's program, which may not ask before it acts.
    Agent { name: String },
    /// A web address, with the private address that its name leads to, if it does.
    Fetch {
        url: String,
        #[serde(default, skip_serializing_if = "crate::is_default")]
        private_address: Option<String>,
    },
    /// The model's own question. Answer it with the decision `once`, and the answer as `reason`.
    Question { question: String, options: Vec<String> },
    /// A file that usually holds secrets.
    Read { path: String },
    /// `diff` is a unified diff.
    Diff { path: String, diff: String },
    /// The call's arguments say it all.
    Arguments { server: String, tool: String },
    /// A panel's `write` intent. `panel` is its title.
    Intent { panel: String, description: String, params: Value },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Grant {
    /// Calls with the same scope are allowed together.
    pub scope: String,
    /// Completes "Allow … in this chat", such as `all file changes`.
    pub covers: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Once,
    Session,
    /// Keeps the request's `rule`.
    Always,
    Deny,
}

/// What a command may reach.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CommandAccess {
    #[default]
    Sandbox,
    /// The sandbox, with the network.
    Network,
    /// All that the person can reach.
    Full,
}

/// Which of a session's calls ask first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ApprovalMode {
    #[default]
    Ask,
    /// Edits that Undo covers and sandboxed commands run without asking.
    Sandboxed,
}

/// Something that a session may do without asking.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct GrantInForce {
    pub grant_id: String,
    /// What it allows, such as `all file changes`.
    pub covers: String,
    /// It holds in every chat that works in this folder.
    pub lasting: bool,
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
