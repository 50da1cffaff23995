//! Which files a checkpoint covers, and noticing that one has changed without reading it.

use std::ffi::OsStr;
use std::fs::{File, Metadata};
use std::hash::{BuildHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime};

use foldhash::quality::FixedState;

use super::Result;
use crate::Permissions;
use crate::files::IgnoreRules;

const MAX_FILE_BYTES: u64 = 10 << 20;
/// What a file takes on disk at least.
const BLOCK_BYTES: u64 = 4096;
/// Left out even where no `.gitignore` names them.
const NEVER_COVERED: [&str; 4] = [".git", ".venv", "__pycache__", "node_modules"];
/// A file system's clock may be this coarse, so a newer file could change again and keep its times.
const CLOCK_STEP: Duration = Duration::from_secs(2);
/// The same for one that gives fractions of a second, whose clock moves at least every 10 ms.
const FINE_CLOCK_STEP: Duration = Duration::from_millis(30);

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

/// The reason for which no checkpoint holds this file or folder, if there is one.
pub(super) fn why_left_out(rules: &IgnoreRules, real: &Path, name: &OsStr, is_folder: bool) -> Option<&'static str> {
    if !is_folder && skilldock_base::permissions::is_secret_name(Path::new(name)) {
        return Some("such a file usually holds secrets");
    }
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
        rules = rules.inside(&real);
        real.push(part);
        if let Some(reason) = why_left_out(&rules, &real, part, parts.peek().is_some()) {
            return Err(reason.to_owned());
        }
    }
    match presence(&permissions.working_dir, path) {
        _ if permissions.is_secret_file(&real) => Err("it lies among credentials".to_owned()),
        Presence::Covered(_) | Presence::Missing => Ok(()),
        _ => Err(format!("it is not a file of at most {} MB", MAX_FILE_BYTES >> 20)),
    }
}

/// Whether a file's content can be taken. A link's is its target's name.
pub(super) fn is_readable(real: &Path) -> bool {
    real.is_symlink() || File::open(real).is_ok()
}

/// Looks at one path from `root`, with no link followed.
pub(super) fn presence(root: &Path, path: &Path) -> Presence {
    let mut above = path.ancestors().skip(1).filter_map(|folder| root.join(folder).symlink_metadata().ok());
    if above.any(|metadata| !metadata.is_dir()) {
        return Presence::Blocked;
    }
    root.join(path).symlink_metadata().map_or(Presence::Missing, |metadata| presence_of(&metadata))
}

pub(super) fn presence_of(metadata: &Metadata) -> Presence {
    if metadata.is_dir() {
        return Presence::Folder;
    }
    if !(metadata.is_file() || metadata.is_symlink()) || metadata.len() > MAX_FILE_BYTES {
        return Presence::Uncovered;
    }
    // A new version of the library may hash differently, and then each file is only read once more.
    let (mut hasher, mut changed) = (FixedState::default().build_hasher(), metadata.modified().ok());
    (metadata.len(), changed).hash(&mut hasher);
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        // Unlike the time of modification, no program can set this one back.
        (metadata.ctime(), metadata.ctime_nsec(), metadata.ino(), metadata.mode()).hash(&mut hasher);
        let (seconds, nanos) = (metadata.ctime().try_into(), metadata.ctime_nsec().try_into());
        changed = Some(SystemTime::UNIX_EPOCH + Duration::new(seconds.unwrap_or(0), nanos.unwrap_or(0)));
    }
    let is_settled = changed.is_some_and(|time| {
        let is_fine = time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since.subsec_nanos() != 0);
        time.elapsed().is_ok_and(|age| age > if is_fine { FINE_CLOCK_STEP } else { CLOCK_STEP })
    });
    let (hash, bytes) = (is_settled.then(|| hasher.finish()), metadata.len().max(BLOCK_BYTES));
    Presence::Covered(Stamp { hash, bytes, identity: Identity::of(metadata) })
}
