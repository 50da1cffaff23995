//! What the editor asks about a text file. Every line of a text here ends in LF, whatever the file has.

use serde::{Deserialize, Serialize};

/// What the editor asks about a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum TextRequest {
    /// Gives `File`, or `Unchanged` while the file is at the `known` version.
    Read { known: Option<String> },
    /// Gives `Saved`, or `Stale` if the file has left `version`. Only a file that must be made takes `format`.
    Save { text: String, version: String, format: TextFormat },
    /// Gives `Compared`. `mine` was edited from `base`.
    Compare { base: String, mine: String },
}

/// The answer to a [`TextRequest`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum TextReply {
    Unchanged,
    File(TextFile),
    Saved(TextInfo),
    Stale,
    Compared(TextComparison),
    /// Any request may get this. It says why.
    Refused(String),
}

/// A file as the editor opens it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TextFile {
    pub text: String,
    pub info: TextInfo,
}

/// What the editor knows of a file, besides its text.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TextInfo {
    /// Absolute, with links resolved.
    pub path: String,
    /// Empty for a file that does not exist.
    pub version: String,
    pub format: TextFormat,
    pub read_only: bool,
}

impl TextInfo {
    pub fn exists(&self) -> bool {
        !self.version.is_empty()
    }
}

/// The editor's text against the file on disk, and their merge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TextComparison {
    pub disk: TextFile,
    /// A unified diff from the editor's text to the disk's.
    pub diff: String,
    pub merged: String,
    /// How many places of `merged` have conflict markers.
    pub overlaps: usize,
}

/// A file's encoding and line endings.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextFormat {
    pub encoding: TextEncoding,
    pub endings: LineEndings,
}

/// How a file's characters are stored as bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextEncoding {
    /// The name in the Encoding Standard, such as `UTF-8` or `windows-1252`.
    pub name: String,
    pub has_bom: bool,
}

impl Default for TextEncoding {
    fn default() -> Self {
        Self { name: "UTF-8".to_owned(), has_bom: false }
    }
}

impl TextEncoding {
    pub fn label(&self) -> String {
        format!("{}{}", self.name, if self.has_bom { " with BOM" } else { "" })
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum LineEndings {
    #[default]
    Lf,
    CrLf,
    Cr,
    Mixed,
}

impl LineEndings {
    pub fn label(self) -> &'static str {
        match self {
            Self::Lf => "LF",
            Self::CrLf => "CRLF",
            Self::Cr => "CR",
            Self::Mixed => "Mixed endings",
        }
    }
}
