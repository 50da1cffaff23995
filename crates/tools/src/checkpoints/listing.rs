//! Walking the project folder for the files that a checkpoint covers. Each turn waits for it, so it uses several cores.

use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use foldhash::HashSet;
use parking_lot::Mutex;
use rayon::{Scope, ThreadPoolBuilder};
use skilldock_base::file_threads;
use skilldock_base::project::is_broad;

use super::Result;
use super::cover::{Presence, Stamp, presence_of, why_left_out};
use super::stamps::PackedFiles;
use crate::Permissions;
use crate::files::IgnoreRules;

const MAX_FILES: usize = 100_000;
pub(super) const MAX_FOLDER_BYTES: u64 = 1 << 30;
const MAX_DEPTH: usize = 64;

/// The project folder as a walk found it. Paths start from there.
pub(super) struct Listing {
    pub folders: Vec<ListedFolder>,
    /// The files and whole folders that are not covered.
    pub skipped: HashSet<OsString>,
}

/// The covered files that lie directly in one folder.
pub(super) struct ListedFolder {
    pub path: PathBuf,
    pub files: PackedFiles,
    /// In the order of `files`.
    pub stamps: Vec<Stamp>,
}

impl Listing {
    /// Walks the project folder. What `skipped` names stays out, even if it could now be covered.
    pub fn of(permissions: &Permissions, skipped: &HashSet<OsString>) -> Result<Self> {
        let root = &permissions.working_dir;
        if is_broad(root) {
            return Err("the project folder is the home folder, or holds it".to_owned());
        }
        let walk = Walk { permissions, skipped, found: Mutex::default(), file_count: 0.into(), bytes: 0.into() };
        let rules = IgnoreRules::above(root, root);
        // Threads of its own, since the built-in model may be using the shared ones.
        let pool = ThreadPoolBuilder::new().num_threads(file_threads()).build().map_err(|error| error.to_string())?;
        pool.scope(|scope| walk.folder(scope, Path::new(""), &rules, MAX_DEPTH));
        if walk.is_over_limit() {
            let size = MAX_FOLDER_BYTES >> 30;
            return Err(format!("the project folder has over {MAX_FILES} files or {size} GB that git does not ignore"));
        }
        let found = walk.found.into_inner();
        Ok(Self {
            folders: found.folders,
            skipped: skipped.iter().cloned().chain(found.skipped.into_iter().map(OsString::from)).collect(),
        })
    }

    /// The path of each covered file.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().flat_map(|folder| folder.files.iter().map(|(name, _)| folder.path.join(name)))
    }
}

struct Walk<'a> {
    permissions: &'a Permissions,
    skipped: &'a HashSet<OsString>,
    found: Mutex<Found>,
    file_count: AtomicUsize,
    bytes: AtomicU64,
}

#[derive(Default)]
struct Found {
    folders: Vec<ListedFolder>,
    skipped: Vec<PathBuf>,
}

impl Walk<'_> {
    fn is_over_limit(&self) -> bool {
        self.file_count.load(Ordering::Relaxed) > MAX_FILES || self.bytes.load(Ordering::Relaxed) > MAX_FOLDER_BYTES
    }

    fn folder<'s>(&'s self, scope: &Scope<'s>, folder: &Path, rules: &IgnoreRules, depth: usize) {
        if self.is_over_limit() {
            return;
        }
        let permissions = self.permissions;
        let real_folder = permissions.working_dir.join(folder);
        let Some(entries) = fs::read_dir(&real_folder).ok().filter(|_| depth > 0) else {
            return self.found.lock().skipped.push(folder.to_owned());
        };
        let entries: Vec<(OsString, DirEntry)> = entries.flatten().map(|entry| (entry.file_name(), entry)).collect();
        let mut entries: Vec<&(OsString, DirEntry)> = entries.iter().collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let rules = rules.inside_listed(&real_folder, entries.iter().map(|(name, _)| name));
        // Asked once for the folder, since these are the dearest tests and nearly always false.
        let is_near = |path: &PathBuf| path.starts_with(&real_folder) || real_folder.starts_with(path);
        let may_hide = permissions.private_paths.iter().chain(&permissions.credential_paths).any(is_near);
        let stamps = Vec::with_capacity(entries.len());
        let mut listed = ListedFolder { path: folder.to_owned(), files: PackedFiles::default(), stamps };
        let (mut paths, mut real_paths) = (Joiner::new(folder), Joiner::new(&real_folder));
        let mut skipped = Vec::new();
        for (name, entry) in entries {
            if listed.stamps.len() > MAX_FILES {
                break;
            }
            let (path, real) = (paths.join(name), real_paths.join(name));
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            let is_hidden = may_hide && (permissions.is_private(real) || permissions.is_secret_file(real));
            if is_hidden
                || self.skipped.contains(path.as_os_str())
                || why_left_out(&rules, real, name, is_folder).is_some()
            {
                skipped.push(path.to_owned());
            } else if is_folder {
                let (path, rules) = (path.to_owned(), rules.clone());
                scope.spawn(move |scope| self.folder(scope, &path, &rules, depth - 1));
            } else if let Ok(Presence::Covered(stamp)) = entry.metadata().map(|metadata| presence_of(&metadata)) {
                listed.files.push(name, stamp.hash);
                listed.stamps.push(stamp);
            } else {
                skipped.push(path.to_owned());
            }
        }
        self.file_count.fetch_add(listed.stamps.len(), Ordering::Relaxed);
        self.bytes.fetch_add(listed.stamps.iter().map(|stamp| stamp.bytes).sum(), Ordering::Relaxed);
        let mut found = self.found.lock();
        found.folders.push(listed);
        found.skipped.append(&mut skipped);
    }
}

/// Joins one name after another to a folder's path, in the same memory.
struct Joiner {
    start: PathBuf,
    joined: OsString,
}

impl Joiner {
    fn new(folder: &Path) -> Self {
        Self { start: folder.join(""), joined: OsString::new() }
    }

    fn join(&mut self, name: &OsStr) -> &Path {
        self.joined.clear();
        self.joined.push(&self.start);
        self.joined.push(name);
        Path::new(&self.joined)
    }
}
