//! The texts that a skill's SKILL.md has had.

use skilldock_protocol::KeptVersion;

use crate::{Result, Store};

impl Store {
    /// Keeps a text, unless it is kept already. Those that chats have used at one of `paths` are kept with it.
    pub async fn keep_version(&self, skill: &str, paths: &[String], version: &KeptVersion, text: &str) -> Result<()> {
        let used = sqlx::query(
            "INSERT OR IGNORE INTO skill_versions
             SELECT ?, digest, at, CAST(bytes AS TEXT) FROM contents JOIN (
                 SELECT digest, min(started_at) AS at FROM skill_uses
                 WHERE path IN (SELECT value FROM json_each(?)) GROUP BY digest
             ) USING (digest)",
        );
        used.bind(skill).bind(serde_json::to_string(paths)?).execute(&self.writer).await?;
        let own = sqlx::query("INSERT OR IGNORE INTO skill_versions VALUES (?, ?, ?, ?)").bind(skill);
        own.bind(&version.digest).bind(version.at).bind(text).execute(&self.writer).await?;
        Ok(())
    }

    /// The newest first.
    pub async fn versions(&self, skill: &str) -> Result<Vec<KeptVersion>> {
        let query =
            sqlx::query_as("SELECT digest, at FROM skill_versions WHERE skill = ? ORDER BY at DESC, rowid DESC");
        let rows = query.bind(skill).fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|(digest, at)| KeptVersion { digest, at }).collect())
    }

    pub async fn version_text(&self, skill: &str, digest: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT text FROM skill_versions WHERE skill = ? AND digest = ?");
        Ok(query.bind(skill).bind(digest).fetch_optional(&self.readers).await?)
    }
}
