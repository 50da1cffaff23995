//! Showing and undoing what a turn changed in the project folder.

use std::time::SystemTime;

use skilldock_protocol::{ApiError, ChangedFile, Checkpoints, ErrorCode, Event, Restored};
use skilldock_tools::CheckpointStore;

use crate::{Result, SessionHandle, blocking};

/// A turn's changes, with the store that holds them.
pub(crate) struct StoredChanges {
    pub store: CheckpointStore,
    pub checkpoints: Checkpoints,
    pub undos: Vec<Checkpoints>,
    /// When the turn's message was sent.
    pub since: SystemTime,
}

fn refused(doing: &str) -> impl Fn(String) -> ApiError {
    move |reason| {
        ApiError::new(ErrorCode::Conflict, format!("This turn's changes cannot be {doing}, because {reason}."))
    }
}

impl SessionHandle<'_> {
    /// Lists the files that a turn changed or, given none, that the last one did.
    pub async fn changes(self, turn_seq: Option<u64>) -> Result<Vec<ChangedFile>> {
        let Some(changes) = self.stored_changes(turn_seq).await? else { return Ok(Vec::new()) };
        blocking(move || changes.store.changes(&changes.checkpoints)).await?.map_err(refused("shown"))
    }

    /// Gives the unified diff of a file that a turn changed, or none if it is binary.
    pub async fn change_diff(self, turn_seq: u64, path: String) -> Result<Option<String>> {
        let Some(changes) = self.stored_changes(Some(turn_seq)).await? else { return Ok(None) };
        blocking(move || changes.store.diff(&changes.checkpoints, &path)).await?.map_err(refused("shown"))
    }

    /// Takes a turn's changes back, and keeps what has changed since. `force` overwrites the conflicts too.
    pub async fn undo(self, turn_seq: u64, force: bool) -> Result<Restored> {
        self.revert(turn_seq, move |changes| {
            let (restored, checkpoints) =
                changes.store.revert(&changes.checkpoints, force, changes.since).map_err(refused("undone"))?;
            Ok((Event::ChangesUndone { turn_seq, checkpoints, conflicts: restored.conflicts.clone() }, restored))
        })
        .await
    }

    /// Undoes a turn and all after it, the newest first, as an edit of its message calls for.
    pub async fn undo_since(self, turn_seq: u64) -> Result<Restored> {
        let seqs = self.with_task(move |task| task.turns_to_undo(turn_seq)).await?;
        let mut all = Restored::default();
        for seq in seqs.into_iter().rev() {
            merge(&mut all, self.undo(seq, false).await?);
        }
        Ok(all)
    }

    /// Takes back every Undo of a turn, which also returns what a forced one overwrote.
    pub async fn redo(self, turn_seq: u64) -> Result<Restored> {
        self.revert(turn_seq, move |changes| {
            let mut all = Restored::default();
            for undo in changes.undos.iter().rev() {
                merge(&mut all, changes.store.revert(undo, false, changes.since).map_err(refused("redone"))?.0);
            }
            Ok((Event::ChangesRedone { turn_seq, conflicts: all.conflicts.clone() }, all))
        })
        .await
    }

    async fn stored_changes(self, turn_seq: Option<u64>) -> Result<Option<StoredChanges>> {
        self.with_task(move |task| task.stored_changes(turn_seq)).await?
    }

    /// Runs `work` while no turn may start, and stores its event. It finishes even if the caller goes away.
    async fn revert(
        self,
        turn_seq: u64,
        work: impl FnOnce(StoredChanges) -> Result<(Event, Restored)> + Send + 'static,
    ) -> Result<Restored> {
        let (sessions, id) = (self.sessions.clone(), self.id.to_owned());
        let done = self.sessions.runtime.spawn(async move {
            let session = sessions.open(&id);
            let begun = session.with_task(move |task| task.begin_revert(turn_seq)).await??;
            let Some(changes) = begun else { return Ok(Restored::default()) };
            let outcome = blocking(move || work(changes)).await.and_then(|outcome| outcome);
            let event = outcome.as_ref().ok().map(|(event, _)| event.clone());
            session.in_task(|task| Box::pin(task.end_revert(event))).await?;
            outcome.map(|(_, restored)| restored)
        });
        done.await.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))?
    }
}

fn merge(all: &mut Restored, step: Restored) {
    for (all, more) in [(&mut all.restored, step.restored), (&mut all.conflicts, step.conflicts)] {
        all.extend(more);
        all.sort();
        all.dedup();
    }
}
