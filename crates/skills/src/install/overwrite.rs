//! Makes one copy of a skill the same as another.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use skilldock_base::sha256_hex;
use walkdir::WalkDir;

use super::contents::Contents;
use super::error::{Refusal, unreadable, unwritable};
use super::record::RECORD_FILE;
use super::write;
use crate::{Reach, Snapshot, layout};

/// Changes nothing until it is applied.
pub struct Overwrite {
    source: Contents,
    source_file: OsString,
    /// The real folder, so that links to it stay links.
    target: PathBuf,
    target_file: OsString,
    target_state: String,
}

impl Overwrite {
    /// Takes the two skill files.
    pub fn plan(source: &Path, target: &Path) -> Result<Self, Refusal> {
        let [source_file, target_file] = [source, target].map(|file| file.file_name().unwrap_or_default().to_owned());
        let target = target.parent().unwrap_or(target);
        let target = target.canonicalize().map_err(unreadable(target))?;
        let source = Contents::read(source.parent().unwrap_or(source))?;
        if source.folder.starts_with(&target) {
            return Err(Refusal::ReplacesSource);
        }
        if target.starts_with(&source.folder) {
            return Err(Refusal::HoldsDestination(source.folder));
        }
        if source.entries.keys().filter(|name| layout::is_skill_file(OsStr::new(name))).count() > 1 {
            return Err(Refusal::TwoSkillFiles(source.folder));
        }
        let target_state = state_of(&target, &target_file)?;
        Ok(Self { source, source_file, target, target_file, target_state })
    }

    /// Differs as soon as either folder does.
    pub fn token(&self) -> String {
        let Contents { folder, entries, .. } = &self.source;
        sha256_hex(format!("{folder:?} {entries:?} {:?} {}", self.target, self.target_state).as_bytes())
    }

    pub fn drops_record(&self) -> bool {
        self.target.join(RECORD_FILE).exists()
    }

    /// The target's skill file keeps its name, and so stays enabled or disabled. No install record is left.
    pub fn apply(&self, shown_token: &str) -> Result<(), Refusal> {
        let stale = || Refusal::Stale("One of the two folders".to_owned());
        if self.token() != shown_token {
            return Err(stale());
        }
        write::put_finished(&self.source, &self.target, true, |new| {
            fs::rename(new.join(&self.source_file), new.join(&self.target_file)).map_err(unwritable(&self.target))?;
            // Copying takes a while, in which the target may have been edited.
            if state_of(&self.target, &self.target_file)? == self.target_state { Ok(()) } else { Err(stale()) }
        })
    }
}

/// Refuses a folder whose loss a preview could not show in full.
fn state_of(folder: &Path, skill_file: &OsStr) -> Result<String, Refusal> {
    let snapshot = Snapshot::take(folder, Reach::Whole, &Snapshot::default());
    if snapshot.is_partial || snapshot.files.values().any(|file| file.digest.is_none()) {
        return Err(Refusal::NotFullyRead(folder.to_owned()));
    }
    if let Some(git) =
        WalkDir::new(folder).into_iter().flatten().find(|entry| entry.file_name().eq_ignore_ascii_case(".git"))
    {
        return Err(Refusal::HoldsRepository(git.into_path()));
    }
    let files: Vec<_> = snapshot.files.iter().map(|(name, file)| (name, file.kind, &file.digest)).collect();
    Ok(format!("{files:?} {:?}", [skill_file, OsStr::new(RECORD_FILE)].map(|name| (name, folder.join(name).exists()))))
}
