//! What a skill's folder holds at one moment, to compare with another folder or a later moment.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use skilldock_base::sha256_hex;
use walkdir::{DirEntry, WalkDir};

use crate::install::{MAX_SKILL_BYTES, MAX_SKILL_FILES, RECORD_FILE};
use crate::layout::{self, SKILL_FILE};

/// A file younger than this could change again without a new stamp, where the disk's clock is coarse.
const SETTLING_TIME: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// All but `.git` and the install record.
    Whole,
    /// Nor what is hidden, or what running the skill's scripts leaves behind.
    Bundled,
}

impl Reach {
    /// How many entries are listed, and how many bytes are read.
    fn limits(self) -> (usize, u64) {
        match self {
            Self::Whole => (MAX_SKILL_FILES, MAX_SKILL_BYTES),
            Self::Bundled => (1000, 16 * 1024 * 1024),
        }
    }

    fn leaves_out(self, name: &OsStr) -> bool {
        match self {
            Self::Whole => name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case(RECORD_FILE),
            Self::Bundled => layout::is_hidden(name) || name == "node_modules" || name == "__pycache__",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    #[default]
    Plain,
    Executable,
    /// Its content is where it points.
    Link,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileState {
    pub kind: FileKind,
    pub size: u64,
    /// SHA-256 in hex. None if the file was unreadable or past the limit.
    pub digest: Option<String>,
    stamp: String,
    is_settled: bool,
    #[serde(skip)]
    path: PathBuf,
}

impl FileState {
    /// A file of which only the digest is known.
    pub fn with_digest(self, digest: String) -> Self {
        Self { digest: Some(digest), ..self }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let digests = self.digest.as_ref().zip(other.digest.as_ref());
        self.kind == other.kind && digests.map_or(self.stamp == other.stamp, |(a, b)| a == b)
    }

    /// The file as it is on disk now. None if it is unreadable or over `limit` bytes.
    pub fn read(&self, limit: u64) -> Option<Vec<u8>> {
        if self.kind == FileKind::Link {
            return Some(fs::read_link(&self.path).ok()?.into_os_string().into_encoded_bytes());
        }
        let mut bytes = Vec::new();
        let file = (self.size <= limit).then(|| File::open(&self.path).ok()).flatten()?;
        file.take(limit + 1).read_to_end(&mut bytes).ok()?;
        (bytes.len() as u64 <= limit).then_some(bytes)
    }
}

/// The skill file goes by `SKILL.md`, whatever its case and whether or not it is disabled.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub files: BTreeMap<String, FileState>,
    /// Some of the folder was unreadable or past the limit.
    pub is_partial: bool,
}

/// A file that differs, with a side for each snapshot that has it.
#[derive(Debug, Clone)]
pub struct Difference {
    pub name: String,
    pub old: Option<FileState>,
    pub new: Option<FileState>,
}

impl Snapshot {
    /// Reads only the files whose stamps are not those in `earlier`.
    pub fn take(folder: &Path, reach: Reach, earlier: &Self) -> Self {
        Self::list(folder, reach).digested(reach, earlier)
    }

    /// Reads no file unless all names and sizes agree.
    pub fn are_same(a: &Path, b: &Path) -> bool {
        let [a, b] = [a, b].map(|folder| Self::list(folder, Reach::Whole));
        if a.is_partial || b.is_partial || !a.outline().eq(b.outline()) {
            return false;
        }
        let [a, b] = [a, b].map(|listed| listed.digested(Reach::Whole, &Self::default()));
        a.differences(&b).is_empty()
    }

    /// From this snapshot to `new`: the skill file first, then by name.
    pub fn differences(&self, new: &Self) -> Vec<Difference> {
        let names: BTreeSet<_> =
            self.files.keys().chain(new.files.keys()).map(|name| (name != SKILL_FILE, name)).collect();
        let differ = |(_, name): (bool, &String)| match (self.files.get(name), new.files.get(name)) {
            (Some(old), Some(new)) if old.is_same_as(new) => None,
            (old, new) => Some(Difference { name: name.clone(), old: old.cloned(), new: new.cloned() }),
        };
        names.into_iter().filter_map(differ).collect()
    }

    fn outline(&self) -> impl Iterator<Item = (&String, FileKind, u64)> {
        self.files.iter().map(|(name, file)| (name, file.kind, file.size))
    }

    fn list(folder: &Path, reach: Reach) -> Self {
        let is_skill_file = |entry: &DirEntry| entry.depth() == 1 && layout::is_skill_file(entry.file_name());
        // The skill file comes first and folders last, so that the limit drops the deepest.
        let order = move |entry: &DirEntry| {
            (
                !is_skill_file(entry),
                entry.file_type().is_dir(),
                layout::is_hidden(entry.file_name()),
                entry.file_name().to_owned(),
            )
        };
        let walk = WalkDir::new(folder).min_depth(1).sort_by_key(order).into_iter();
        let mut entries = walk.filter_entry(|entry| is_skill_file(entry) || !reach.leaves_out(entry.file_name()));
        let mut snapshot = Self::default();
        for entry in entries.by_ref().take(reach.limits().0) {
            let Ok(entry) = entry else {
                snapshot.is_partial = true;
                continue;
            };
            let path = entry.path();
            // A linked skill file is followed, as it is when the skill loads.
            let (name, metadata) = if is_skill_file(&entry) && !snapshot.files.contains_key(SKILL_FILE) {
                (SKILL_FILE.to_owned(), path.metadata())
            } else {
                let name = path.strip_prefix(folder).unwrap_or(path).to_string_lossy();
                (name.replace(MAIN_SEPARATOR, "/"), path.symlink_metadata())
            };
            match metadata {
                Ok(found) if found.is_file() || found.is_symlink() => {
                    _ = snapshot.files.insert(name, state(path, &found))
                }
                Ok(_) => {}
                Err(_) => snapshot.is_partial = true,
            }
        }
        snapshot.is_partial |= entries.next().is_some();
        snapshot
    }

    fn digested(mut self, reach: Reach, earlier: &Self) -> Self {
        let mut room = reach.limits().1;
        let mut files: Vec<_> = self.files.iter_mut().collect();
        files.sort_by_key(|(name, file)| (*name != SKILL_FILE, file.size));
        for (name, file) in files {
            let Some(left) = room.checked_sub(file.size) else { break };
            room = left;
            let known = earlier.files.get(name).filter(|known| known.is_settled && known.stamp == file.stamp);
            let read = || Some(sha256_hex(&file.read(file.size)?));
            file.digest = known.and_then(|known| known.digest.clone()).or_else(read);
        }
        self
    }
}

fn state(path: &Path, metadata: &Metadata) -> FileState {
    let modified = metadata.modified().unwrap_or(UNIX_EPOCH);
    let nanos = modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    let (is_executable, inode_stamp) = inode(metadata);
    let kind = match (metadata.is_symlink(), is_executable) {
        (true, _) => FileKind::Link,
        (_, true) => FileKind::Executable,
        _ => FileKind::Plain,
    };
    FileState {
        kind,
        size: metadata.len(),
        digest: None,
        stamp: format!("{:x}.{nanos:x}.{inode_stamp}", metadata.len()),
        is_settled: modified.elapsed().is_ok_and(|age| age > SETTLING_TIME),
        path: path.to_owned(),
    }
}

/// The run bit, and a stamp that moves even if a tool puts the time of modification back.
#[cfg(unix)]
fn inode(metadata: &Metadata) -> (bool, String) {
    use std::os::unix::fs::MetadataExt;
    (metadata.mode() & 0o100 != 0, format!("{:x}.{:x}", metadata.ctime(), metadata.ctime_nsec()))
}

#[cfg(not(unix))]
fn inode(_: &Metadata) -> (bool, String) {
    (false, String::new())
}
