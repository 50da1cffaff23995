//! Takes stock of a skill's folder, and refuses what cannot be copied safely.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use skilldock_base::sha256_hex;
use walkdir::WalkDir;

use super::error::{Refusal, unreadable};
use super::installed::folders_above;
use super::plugin_files::{self, PLUGIN_FILES};
use super::record::RECORD_FILE;

pub const MAX_SKILL_BYTES: u64 = 100 * 1024 * 1024;
/// Folders and links count too.
pub const MAX_SKILL_FILES: usize = 10_000;
const MAX_LINKS: usize = 8;
const LITTER: &str =
    ".DS_Store .mypy_cache .pytest_cache .ruff_cache .venv Thumbs.db __pycache__ desktop.ini node_modules";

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
    /// The folder from which the names beneath [`PLUGIN_FILES`] come, if they are not the skill's own.
    plugin: Option<PathBuf>,
}

impl Contents {
    pub fn read(folder: &Path) -> Result<Self, Refusal> {
        let folder = folder.canonicalize().map_err(unreadable(folder))?;
        let mut listing = Listing::default();
        listing.add(&folder, "", &folder, &folder)?;
        Self::of(folder, None, listing)
    }

    /// Also takes what its links lead to within the source at `root`, and the files of its plugin that it names.
    pub fn read_in(root: &Path, folder: &Path) -> Result<Self, Refusal> {
        let folder = folder.canonicalize().map_err(unreadable(folder))?;
        let mut listing = Listing::default();
        listing.add(&folder, "", &folder, root)?;
        let plugin = plugin_files::plugin_of(root, &folder).filter(|_| !listing.subfolders.contains(PLUGIN_FILES));
        if let Some(plugin) = &plugin {
            for used in plugin_files::used(plugin, &folder, listing.files.keys()) {
                let name = format!("{PLUGIN_FILES}/{used}");
                listing.subfolders.extend(folders_above(&name).map(str::to_owned));
                listing.add(&plugin.join(used), &name, &folder, root)?;
            }
        }
        Self::of(folder, plugin, listing)
    }

    /// Where the file `name` is read from.
    pub fn path_of(&self, name: &str) -> PathBuf {
        match self.plugin.as_ref().zip(Path::new(name).strip_prefix(PLUGIN_FILES).ok()) {
            Some((plugin, rest)) => plugin.join(rest),
            None => self.folder.join(name),
        }
    }

    fn of(
        folder: PathBuf,
        plugin: Option<PathBuf>,
        Listing { subfolders, files, links, .. }: Listing,
    ) -> Result<Self, Refusal> {
        let mut entries = BTreeMap::new();
        for link in links {
            let is_copied = |name: &str| name.is_empty() || files.contains_key(name) || subfolders.contains(name);
            let target = link_target(&folder, &link, is_copied)?;
            entries.insert(link, Entry::Link { target });
        }
        let mut contents = Self { folder, subfolders, entries, plugin };
        for (name, metadata) in files {
            let path = contents.path_of(&name);
            let digest = sha256_hex(&read_file(&path).map_err(unreadable(&path))?);
            contents.entries.insert(name, Entry::File { digest, is_executable: mode(&metadata) & 0o100 != 0 });
        }
        Ok(contents)
    }

    /// Empty folders do not count, as git does not keep them, and neither does litter.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.entries.iter().filter(|it| !is_litter(it.0)).eq(other.entries.iter().filter(|it| !is_litter(it.0)))
    }
}

/// Made before any file is read, so that a folder past the limits is refused quickly.
#[derive(Default)]
struct Listing {
    subfolders: BTreeSet<String>,
    files: BTreeMap<String, Metadata>,
    links: Vec<String>,
    count: usize,
    bytes: u64,
    /// How many links lead to what is being added.
    depth: usize,
}

impl Listing {
    /// Adds `top` under the name `prefix`. A link that leaves `skill` but not `root` is replaced by what it leads to.
    fn add(&mut self, top: &Path, prefix: &str, skill: &Path, root: &Path) -> Result<(), Refusal> {
        let failed = |error: walkdir::Error| {
            let kind = error.io_error().map_or(io::ErrorKind::Other, io::Error::kind);
            Refusal::Unreadable(error.path().unwrap_or(top).to_owned(), kind)
        };
        let entries = WalkDir::new(top).follow_root_links(false).min_depth(usize::from(prefix.is_empty())).into_iter();
        for entry in entries.filter_entry(|entry| !is_left_out_name(entry.file_name())) {
            self.count += 1;
            if self.count > MAX_SKILL_FILES {
                return Err(Refusal::TooManyFiles);
            }
            let entry = entry.map_err(failed)?;
            let relative = Path::new(prefix).join(entry.path().strip_prefix(top).unwrap_or(entry.path()));
            let name = slashed(&relative).ok_or_else(|| Refusal::NameNotText(relative.clone()))?;
            let metadata = entry.metadata().map_err(failed)?;
            if metadata.is_dir() {
                self.subfolders.insert(name);
            } else if metadata.is_symlink() {
                let is_open =
                    |real: &PathBuf| real.strip_prefix(root).is_ok_and(|rest| !rest.iter().any(is_left_out_name));
                let real = entry.path().canonicalize().ok().filter(|real| is_open(real) && !skill.starts_with(real));
                match real.filter(|real| self.depth < MAX_LINKS && !(prefix.is_empty() && real.starts_with(skill))) {
                    Some(real) => {
                        self.depth += 1;
                        self.add(&real, &name, skill, root)?;
                        self.depth -= 1;
                    }
                    None if prefix.is_empty() => self.links.push(name),
                    None => {
                        let target = entry.path().read_link().unwrap_or_default();
                        return Err(Refusal::LinkLeadsOut { link: name, target });
                    }
                }
            } else if metadata.is_file() {
                self.bytes = self.bytes.saturating_add(metadata.len());
                self.files.insert(name, metadata);
            } else {
                return Err(Refusal::SpecialFile(name));
            }
            if self.bytes > MAX_SKILL_BYTES {
                return Err(Refusal::TooLarge);
            }
        }
        Ok(())
    }
}

/// Whether only running or browsing a skill leaves a file of this name behind.
pub(super) fn is_litter(name: &str) -> bool {
    name.split('/').any(|part| LITTER.split(' ').any(|it| it.eq_ignore_ascii_case(part)) || part.ends_with(".pyc"))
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
