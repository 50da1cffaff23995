//! The session's side of Undo: finding a turn's checkpoints, and keeping turns away while files are restored.

use std::time::{Duration, UNIX_EPOCH};

use skilldock_protocol::{ApiError, Checkpoints, ErrorCode, Event, Turn};
use skilldock_tools::{CheckpointStore, Workspace};

use super::SessionTask;
use super::commit::Step;
use crate::Result;
use crate::undo::StoredChanges;

impl SessionTask {
    pub(super) fn checkpoint_store(&self, workspace: Workspace) -> CheckpointStore {
        CheckpointStore::new(&self.sessions.checkpoint_folders(), &self.record.id, workspace)
    }

    /// The changes of a turn or, given none, of the last. None if it changed nothing.
    pub fn stored_changes(&self, turn_seq: Option<u64>) -> Result<Option<StoredChanges>> {
        let turn = self.transcript.turns.iter().rfind(|turn| turn_seq.is_none_or(|seq| turn.seq == seq));
        let turn = turn.ok_or_else(|| ApiError::new(ErrorCode::NotFound, "This chat has no such turn."))?;
        Ok(turn.changes.as_ref().map(|changes| StoredChanges {
            // The session may have moved to another folder since.
            store: self
                .checkpoint_store(Workspace { working_dir: (&changes.changed.working_dir).into(), ..self.workspace() }),
            checkpoints: changes.changed.checkpoints.clone(),
            undos: changes.undos.clone(),
            since: UNIX_EPOCH + Duration::from_millis(turn.message.at.unsigned_abs()),
        }))
    }

    /// The checkpoints of the first turn from `turn_seq` on that changed a file. With none, the folder is as it was.
    pub fn folder_before(&self, turn_seq: u64) -> Result<(CheckpointStore, Option<Checkpoints>)> {
        let first = self.transcript.turns.iter().find(|turn| turn.seq >= turn_seq && turn.changes.is_some());
        Ok(match first.map(|turn| self.stored_changes(Some(turn.seq))).transpose()?.flatten() {
            Some(changes) => (changes.store, Some(changes.checkpoints)),
            None => (self.checkpoint_store(self.workspace()), None),
        })
    }

    /// The turns from `turn_seq` on whose changes stand.
    pub fn turns_to_undo(&self, turn_seq: u64) -> Vec<u64> {
        let stands = |turn: &&Turn| turn.seq >= turn_seq && turn.changes.is_some() && !turn.is_undone();
        self.transcript.turns.iter().filter(stands).map(|turn| turn.seq).collect()
    }

    /// Unless it gives none, messages are queued from now until [`Self::end_revert`].
    pub fn begin_revert(&mut self, turn_seq: u64) -> Result<Option<StoredChanges>> {
        self.require_writable()?;
        if self.is_busy() {
            return Err(ApiError::new(ErrorCode::Conflict, "A turn or an Undo is running. Let it finish, or stop it."));
        }
        let changes = self.stored_changes(Some(turn_seq))?;
        self.is_reverting = changes.is_some();
        Ok(changes)
    }

    pub async fn end_revert(&mut self, event: Option<Event>) -> Result<()> {
        self.is_reverting = false;
        let stored = self.commit(Step { events: Vec::from_iter(event), ..Step::default() }).await;
        stored.and(self.start_next().await)
    }
}
