//! What the file browser and the image viewer show.

use crate::PathText;

use serde::{Deserialize, Serialize};

/// The most entries in one [`FolderPage`].
pub const FOLDER_PAGE_ENTRIES: usize = 200;

/// Which stretch of a folder's entries to list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FolderQuery {
    /// A folder, or a file that stands for its folder.
    pub path: PathText,
    /// Words that a name must all hold, in any case.
    pub filter: String,
    pub show_hidden: bool,
    pub offset: usize,
}

/// A stretch of a folder's entries: folders first, then in natural order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FolderPage {
    pub folder: String,
    /// How many entries the query matches.
    pub total: usize,
    /// How many more it would match with hidden files.
    pub hidden: usize,
    pub offset: usize,
    pub entries: Vec<FolderEntry>,
    /// The position among all matches of the file that the query's path named.
    pub named: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FolderEntry {
    pub name: String,
    /// The name on disk is not UTF-8, so `name` only resembles it and no link can reach it.
    pub is_garbled: bool,
    /// For a link, that of its target.
    pub kind: EntryKind,
    pub link_target: Option<String>,
    pub bytes: Option<u64>,
    pub modified_ms: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Folder,
    File,
    BrokenLink,
    /// A pipe, socket or device.
    Special,
}

/// What the viewer knows of an image before it loads the bytes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImageInfo {
    pub media_type: String,
    /// Such as `PNG`.
    pub format: String,
    pub bytes: u64,
    /// Changes when the file does.
    pub version: String,
    /// The `viewBox` size of an SVG that has no size of its own, for which a browser would make one up.
    pub drawn_size: Option<(f64, f64)>,
}
