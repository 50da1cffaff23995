//! A file as the dock previews it, and a command that runs in the background.

use serde::{Deserialize, Serialize};

/// Beneath this, an HTML preview's ticket opens its page and what that embeds.
pub const PREVIEW_PREFIX: &str = "/api/previews/";

/// A file as the preview applet shows it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FilePreview {
    /// Its type in words, such as `Word document`.
    pub kind: String,
    pub bytes: u64,
    /// Changes when the file does.
    pub version: String,
    /// None if the version that the caller knows still holds.
    pub content: Option<PreviewContent>,
}

/// How a file is previewed, with its text where the page draws that.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum PreviewContent {
    Pdf,
    Html,
    Image,
    Markdown(String),
    Table {
        rows: Vec<Vec<String>>,
        is_cut: bool,
    },
    Text(String),
    /// It can only be downloaded.
    Other,
}

/// A command that a chat started in the background.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BackgroundCommand {
    pub id: u32,
    pub command: String,
    /// How it ended. None while it runs.
    pub ending: Option<String>,
}
