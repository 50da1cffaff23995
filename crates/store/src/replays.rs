//! Hidden sessions that replay a turn of another.

use crate::{Result, Store};

impl Store {
    pub async fn replays_of(&self, source_id: &str) -> Result<Vec<String>> {
        let query = sqlx::query_scalar("SELECT id FROM sessions WHERE replay_of = ?");
        Ok(query.bind(source_id).fetch_all(&self.readers).await?)
    }

    /// Makes it an ordinary session, active at `at`.
    pub async fn keep_replay(&self, id: &str, at: i64) -> Result<()> {
        let query = sqlx::query("UPDATE sessions SET replay_of = NULL, unread = 0, updated_at = ? WHERE id = ?");
        query.bind(at).bind(id).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn delete_replays(&self) -> Result<()> {
        let query = sqlx::query_scalar("SELECT id FROM sessions WHERE replay_of IS NOT NULL");
        let ids: Vec<String> = query.fetch_all(&self.writer).await?;
        for id in ids {
            self.delete_session(&id).await?;
        }
        Ok(())
    }
}
