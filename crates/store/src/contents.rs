//! Content kept by digest. It is stored once, and for as long as some session refers to it.

use sqlx::SqliteConnection;

use crate::{Result, Store};

impl Store {
    /// Saves content for a session, given as pairs of a digest and its bytes.
    pub async fn save_contents(&self, session_id: &str, contents: &[(&str, &[u8])]) -> Result<()> {
        if contents.is_empty() {
            return Ok(());
        }
        let mut transaction = self.writer.begin().await?;
        for (digest, bytes) in contents {
            save_content(&mut transaction, session_id, digest, bytes).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// The content with this digest, if this session refers to it.
    pub async fn content(&self, session_id: &str, digest: &str) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar(
            "SELECT bytes FROM session_contents JOIN contents USING (digest) WHERE session_id = ? AND digest = ?",
        );
        Ok(query.bind(session_id).bind(digest).fetch_optional(&self.readers).await?)
    }
}

/// Saves one content, and says whether it is new to the session.
pub(crate) async fn save_content(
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

/// Deletes the content to which no other session refers, before this one is deleted.
pub(crate) async fn release_contents(connection: &mut SqliteConnection, session_id: &str) -> Result<()> {
    let query = sqlx::query(
        "DELETE FROM contents WHERE digest IN (SELECT digest FROM session_contents WHERE session_id = ?1)
         AND NOT EXISTS (SELECT 1 FROM session_contents WHERE digest = contents.digest AND session_id != ?1)",
    );
    query.bind(session_id).execute(connection).await?;
    Ok(())
}
