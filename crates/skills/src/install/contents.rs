//! Takes stock of a skill's folder, and refuses what cannot be copied safely.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use skilldock_base::sha256_hex;
use walkdir::{DirEntry, WalkDir};

use super::error::{Refusal, unreadable};
use super::record::RECORD_FILE;

pub const MAX_SKILL_BYTES: u64 = 100 * 1024 * 1024;
/// Folders and links count too.
pub const MAX_SKILL_FILES: usize = 10_000;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Entry {
    File {
        digest: String,
        is_executable: bool,
    },
    /// The target is relative and passes through no other link, so it means the same wherever the skill is put.
    Link {
        target: String,
    },
}

/// Names are relative to `folder`, with `/` between their parts.
#[derive(Debug)]
pub(super) struct Contents {
    pub folder: PathBuf,
    pub subfolders: BTreeSet<String>,
    pub entries: BTreeMap<String, Entry>,
}

impl Contents {
    pub fn read(folder: &Path) -> Result<Self, Refusal> {
        let folder = folder.canonicalize().map_err(unreadable(folder))?;
        let Listing { subfolders, files, links } = Listing::of(&folder)?;
        let mut entries = BTreeMap::new();
        for link in links {
            let is_copied = |name: &str| name.is_empty() || files.contains_key(name) || subfolders.contains(name);
            let target = link_target(&folder, &link, is_copied)?;
            entries.insert(link, Entry::Link { target });
        }
        for (name, metadata) in files {
            let path = folder.join(&name);
            let digest = sha256_hex(&read_file(&path).map_err(unreadable(&path))?);
            entries.insert(name, Entry::File { digest, is_executable: mode(&metadata) & 0o100 != 0 });
        }
        Ok(Self { folder, subfolders, entries })
    }

    /// Empty folders do not count, as git does not keep them.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

/// Made before any file is read, so that a folder past the limits is refused quickly.
#[derive(Default)]
struct Listing {
    subfolders: BTreeSet<String>,
    files: BTreeMap<String, Metadata>,
    links: Vec<String>,
}

impl Listing {
    fn of(folder: &Path) -> Result<Self, Refusal> {
        let failed = |error: walkdir::Error| {
            let kind = error.io_error().map_or(io::ErrorKind::Other, io::Error::kind);
            Refusal::Unreadable(error.path().unwrap_or(folder).to_owned(), kind)
        };
        let mut listing = Self::default();
        let mut bytes = 0_u64;
        let entries = WalkDir::new(folder).min_depth(1).into_iter().filter_entry(|entry| !is_left_out(entry));
        for (index, entry) in entries.enumerate() {
            if index == MAX_SKILL_FILES {
                return Err(Refusal::TooManyFiles);
            }
            let entry = entry.map_err(failed)?;
            let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
            let name = slashed(relative).ok_or_else(|| Refusal::NameNotText(relative.to_owned()))?;
            let metadata = entry.metadata().map_err(failed)?;
            if metadata.is_dir() {
                listing.subfolders.insert(name);
            } else if metadata.is_symlink() {
                listing.links.push(name);
            } else if metadata.is_file() {
                bytes = bytes.saturating_add(metadata.len());
                listing.files.insert(name, metadata);
            } else {
                return Err(Refusal::SpecialFile(name));
            }
            if bytes > MAX_SKILL_BYTES {
                return Err(Refusal::TooLarge);
            }
        }
        Ok(listing)
    }
}

fn is_left_out(entry: &DirEntry) -> bool {
    is_left_out_name(entry.file_name())
}

pub(super) fn is_left_out_name(name: &std::ffi::OsStr) -> bool {
    [".git", RECORD_FILE].iter().any(|left_out| name.eq_ignore_ascii_case(left_out))
}

fn slashed(relative: &Path) -> Option<String> {
    relative.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>().map(|parts| parts.join("/"))
}

/// The direct way from `link` to where it finally leads.
fn link_target(folder: &Path, link: &str, is_copied: impl Fn(&str) -> bool) -> Result<String, Refusal> {
    let path = folder.join(link);
    let target = fs::read_link(&path).map_err(unreadable(&path))?;
    let Ok(real) = path.canonicalize() else {
        return Err(Refusal::DanglingLink { link: link.to_owned(), target });
    };
    let Some(name) = real.strip_prefix(folder).ok().and_then(slashed).filter(|name| is_copied(name)) else {
        return Err(Refusal::LinkLeadsOut { link: link.to_owned(), target });
    };
    let mut from: Vec<&str> = link.split('/').collect();
    from.pop();
    let to: Vec<&str> = name.split('/').filter(|part| !part.is_empty()).collect();
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let way: Vec<&str> = std::iter::repeat_n("..", from.len() - shared).chain(to[shared..].iter().copied()).collect();
    Ok(if way.is_empty() { ".".to_owned() } else { way.join("/") })
}

pub(super) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SKILL_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(unix)]
pub(super) fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata)
}

#[cfg(not(unix))]
pub(super) fn mode(_: &Metadata) -> u32 {
    0
}
