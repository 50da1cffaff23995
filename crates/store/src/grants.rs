//! What the person has allowed: grants for one session, and rules for every session in a folder.

use skilldock_protocol::Grant;

use crate::{Result, Store};

impl Store {
    /// Allows something for the rest of a session.
    pub async fn grant(&self, session_id: &str, Grant { scope, covers }: &Grant) -> Result<()> {
        let query = sqlx::query("INSERT OR IGNORE INTO grants (session_id, scope, covers) VALUES (?, ?, ?)");
        query.bind(session_id).bind(scope).bind(covers).execute(&self.writer).await?;
        Ok(())
    }

    /// Allows something for every session. `folder` is where it is listed.
    pub async fn add_rule(&self, folder: &str, Grant { scope, covers }: &Grant) -> Result<()> {
        let query = sqlx::query("INSERT OR IGNORE INTO rules (scope, covers, folder) VALUES (?, ?, ?)");
        query.bind(scope).bind(covers).bind(folder).execute(&self.writer).await?;
        Ok(())
    }

    /// Whether a grant of the session, or a rule, has this scope.
    pub async fn is_granted(&self, session_id: &str, scope: &str) -> Result<bool> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT 1 FROM grants WHERE session_id = ?1 AND scope = ?2)
                 OR EXISTS (SELECT 1 FROM rules WHERE scope = ?2)",
        );
        Ok(query.bind(session_id).bind(scope).fetch_one(&self.readers).await?)
    }

    /// A session's own grants.
    pub async fn grants(&self, session_id: &str) -> Result<Vec<Grant>> {
        let query = sqlx::query_as("SELECT scope, covers FROM grants WHERE session_id = ? ORDER BY covers");
        Ok(query.bind(session_id).fetch_all(&self.readers).await?.into_iter().map(grant).collect())
    }

    /// The rules of a folder.
    pub async fn rules(&self, folder: &str) -> Result<Vec<Grant>> {
        let query = sqlx::query_as("SELECT scope, covers FROM rules WHERE folder = ? ORDER BY covers");
        Ok(query.bind(folder).fetch_all(&self.readers).await?.into_iter().map(grant).collect())
    }

    /// Withdraws the session's grant and the rule with this scope.
    pub async fn revoke(&self, session_id: &str, scope: &str) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let own = sqlx::query("DELETE FROM grants WHERE session_id = ? AND scope = ?").bind(session_id);
        own.bind(scope).execute(&mut *transaction).await?;
        sqlx::query("DELETE FROM rules WHERE scope = ?").bind(scope).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}

fn grant((scope, covers): (String, String)) -> Grant {
    Grant { scope, covers }
}
