//! What the folders of a session's skills held when it used them.

use std::collections::HashMap;

use crate::contents::save_content;
use crate::{Result, Store};

impl Store {
    /// The session's last snapshot for each skill file's path.
    pub async fn skill_snapshots(&self, session_id: &str) -> Result<HashMap<String, String>> {
        let query = sqlx::query_as::<_, (String, String, i64)>(
            "SELECT path, snapshot, max(seq) FROM skill_snapshots WHERE session_id = ? GROUP BY path",
        );
        let rows = query.bind(session_id).fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|(path, snapshot, _)| (path, snapshot)).collect())
    }

    /// Saves snapshots by path, and the texts of their files by digest.
    pub async fn save_skill_snapshots(
        &self,
        session_id: &str,
        seq: u64,
        snapshots: &[(String, String)],
        texts: &[(String, Vec<u8>)],
    ) -> Result<()> {
        if snapshots.is_empty() {
            return Ok(());
        }
        let mut transaction = self.writer.begin().await?;
        for (path, snapshot) in snapshots {
            let insert = sqlx::query("INSERT OR REPLACE INTO skill_snapshots VALUES (?, ?, ?, ?)");
            insert
                .bind(session_id)
                .bind(path)
                .bind(seq.cast_signed())
                .bind(snapshot)
                .execute(&mut *transaction)
                .await?;
        }
        for (digest, bytes) in texts {
            save_content(&mut transaction, session_id, digest, bytes).await?;
        }
        Ok(transaction.commit().await?)
    }
}
