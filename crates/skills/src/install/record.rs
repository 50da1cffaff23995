//! The note, kept in an installed skill's folder, of where it came from.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use skilldock_base::text::decode;

use super::address::Address;
use super::contents::{Contents, Entry, read_file};
use super::lock_hash::folder_hash;
use crate::read_bundled;

pub const RECORD_FILE: &str = ".skilldock-install.json";
pub(super) const VERSION: u32 = 1;
/// Over 1,500 bytes for each of the files that a skill may have.
pub(super) const MAX_RECORD_MB: u64 = 16;
const MAX_TEXT_BYTES: usize = 1 << 20;

/// Where a skill was installed from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// A repository's URL without credentials, or an absolute folder.
    pub source: String,
    pub branch: Option<String>,
    pub commit: Option<String>,
}

/// What an install wrote, kept in the skill's folder so that edits and updates can be told apart.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    #[serde(flatten)]
    pub origin: Origin,
    /// The skill's folder within the source.
    pub path: String,
    /// SHA-256 of each file, in hex.
    pub files: BTreeMap<String, String>,
    /// The target of each link.
    pub links: BTreeMap<String, String>,
    /// Of the folder in the source, as a lock has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    /// The Markdown files as they were installed, to merge from. Only a source with no commits needs them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub texts: BTreeMap<String, String>,
}

impl Origin {
    /// The source without any credentials that were written into the record by hand.
    pub fn shown_source(&self) -> String {
        Address::parse(&self.source).map_or_else(|_| self.source.clone(), |address| address.to_string())
    }
}

impl Record {
    pub(super) fn new(origin: &Origin, path: &str, contents: &Contents) -> Self {
        let (mut files, mut links) = (BTreeMap::new(), BTreeMap::new());
        for (name, entry) in &contents.entries {
            match entry {
                Entry::File { digest, .. } => files.insert(name.clone(), digest.clone()),
                Entry::Link { target } => links.insert(name.clone(), target.clone()),
            };
        }
        let (mut texts, mut room) = (BTreeMap::new(), MAX_TEXT_BYTES);
        for name in files.keys().filter(|name| origin.commit.is_none() && name.to_lowercase().ends_with(".md")) {
            let text = read_file(&contents.path_of(name)).ok().and_then(|bytes| decode(&bytes).into_text());
            if let Some(text) = text.filter(|text| text.len() <= room) {
                room -= text.len();
                texts.insert(name.clone(), text);
            }
        }
        let hash = folder_hash(&contents.folder, false).ok();
        Self { version: VERSION, origin: origin.clone(), path: path.to_owned(), files, links, hash, texts }
    }
}

/// The last two parts of the source of the skill in `folder`, as in `owner/repository`.
pub(crate) fn short_source(folder: &Path) -> Option<String> {
    let text = read_bundled(folder, RECORD_FILE).ok()?;
    let source = serde_json::from_str::<Origin>(&text).ok()?.shown_source();
    let source = source.trim_end_matches('/').trim_end_matches(".git");
    let start = source.rmatch_indices(['/', ':']).nth(1).map_or(0, |(at, _)| at + 1);
    Some(source[start..].to_owned())
}
