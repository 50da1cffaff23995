//! The difference between two texts.

use serde::{Deserialize, Serialize};

use crate::CodeSpan;

/// Changed lines that lie close together, with the lines around them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DiffHunk {
    pub lines: Vec<DiffLine>,
}

/// A line of a diff. A removed one has only its old number, and an added one only its new one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// Without the line's ending.
    pub spans: Vec<CodeSpan>,
    /// Given where it may be the only thing that changed.
    pub ending: Option<DiffEnding>,
}

/// How a line ends, if not in a plain line feed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DiffEnding {
    Crlf,
    Missing,
}
