//! Making a project's skills what its lock names.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::error::{Refusal, unwritable};
use super::installed::Installed;
use super::lock::{Lock, LockedSkill};
use super::lock_hash::folder_hash;
use super::record::{Origin, Record};
use super::updater::{Updater, find_skill};
use super::write;
use crate::sources::project_skill_folders;

/// How a folder compares with its entry in the lock.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LockState {
    Met,
    Missing,
    Differs,
    /// Why its entry cannot be followed.
    Unusable(String),
}

/// One skill of a lock, at one place.
#[derive(Debug, Clone)]
pub struct SyncStep {
    pub name: String,
    pub target: PathBuf,
    pub state: LockState,
    /// Without credentials. Empty if there is none that can be used.
    pub source: String,
    entry: LockedSkill,
    origin: Option<Origin>,
}

/// Fetches each source once.
pub struct Syncer(Updater);

impl Lock {
    /// Compares, and fetches nothing. With no `destinations`, a skill is sought in all the project's standard folders.
    pub fn steps(&self, project: &Path, destinations: &[PathBuf]) -> Vec<SyncStep> {
        let standard = project_skill_folders(project);
        let (claude, shared) = (project.join(".claude/skills"), project.join(".agents/skills"));
        let usual = if claude.is_dir() && !shared.is_dir() { claude } else { shared };
        let mut steps = Vec::new();
        for (name, entry) in &self.skills {
            let (folder, origin) = (entry.folder(name), entry.origin(project));
            let at = |root: &PathBuf| root.join(folder.as_deref().unwrap_or_default());
            let mut targets: Vec<PathBuf> = destinations.iter().map(at).collect();
            if destinations.is_empty() {
                // `npx skills` links each tool's folder to one copy.
                let present = standard.iter().map(at).filter(|it| it.is_dir() && folder.is_some());
                let (links, own): (Vec<_>, Vec<_>) = present.partition(|it| it.is_symlink());
                targets = [own, links, vec![at(&usual)]].into_iter().find(|it| !it.is_empty()).unwrap_or_default();
            }
            for target in targets {
                let state = match (&folder, &origin) {
                    (None, _) => LockState::Unusable("Its name cannot be a folder's.".to_owned()),
                    _ if is_met(entry, &target) => LockState::Met,
                    (_, Err(cause)) => LockState::Unusable(cause.clone()),
                    _ if target.symlink_metadata().is_ok() => LockState::Differs,
                    _ => LockState::Missing,
                };
                let (source, origin) =
                    (origin.as_ref().map(Origin::shown_source).unwrap_or_default(), origin.clone().ok());
                steps.push(SyncStep { name: name.clone(), target, state, source, entry: entry.clone(), origin });
            }
        }
        steps
    }
}

/// A skill that came with linked or plugin files has more than its source's folder, so its record has to vouch for it.
fn is_met(entry: &LockedSkill, folder: &Path) -> bool {
    let is_vouched = |it: Record| it.hash.as_ref() == Some(&entry.computed_hash) && it.origin.commit == entry.commit;
    folder_hash(folder, true).is_ok_and(|hash| hash == entry.computed_hash)
        || unedited_record(folder).is_some_and(is_vouched)
}

fn unedited_record(folder: &Path) -> Option<Record> {
    let installed = Installed::read(folder).ok()??;
    installed.edits().ok()?.is_empty().then_some(installed.record)
}

impl Syncer {
    pub fn new(time_limit: Duration) -> Self {
        Self(Updater::new(time_limit))
    }

    /// Installs exactly what the step names. A copy that may hold edits is moved aside, and its new place is given.
    pub fn apply(
        &mut self,
        SyncStep { target, entry, origin, state, .. }: &SyncStep,
    ) -> Result<Option<PathBuf>, Refusal> {
        let origin = match (state, origin) {
            (LockState::Unusable(cause), _) => return Err(Refusal::NotAsLocked(cause.clone())),
            (LockState::Met, _) | (_, None) => return Ok(None),
            (_, Some(origin)) => origin,
        };
        let pinned = Origin { branch: origin.branch.clone().filter(|_| origin.commit.is_none()), ..origin.clone() };
        let source = self.0.source(&pinned).as_ref().map_err(|cause| Refusal::NotAsLocked(cause.clone()))?;
        let id = target.file_name().unwrap_or_default().to_string_lossy();
        let found = find_skill(source, &entry.path(&id), &id)?;
        let (path, contents) = found.ok_or_else(|| Refusal::NotAsLocked("Its source no longer has it.".to_owned()))?;
        // Updates then follow the branch, from the locked commit.
        let branch = origin.branch.clone().or(source.origin.branch.clone());
        let record = Record::new(&Origin { branch, ..source.origin.clone() }, &path, &contents);
        if record.hash.as_ref() != Some(&entry.computed_hash) {
            let advice =
                if entry.commit.is_none() { " The lock names no commit, so the source may have moved on." } else { "" };
            return Err(Refusal::NotAsLocked(format!("What its source has does not match the lock's hash.{advice}")));
        }
        if target.symlink_metadata().is_err() || unedited_record(target).is_some() || target.is_symlink() {
            return write::put(&contents, &record, target, target.symlink_metadata().is_ok()).map(|()| None);
        }
        let mut names = (1..).map(|number| target.with_file_name(format!(".{id}.before-sync-{number}")));
        let aside = names.find(|it| it.symlink_metadata().is_err()).unwrap_or_default();
        let set_aside = |new: &Path| {
            write::write_record(&record, new).and_then(|()| fs::rename(target, &aside)).map_err(unwritable(target))
        };
        write::put_finished(&contents, target, false, set_aside).map(|()| Some(aside))
    }
}
