//! The conversation that another agent's program keeps for a session.

use async_trait::async_trait;
use skilldock_delegates::{Thread, ThreadKeeper};
use skilldock_protocol::{SessionId, Turn};
use skilldock_store::{Store, ThreadRecord};

use crate::Result;

pub(super) struct SessionThread {
    pub store: Store,
    pub session_id: SessionId,
    pub agent_id: String,
    pub working_dir: String,
}

impl SessionThread {
    /// The thread to resume. None after a change of agent or folder, or once an edit or a retry has
    /// taken back a turn that it holds.
    pub async fn resumable(&self, turns: &[Turn]) -> Result<Option<Thread>> {
        let stored = self.store.thread(&self.session_id).await?;
        let fitting = stored.filter(|stored| {
            stored.agent_id == self.agent_id
                && stored.working_dir == self.working_dir
                && turns.iter().any(|turn| turn.seq == stored.through_turn_seq)
        });
        Ok(fitting.map(|stored| Thread { id: stored.thread_id, through_turn_seq: stored.through_turn_seq }))
    }
}

#[async_trait]
impl ThreadKeeper for SessionThread {
    async fn keep(&self, Thread { id, through_turn_seq }: Thread) {
        let (agent_id, working_dir) = (self.agent_id.clone(), self.working_dir.clone());
        let record = ThreadRecord { agent_id, working_dir, thread_id: id, through_turn_seq };
        // Without it, the next turn is recapped.
        if let Err(error) = self.store.save_thread(&self.session_id, &record).await {
            tracing::warn!("an agent's thread could not be saved: {error}");
        }
    }
}
