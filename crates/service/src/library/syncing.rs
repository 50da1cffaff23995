//! Meeting a project's lock from the library.

use std::path::Path;

use skilldock_protocol::{ApiError, ErrorCode, LibraryScope, UnmetSkill};
use skilldock_skills::install::{Lock, LockState, SourceOptions, SyncStep, Syncer};

use super::LibraryService;
use crate::{Result, blocking};

impl LibraryService {
    /// Lists the skills that are not as the project's lock names them. Nothing is fetched.
    pub async fn unmet_lock(&self, scope: &LibraryScope) -> Result<Vec<UnmetSkill>> {
        let folder = self.watched.folder(scope)?;
        blocking(move || Ok(unmet(&folder)?.iter().map(shown).collect())).await?
    }

    /// Installs them, if they are those that were `seen`. Gives a sentence for each failure and each copy set aside.
    pub async fn sync_lock(&self, scope: &LibraryScope, seen: Vec<UnmetSkill>) -> Result<Vec<String>> {
        let folder = self.watched.folder(scope)?;
        let sync = move || {
            let (steps, mut syncer) = (unmet(&folder)?, Syncer::new(SourceOptions::default().time_limit));
            if !steps.iter().map(shown).eq(seen) {
                return Err(ApiError::new(ErrorCode::Conflict, "The lock or the skills have changed. Look again."));
            }
            let note = |step: &SyncStep| match syncer.apply(step) {
                Ok(aside) => Some(format!("Your copy of {} is now at {}.", step.name, aside?.display())),
                Err(cause) => Some(format!("{} was not installed. {cause}", step.name)),
            };
            Ok(steps.iter().filter_map(note).collect())
        };
        let notes = blocking(sync).await??;
        self.watched.rescan(scope).await.map(|_| notes)
    }
}

fn unmet(folder: &Path) -> Result<Vec<SyncStep>> {
    let project = Lock::project_of(folder);
    let lock = Lock::read(&project).map_err(ApiError::invalid)?.unwrap_or_default();
    Ok(lock.steps(&project, &[]).into_iter().filter(|step| step.state != LockState::Met).collect())
}

fn shown(step: &SyncStep) -> UnmetSkill {
    let state = match &step.state {
        LockState::Missing => "Missing",
        LockState::Unusable(cause) => cause,
        _ => "Differs",
    };
    UnmetSkill { name: step.name.clone(), source: step.source.clone(), state: state.to_owned() }
}
