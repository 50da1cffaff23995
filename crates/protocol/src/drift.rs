//! How the copies of a skill differ, and how a skill has changed since a session used it.

use serde::{Deserialize, Serialize};

use crate::DiffHunk;

/// How a file differs between two folders.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileChange {
    Added,
    Changed,
    Removed,
}

/// A file that differs between two folders, with its lines.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileDiff {
    /// Within the skill's folder.
    pub path: String,
    pub change: FileChange,
    /// What the lines cannot show, or why there are none.
    pub notes: Vec<String>,
    pub hunks: Vec<DiffHunk>,
}

/// The copies of a skill that hold the same files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CopyGroup {
    pub copies: Vec<CopyFolder>,
}

/// One folder on disk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CopyFolder {
    pub key: String,
    /// The folder first, then the links to it.
    pub paths: Vec<String>,
    /// It is the copy that was asked about.
    pub is_this: bool,
    pub wins: bool,
    pub disabled: bool,
    /// Why it wins or loses.
    pub reason: String,
    pub seen_by: Vec<String>,
    /// It cannot be overwritten, for this reason.
    pub locked: Option<String>,
}

/// What copying one folder over another would do.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct FolderChanges {
    pub files: Vec<FileDiff>,
    pub notes: Vec<String>,
    /// Stands for both folders as they were shown. None if nothing can be applied.
    pub token: Option<String>,
}

/// A selected skill whose files are not as the session last used them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ChangedSkill {
    pub key: String,
    pub id: String,
}
