//! The stamp of each file in the index, which tells what has changed without git.
//!
//! A folder's files are packed into one run of bytes, so that a folder in which nothing has changed costs one comparison.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use skilldock_base::git::os_string;

use super::cover::Stamp;
use super::listing::ListedFolder;

const HASH_BYTES: usize = 8;
/// Stands for the hash of a file that is too new to tell.
const UNKNOWN: u64 = 0;

/// Files in the order of their names: for each, its hash, its name and a zero.
#[derive(Default, PartialEq)]
pub(super) struct PackedFiles(Vec<u8>);

impl PackedFiles {
    pub fn push(&mut self, name: &OsStr, hash: Option<u64>) {
        self.0.extend_from_slice(&hash.unwrap_or(UNKNOWN).to_le_bytes());
        self.0.extend_from_slice(name.as_encoded_bytes());
        self.0.push(0);
    }

    pub fn iter(&self) -> impl Iterator<Item = (OsString, Option<u64>)> {
        let mut rest = self.0.as_slice();
        std::iter::from_fn(move || {
            let hash = u64::from_le_bytes(*rest.split_off(..HASH_BYTES)?.first_chunk()?);
            Some((os_string(take_name(&mut rest)?), Some(hash).filter(|hash| *hash != UNKNOWN)))
        })
    }
}

fn take_name<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = bytes.iter().position(|byte| *byte == 0)?;
    Some(&bytes.split_off(..=length)?[..length])
}

type Hashes = BTreeMap<OsString, Option<u64>>;

#[derive(Default)]
struct Folder {
    packed: PackedFiles,
    /// Made when one file is asked for or changed. From then on it is what counts.
    unpacked: OnceCell<Hashes>,
}

impl Folder {
    fn hashes(&self) -> &Hashes {
        self.unpacked.get_or_init(|| self.packed.iter().collect())
    }

    fn edit<T>(&mut self, change: impl FnOnce(&mut Hashes) -> T) -> T {
        let mut hashes = self.unpacked.take().unwrap_or_else(|| self.packed.iter().collect());
        let outcome = change(&mut hashes);
        self.unpacked = hashes.into();
        outcome
    }
}

/// By the folder's path from the project folder.
#[derive(Default)]
pub(super) struct Stamps(HashMap<OsString, Folder>);

/// How the files of a walk differ from the index.
#[derive(Default)]
pub(super) struct Comparison {
    /// Those that are new, or may have changed.
    pub changed: Vec<(PathBuf, Stamp)>,
    /// Those of the index that the walk did not find.
    pub unseen: Vec<PathBuf>,
}

impl Stamps {
    /// Reads what [`Self::to_bytes`] wrote. None if it is cut short.
    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let mut folders = HashMap::default();
        while !bytes.is_empty() {
            let path = os_string(take_name(&mut bytes)?);
            let length: usize = str::from_utf8(take_name(&mut bytes)?).ok()?.parse().ok()?;
            let packed = PackedFiles(bytes.split_off(..length)?.to_vec());
            folders.insert(path, Folder { packed, unpacked: OnceCell::new() });
        }
        Some(Self(folders))
    }

    /// For each folder, its path and the length of its packed files, each with a zero after it, and then those.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (path, folder) in &self.0 {
            let mut repacked = PackedFiles::default();
            folder.unpacked.get().into_iter().flatten().for_each(|(name, hash)| repacked.push(name, *hash));
            let PackedFiles(files) = if folder.unpacked.get().is_some() { &repacked } else { &folder.packed };
            if !files.is_empty() {
                bytes.extend_from_slice(path.as_encoded_bytes());
                bytes.extend_from_slice(format!("\0{}\0", files.len()).as_bytes());
                bytes.extend_from_slice(files);
            }
        }
        bytes
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, path: &Path) -> bool {
        self.hash_of(path).is_some()
    }

    /// Whether the index surely has this version of the file.
    pub fn is_current(&self, path: &Path, stamp: &Stamp) -> bool {
        stamp.hash.is_some() && self.hash_of(path) == Some(stamp.hash)
    }

    fn hash_of(&self, path: &Path) -> Option<Option<u64>> {
        let (folder, name) = split(path);
        self.0.get(folder)?.hashes().get(name).copied()
    }

    /// Gives the earlier hash, if the file was known.
    pub fn insert(&mut self, path: &Path, hash: Option<u64>) -> Option<Option<u64>> {
        let (folder, name) = split(path);
        self.0.entry(folder.to_owned()).or_default().edit(|hashes| hashes.insert(name.to_owned(), hash))
    }

    pub fn remove(&mut self, path: &Path) {
        let (folder, name) = split(path);
        self.0.get_mut(folder).map(|folder| folder.edit(|hashes| hashes.remove(name)));
    }

    /// Compares all the folders of a walk with the index.
    pub fn compare(&self, listed: &[ListedFolder]) -> Comparison {
        let (mut comparison, nothing) = (Comparison::default(), Folder::default());
        for folder in listed {
            let known = self.0.get(folder.path.as_os_str()).unwrap_or(&nothing);
            let is_same = known.unpacked.get().is_none() && known.packed == folder.files;
            if is_same && folder.stamps.iter().all(|stamp| stamp.hash.is_some()) {
                continue;
            }
            let mut unseen = known.hashes().clone();
            for ((name, hash), stamp) in folder.files.iter().zip(&folder.stamps) {
                if unseen.remove(&name) != Some(hash) || hash.is_none() {
                    comparison.changed.push((folder.path.join(name), *stamp));
                }
            }
            comparison.unseen.extend(unseen.keys().map(|name| folder.path.join(name)));
        }
        let seen: HashSet<&OsStr> = listed.iter().map(|folder| folder.path.as_os_str()).collect();
        for (path, folder) in self.0.iter().filter(|(path, _)| !seen.contains(path.as_os_str())) {
            comparison.unseen.extend(folder.hashes().keys().map(|name| Path::new(path).join(name)));
        }
        comparison
    }
}

fn split(path: &Path) -> (&OsStr, &OsStr) {
    (path.parent().map(Path::as_os_str).unwrap_or_default(), path.file_name().unwrap_or_default())
}
