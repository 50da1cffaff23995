//! Hidden sessions that replay a turn of another.

use skilldock_protocol::{SessionId, all_into};

use crate::index::index_session;
use crate::{Result, Store};

impl Store {
    pub async fn replays_of(&self, source_id: &str) -> Result<Vec<SessionId>> {
        let query = sqlx::query_scalar("SELECT id FROM sessions WHERE replay_of = ? AND kind = 'replay'");
        Ok(all_into::<String, _>(query.bind(source_id).fetch_all(&self.readers).await?))
    }

    /// Makes a replay a chat, active at `at`.
    pub async fn promote_replay(&self, id: &str, at: i64) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let query = sqlx::query(
            "UPDATE sessions SET kind = 'chat', replay_of = NULL, unread = 0, updated_at = ?
             WHERE id = ? AND kind = 'replay'",
        );
        if query.bind(at).bind(id).execute(&mut *transaction).await?.rows_affected() > 0 {
            index_session(&mut transaction, id).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The replays of every session.
    pub async fn all_replays(&self) -> Result<Vec<SessionId>> {
        let query = sqlx::query_scalar("SELECT id FROM sessions WHERE kind = 'replay'");
        Ok(all_into::<String, _>(query.fetch_all(&self.writer).await?))
    }
}
