//! Checkpoints of a project folder, in a private git repository. The project's own repository plays no part.
//!
//! Everything here blocks. An error completes a sentence, after "because".

mod copy;
mod cover;
mod listing;
mod repository;
mod revert;
mod stamps;
mod turn;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use skilldock_base::sha256_hex;
use skilldock_base::text::decode;
use skilldock_protocol::{ChangedFile, Checkpoints, FileChangeKind, Restored};

use self::repository::{Repository, stored_bytes};
pub use self::turn::TurnCheckpoint;
use crate::{Permissions, Workspace};

/// For all sessions together. Past it, those that were used longest ago lose their checkpoints.
const MAX_TOTAL_BYTES: u64 = 4 << 30;

type Result<T> = std::result::Result<T, String>;

/// The checkpoints of one session in one project folder.
#[derive(Clone)]
pub struct CheckpointStore {
    /// It has a folder for each session, and in that a repository for each project folder.
    all_sessions: PathBuf,
    git_dir: PathBuf,
    workspace: Workspace,
}

impl CheckpointStore {
    /// Names the store, and touches nothing.
    pub fn new(all_sessions: &Path, session_id: &str, workspace: Workspace) -> Self {
        let name = &sha256_hex(workspace.working_dir.as_os_str().as_encoded_bytes())[..16];
        Self { all_sessions: all_sessions.to_owned(), git_dir: all_sessions.join(session_id).join(name), workspace }
    }

    /// The files that differ between two checkpoints.
    pub fn changes(&self, checkpoints: &Checkpoints) -> Result<Vec<ChangedFile>> {
        let differences = self.open(checkpoints)?.differences(&checkpoints.before, &checkpoints.after)?;
        let files = differences.into_iter().map(|difference| ChangedFile {
            path: difference.path.to_string_lossy().into_owned(),
            change: match (difference.old, difference.new) {
                (None, _) => FileChangeKind::Added,
                (_, None) => FileChangeKind::Deleted,
                _ => FileChangeKind::Modified,
            },
        });
        Ok(files.collect())
    }

    /// The unified diff of one of those files, or none if it is binary.
    pub fn diff(&self, checkpoints: &Checkpoints, path: &str) -> Result<Option<String>> {
        let repository = self.open(checkpoints)?;
        let mut differences = repository.differences(&checkpoints.before, &checkpoints.after)?.into_iter();
        let found =
            differences.find(|it| it.path.to_string_lossy() == path).ok_or("the turn did not change that file")?;
        let text = |entry: Option<repository::Entry>| -> Result<Option<String>> {
            let bytes = entry.map(|entry| repository.content(&entry)).transpose()?.unwrap_or_default();
            Ok(decode(&bytes).into_text())
        };
        Ok(text(found.old)?.zip(text(found.new)?).map(|(old, new)| skilldock_base::diff::unified_diff(&old, &new)))
    }

    /// Takes the folder from `after` back to `before`, and keeps what has changed since. With `force`, a file that
    /// has changed in the same places is taken back too. Empty folders go if they were made after `since`.
    ///
    /// It also gives the checkpoints around this step, by which it can be reverted in turn, unless it did nothing.
    pub fn revert(
        &self,
        checkpoints: &Checkpoints,
        force: bool,
        since: SystemTime,
    ) -> Result<(Restored, Option<Checkpoints>)> {
        revert::revert(&mut self.open(checkpoints)?, checkpoints, force, since)
    }

    fn open(&self, checkpoints: &Checkpoints) -> Result<Repository> {
        let gone = || {
            "its checkpoints are not kept here. A fork and a backup have none, and old ones make room for new ones"
                .to_owned()
        };
        if !self.git_dir.is_dir() {
            return Err(gone());
        }
        let repository = Repository::open(&self.git_dir, Permissions::new(&self.workspace))?;
        Some(repository).filter(|it| it.has(&checkpoints.before) && it.has(&checkpoints.after)).ok_or_else(gone)
    }

    /// Deletes other repositories, those used longest ago first, until all fit.
    fn make_room(&self) {
        let within = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let sized = within(self.all_sessions.clone()).flat_map(within).filter_map(|git_dir| {
            let (bytes, used) = stored_bytes(&git_dir)?;
            Some((git_dir == self.git_dir, used, bytes, git_dir))
        });
        let mut repositories: Vec<_> = sized.collect();
        repositories.sort();
        let mut total = 0;
        for (is_own, _, bytes, git_dir) in repositories.into_iter().rev() {
            total += bytes;
            if total > MAX_TOTAL_BYTES && !is_own {
                let _ = fs::remove_dir_all(git_dir);
            }
        }
    }
}
