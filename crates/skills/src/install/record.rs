//! The note, kept in an installed skill's folder, of where it came from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::address::Address;
use super::contents::{Contents, Entry};

pub const RECORD_FILE: &str = ".skilldock-install.json";
pub(super) const VERSION: u32 = 1;
/// Over 1,500 bytes for each of the files that a skill may have.
pub(super) const MAX_RECORD_MB: u64 = 16;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// A repository's URL without credentials, or an absolute folder.
    pub source: String,
    pub branch: Option<String>,
    pub commit: Option<String>,
}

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
        Self { version: VERSION, origin: origin.clone(), path: path.to_owned(), files, links }
    }
}
