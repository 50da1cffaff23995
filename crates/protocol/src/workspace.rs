//! A session's project folder: whether it is trusted, and what its turns changed there.

use serde::{Deserialize, Serialize};

use crate::{ApprovalMode, GrantInForce};

/// What the page shows of the folder in which a session works.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct WorkspaceInfo {
    /// The folder that trust applies to: the repository's root, or else the project folder.
    pub project: String,
    pub trusted: bool,
    /// The mode with which new chats start there.
    pub remembered_mode: ApprovalMode,
    /// Why commands have no sandbox, as the end of a sentence.
    pub no_sandbox: Option<String>,
    pub grants: Vec<GrantInForce>,
    /// How many rules the config has.
    pub rules: usize,
    /// The MCP servers that are not switched off in the config.
    pub mcp_servers: Vec<String>,
}

/// What a person should decide about a session's project folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum FolderAdvice {
    /// The session works in its scratch folder.
    ChooseProject,
    /// The folder is not trusted, so `held_back` is not used.
    Trust { project: String, held_back: Vec<String> },
}

/// What the folder picker shows for a path that is being typed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FolderChoices {
    /// The folder that is listed.
    pub folder: String,
    pub parent: Option<String>,
    /// The names of its first folders, or of those that fit the path's last part.
    pub names: Vec<String>,
    pub has_more: bool,
}

/// Two checkpoints of one folder, by the ids of their git trees.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Checkpoints {
    pub before: String,
    pub after: String,
}

/// What a turn changed in the project folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct FilesChanged {
    pub working_dir: String,
    pub file_count: usize,
    pub checkpoints: Checkpoints,
}

/// A turn's changes, and what has been undone of them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TurnChanges {
    pub changed: FilesChanged,
    /// What each Undo did, the oldest first. Redo empties it.
    pub undos: Vec<Checkpoints>,
    /// The files that the last Undo or Redo left alone.
    pub conflicts: Vec<String>,
}

impl TurnChanges {
    /// Whether an Undo has restored files, and has not been undone itself.
    pub fn is_undone(&self) -> bool {
        !self.undos.is_empty()
    }
}

/// A file that a turn changed. Its path starts from the project folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ChangedFile {
    pub path: String,
    pub change: FileChangeKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FileChangeKind {
    Added,
    Modified,
    Deleted,
}

/// What came of an Undo or a Redo, as paths from the project folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Restored {
    pub restored: Vec<String>,
    /// Files that have changed since in the same places, and were left as they are.
    pub conflicts: Vec<String>,
}

/// The content of a file as the model last saw it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SeenFile {
    /// With every link resolved.
    pub path: String,
    /// The SHA-256 of its text in UTF-8.
    pub digest: String,
}
