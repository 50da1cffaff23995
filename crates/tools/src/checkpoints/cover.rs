//! Which files a checkpoint covers, and noticing that one has changed without reading it.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use skilldock_base::project::is_broad;

use super::Result;
use crate::Permissions;
use crate::files::IgnoreRules;

const MAX_FILE_BYTES: u64 = 10 << 20;
const MAX_FILES: usize = 100_000;
pub(super) const MAX_FOLDER_BYTES: u64 = 1 << 30;
/// What a file takes on disk at least.
const BLOCK_BYTES: u64 = 4096;
const MAX_DEPTH: usize = 64;
/// Left out even where no `.gitignore` names them.
const NEVER_COVERED: [&str; 4] = [".git", ".venv", "__pycache__", "node_modules"];
/// A file system's clock may be this coarse, so a newer file could change again and keep its times.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// What tells one version of a file from the next.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// None for a file that is too new to tell.
    pub hash: Option<u64>,
    pub bytes: u64,
    pub identity: Identity,
}

/// What a file keeps when it is moved.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    inode: u64,
    pub created: Option<SystemTime>,
}

impl Identity {
    pub fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Self { inode, created: metadata.created().ok() }
    }
}

/// What is at a path.
pub(super) enum Presence {
    Covered(Stamp),
    /// A file that is too large, or a special one.
    Uncovered,
    Folder,
    Missing,
    /// A link or a file stands where one of its folders would.
    Blocked,
}

/// The project folder as a walk found it. Paths start from there.
#[derive(Default)]
pub(super) struct Listing {
    pub files: HashMap<PathBuf, Stamp>,
    /// The files and whole folders that are not covered.
    pub skipped: HashSet<PathBuf>,
    bytes: u64,
}

impl Listing {
    /// Walks the project folder. What `skipped` names stays out, even if it could now be covered.
    pub fn of(permissions: &Permissions, skipped: &HashSet<PathBuf>) -> Result<Self> {
        let root = &permissions.working_dir;
        if is_broad(root) {
            return Err("the project folder is the home folder, or holds it".to_owned());
        }
        let mut listing = Self { skipped: skipped.clone(), ..Self::default() };
        listing.add(permissions, &mut IgnoreRules::above(root, root), Path::new(""), MAX_DEPTH)?;
        Ok(listing)
    }

    fn add(&mut self, permissions: &Permissions, rules: &mut IgnoreRules, folder: &Path, depth: usize) -> Result<()> {
        let real_folder = permissions.working_dir.join(folder);
        let Some(entries) = fs::read_dir(&real_folder).ok().filter(|_| depth > 0) else {
            self.skipped.insert(folder.to_owned());
            return Ok(());
        };
        // Asked once for the folder, since these are the dearest tests and nearly always false.
        let is_near = |path: &PathBuf| path.starts_with(&real_folder) || real_folder.starts_with(path);
        let may_hide = permissions.private_paths.iter().chain(&permissions.credential_paths).any(is_near);
        rules.enter(&real_folder);
        for entry in entries.flatten() {
            let (path, real) = (folder.join(entry.file_name()), entry.path());
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let is_hidden = may_hide && (permissions.is_private(&real) || permissions.is_secret_file(&real));
            if is_hidden || self.skipped.contains(&path) || why_left_out(rules, &real, is_folder).is_some() {
                self.skipped.insert(path);
            } else if is_folder {
                self.add(permissions, rules, &path, depth - 1)?;
            } else if let Ok(Presence::Covered(stamp)) = entry.metadata().map(|metadata| presence_of(&metadata)) {
                self.bytes += stamp.bytes;
                self.files.insert(path, stamp);
                if self.files.len() > MAX_FILES || self.bytes > MAX_FOLDER_BYTES {
                    let size = MAX_FOLDER_BYTES >> 30;
                    return Err(format!(
                        "the project folder has over {MAX_FILES} files or {size} GB that git does not ignore"
                    ));
                }
            } else {
                self.skipped.insert(path);
            }
        }
        rules.leave();
        Ok(())
    }
}

fn why_left_out(rules: &IgnoreRules, real: &Path, is_folder: bool) -> Option<&'static str> {
    if !is_folder && skilldock_base::permissions::is_secret_name(real) {
        return Some("such a file usually holds secrets");
    }
    let name = real.file_name().unwrap_or_default();
    if NEVER_COVERED.iter().any(|never| name.eq_ignore_ascii_case(never)) {
        return Some("it is in a folder that tools fill");
    }
    rules.is_ignored(real, is_folder).then_some("git ignores it")
}

/// Refuses a path from the project folder that a checkpoint would leave out. It need not exist.
pub(super) fn check(permissions: &Permissions, path: &Path) -> Result<()> {
    let mut real = permissions.working_dir.clone();
    let (mut rules, mut parts) = (IgnoreRules::above(&real, &real), path.iter().peekable());
    while let Some(part) = parts.next() {
        rules.enter(&real);
        real.push(part);
        if let Some(reason) = why_left_out(&rules, &real, parts.peek().is_some()) {
            return Err(reason.to_owned());
        }
    }
    match presence(&permissions.working_dir, path) {
        _ if permissions.is_secret_file(&real) => Err("it lies among credentials".to_owned()),
        Presence::Covered(_) | Presence::Missing => Ok(()),
        _ => Err(format!("it is not a file of at most {} MB", MAX_FILE_BYTES >> 20)),
    }
}

/// Looks at one path from `root`, with no link followed.
pub(super) fn presence(root: &Path, path: &Path) -> Presence {
    let mut above = path.ancestors().skip(1).filter_map(|folder| root.join(folder).symlink_metadata().ok());
    if above.any(|metadata| !metadata.is_dir()) {
        return Presence::Blocked;
    }
    root.join(path).symlink_metadata().map_or(Presence::Missing, |metadata| presence_of(&metadata))
}

fn presence_of(metadata: &Metadata) -> Presence {
    if metadata.is_dir() {
        return Presence::Folder;
    }
    if !(metadata.is_file() || metadata.is_symlink()) || metadata.len() > MAX_FILE_BYTES {
        return Presence::Uncovered;
    }
    let (mut hasher, mut changed) = (DefaultHasher::new(), metadata.modified().ok());
    (metadata.len(), changed).hash(&mut hasher);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // Unlike the time of modification, no program can set this one back.
        (metadata.ctime(), metadata.ctime_nsec(), metadata.ino(), metadata.mode()).hash(&mut hasher);
        changed = Some(SystemTime::UNIX_EPOCH + Duration::from_secs(metadata.ctime().try_into().unwrap_or(0)));
    }
    let is_settled = changed.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > CLOCK_STEP);
    let (hash, bytes) = (is_settled.then(|| hasher.finish()), metadata.len().max(BLOCK_BYTES));
    Presence::Covered(Stamp { hash, bytes, identity: Identity::of(metadata) })
}
