//! The stamp of each file in the index, which tells what has changed without git.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use skilldock_base::git::os_string;

use super::cover::Stamp;

const HASH_DIGITS: usize = 16;

/// By the path's text, which is several times faster to look up than a `Path`. None is for a file too new to tell.
#[derive(Default)]
pub(super) struct Stamps(HashMap<OsString, Option<u64>>);

/// How the files of a walk differ from the index.
pub(super) struct Comparison {
    /// Those that are new, or may have changed.
    pub changed: Vec<(PathBuf, Stamp)>,
    /// Those of the index that the walk did not find.
    pub unseen: Vec<PathBuf>,
}

impl Stamps {
    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        let records: Vec<&[u8]> = bytes.split(|byte| *byte == 0).collect();
        let mut stamps = HashMap::with_capacity_and_hasher(records.len(), Default::default());
        for (digits, path) in records.into_iter().filter_map(|record| record.split_at_checked(HASH_DIGITS)) {
            let mut hash = [0; 8];
            let hash = hex::decode_to_slice(digits, &mut hash).ok().map(|()| u64::from_be_bytes(hash));
            stamps.insert(os_string(path), hash);
        }
        Self(stamps)
    }

    /// For each file, its hash in hexadecimal or as dashes, its path and a zero.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut records = Vec::new();
        for (path, hash) in &self.0 {
            let mut digits = [b'-'; HASH_DIGITS];
            hash.map(|hash| hex::encode_to_slice(hash.to_be_bytes(), &mut digits));
            records.extend_from_slice(&digits);
            records.extend_from_slice(path.as_encoded_bytes());
            records.push(0);
        }
        records
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, path: &Path) -> bool {
        self.0.contains_key(path.as_os_str())
    }

    /// Whether the index surely has this version of the file.
    pub fn is_current(&self, path: &Path, stamp: &Stamp) -> bool {
        stamp.hash.is_some() && self.0.get(path.as_os_str()) == Some(&stamp.hash)
    }

    /// Gives the earlier hash, if the file was known.
    pub fn insert(&mut self, path: PathBuf, hash: Option<u64>) -> Option<Option<u64>> {
        self.0.insert(path.into(), hash)
    }

    pub fn remove(&mut self, path: &Path) {
        self.0.remove(path.as_os_str());
    }

    /// Compares all the files of a walk with the index.
    pub fn compare(&self, files: &[(PathBuf, Stamp)]) -> Comparison {
        let changed: Vec<_> = files.iter().filter(|(path, stamp)| !self.is_current(path, stamp)).cloned().collect();
        let new_count = changed.iter().filter(|(path, _)| !self.has(path)).count();
        let mut unseen = Vec::new();
        if files.len() - new_count < self.0.len() {
            let seen: HashSet<_> = files.iter().map(|(path, _)| path.as_os_str()).collect();
            unseen.extend(self.0.keys().filter(|path| !seen.contains(path.as_os_str())).map(PathBuf::from));
        }
        Comparison { changed, unseen }
    }
}
