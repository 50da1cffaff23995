//! The conversations that other agents' programs keep for sessions.

use crate::{Result, Store};

/// The conversation that a program keeps for a session, and the last turn that it was given.
#[derive(Debug, Clone, PartialEq)]
pub struct ThreadRecord {
    pub agent_id: String,
    pub working_dir: String,
    pub thread_id: String,
    pub through_turn_seq: u64,
}

impl Store {
    pub async fn thread(&self, session_id: &str) -> Result<Option<ThreadRecord>> {
        let query = sqlx::query_as(
            "SELECT agent_id, working_dir, thread_id, through_turn_seq FROM threads WHERE session_id = ?",
        );
        let row = query.bind(session_id).fetch_optional(&self.readers).await?;
        Ok(row.map(|(agent_id, working_dir, thread_id, through_turn_seq)| ThreadRecord {
            agent_id,
            working_dir,
            thread_id,
            through_turn_seq,
        }))
    }

    /// Saves the session's thread, in place of any earlier one.
    pub async fn save_thread(&self, session_id: &str, thread: &ThreadRecord) -> Result<()> {
        sqlx::query(
            "INSERT OR REPLACE INTO threads (session_id, agent_id, working_dir, thread_id, through_turn_seq)
             VALUES (?, ?, ?, ?, ?)",
        )
        .bind(session_id)
        .bind(&thread.agent_id)
        .bind(&thread.working_dir)
        .bind(&thread.thread_id)
        .bind(thread.through_turn_seq.cast_signed())
        .execute(&self.writer)
        .await?;
        Ok(())
    }
}
