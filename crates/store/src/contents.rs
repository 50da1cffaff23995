//! Content kept by digest. It is stored once, and for as long as some session refers to it.

use sha2::{Digest, Sha256};
use sqlx::SqliteConnection;

use crate::{Result, Store};

/// SHA-256, in hex.
pub fn digest_of(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

impl Store {
    /// Takes pairs of a digest and its content.
    pub async fn keep_contents(&self, session_id: &str, contents: &[(&str, &[u8])]) -> Result<()> {
        if contents.is_empty() {
            return Ok(());
        }
        let mut transaction = self.writer.begin().await?;
        for (digest, bytes) in contents {
            keep(&mut transaction, session_id, digest, bytes).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// None unless this session refers to it.
    pub async fn content(&self, session_id: &str, digest: &str) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar(
            "SELECT bytes FROM session_contents JOIN contents USING (digest) WHERE session_id = ? AND digest = ?",
        );
        Ok(query.bind(session_id).bind(digest).fetch_optional(&self.readers).await?)
    }
}

/// Says whether the content is new to the session.
pub(crate) async fn keep(
    connection: &mut SqliteConnection,
    session_id: &str,
    digest: &str,
    bytes: &[u8],
) -> Result<bool> {
    let refer = sqlx::query("INSERT OR IGNORE INTO session_contents (session_id, digest) VALUES (?, ?)");
    let is_new = refer.bind(session_id).bind(digest).execute(&mut *connection).await?.rows_affected() > 0;
    if is_new {
        let store = sqlx::query("INSERT OR IGNORE INTO contents (digest, bytes) VALUES (?, ?)");
        store.bind(digest).bind(bytes).execute(connection).await?;
    }
    Ok(is_new)
}
