//! The checkpoints around one turn. The first is taken only when something is about to change.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashSet;
use parking_lot::Mutex;
use skilldock_protocol::{Checkpoints, FilesChanged};

use super::cover::{self, Identity};
use super::listing::{ListedFolder, Listing, MAX_FOLDER_BYTES};
use super::repository::Repository;
use super::stamps::Comparison;
use super::{CheckpointStore, Result};
use crate::Permissions;

/// Past this, a session's repository starts again, and its earlier turns can no longer be undone.
const MAX_REPOSITORY_BYTES: u64 = 2 * MAX_FOLDER_BYTES;

/// Follows what one turn changes in the project folder.
pub struct TurnCheckpoint {
    store: CheckpointStore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    begun: Option<Result<Begun>>,
    /// The files that file tools changed. While no command has run, nothing else is the turn's doing.
    touched: HashSet<PathBuf>,
    ran_command: bool,
}

struct Begun {
    before: String,
    /// What was there but not covered. It must never pass for something that the turn made.
    skipped: HashSet<OsString>,
    origins: Origins,
}

/// Tells a file that the turn moved in from outside its cover. Undo would delete the only copy of that.
struct Origins {
    covered: Vec<ListedFolder>,
    /// Made on first use, which few turns come to.
    covered_set: OnceCell<HashSet<Identity>>,
    skipped: HashSet<Identity>,
    /// By the file system's own clock, which is coarser than ours.
    began: Option<SystemTime>,
}

impl Origins {
    fn is_moved_in(&self, file: &Identity) -> bool {
        let is_older = file.created.zip(self.began).is_some_and(|(created, began)| created < began);
        let stamps = self.covered.iter().flat_map(|folder| &folder.stamps);
        let covered = || self.covered_set.get_or_init(|| stamps.map(|stamp| stamp.identity).collect());
        self.skipped.contains(file) || is_older && !covered().contains(file)
    }
}

impl TurnCheckpoint {
    pub fn new(store: CheckpointStore) -> Self {
        Self { store, state: Mutex::default() }
    }

    /// Call it before anything runs that may change any file.
    pub fn before_command(&self) {
        let mut state = self.state.lock();
        // What the person has changed while a question waited is not the turn's doing.
        if !std::mem::replace(&mut state.ran_command, true) && state.touched.is_empty() {
            state.begun = None;
        }
        state.begun.get_or_insert_with(|| self.begin());
    }

    /// Runs `change`, which changes the file at `real` alone.
    pub(crate) fn around_change<T>(&self, real: &Path, change: impl FnOnce() -> T) -> T {
        let mut state = self.state.lock();
        let State { begun, touched, ran_command } = &mut *state;
        let permissions = Permissions::new(&self.store.workspace);
        if let Ok(path) = real.strip_prefix(&permissions.working_dir).map(Path::to_owned)
            && cover::check(&permissions, &path).is_ok()
        {
            let begun = begun.get_or_insert_with(|| self.begin());
            // The person may have saved this file since the turn began.
            if let Ok(Begun { before, .. }) = begun
                && touched.insert(path.clone())
                && !*ran_command
            {
                match self.open().and_then(|mut repository| repository.record_paths([&path])) {
                    Ok(tree) => *before = tree,
                    Err(reason) => *begun = Err(reason),
                }
            }
        }
        change()
    }

    /// Refuses a file whose change Undo could not take back. The session's scratch folder holds nothing to lose.
    pub(crate) fn covers(&self, real: &Path) -> Result<()> {
        let permissions = Permissions::new(&self.store.workspace);
        let Ok(path) = real.strip_prefix(&permissions.working_dir) else { return Ok(()) };
        cover::check(&permissions, path)?;
        match self.state.lock().begun.get_or_insert_with(|| self.begin()) {
            Ok(begun) if path.ancestors().any(|it| begun.skipped.contains(it.as_os_str())) => {
                Err("it was left out when this turn began".to_owned())
            }
            Ok(_) => Ok(()),
            Err(reason) => Err(reason.clone()),
        }
    }

    /// Takes the second checkpoint, and says what changed, if anything did.
    pub fn finish(&self) -> Result<Option<FilesChanged>> {
        let State { begun, touched, ran_command } = std::mem::take(&mut *self.state.lock());
        let Some(begun) = begun.filter(|_| ran_command || !touched.is_empty()) else { return Ok(None) };
        let (Begun { before, skipped, origins }, mut repository) = (begun?, self.open()?);
        let after = if ran_command {
            let folders = Listing::of(&repository.permissions, &skipped)?.folders;
            let (Comparison { mut changed, unseen }, mut gone) = (repository.stamps.compare(&folders), Vec::new());
            changed.retain(|(path, stamp)| repository.stamps.has(path) || !origins.is_moved_in(&stamp.identity));
            // One that the turn has made git ignore is still followed, and does not pass for deleted.
            repository.look_at(&unseen, &mut changed, &mut gone);
            repository.record(changed, gone)?
        } else {
            repository.record_paths(&touched)?
        };
        if before == after {
            return Ok(None);
        }
        self.store.make_room();
        Ok(Some(FilesChanged {
            working_dir: self.store.workspace.working_dir.to_string_lossy().into_owned(),
            file_count: repository.differences(&before, &after)?.len(),
            checkpoints: Checkpoints { before, after },
        }))
    }

    fn begin(&self) -> Result<Begun> {
        let permissions = Permissions::new(&self.store.workspace);
        let Listing { folders, skipped } = Listing::of(&permissions, &HashSet::default())?;
        let mut repository = self.open()?;
        if repository.stored_bytes > MAX_REPOSITORY_BYTES {
            let _ = std::fs::remove_dir_all(&self.store.git_dir);
            repository = self.open()?;
        }
        let is_first = repository.stamps.is_empty();
        let Comparison { changed, unseen } = repository.stamps.compare(&folders);
        let identity =
            |path: &OsString| Some(Identity::of(&permissions.working_dir.join(path).symlink_metadata().ok()?));
        let origins = Origins {
            covered: folders,
            covered_set: OnceCell::new(),
            skipped: skipped.iter().filter_map(identity).collect(),
            began: repository.opened_at(),
        };
        let before = repository.record(changed, unseen)?;
        if is_first {
            self.store.make_room();
        }
        Ok(Begun { before, skipped, origins })
    }

    fn open(&self) -> Result<Repository> {
        Repository::open(&self.store.git_dir, Permissions::new(&self.store.workspace))
    }
}
