use skilldock_protocol::{Attributes, SessionSummary};
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use crate::{Checkpoint, Result, Store};

#[derive(Debug, Clone, PartialEq)]
pub struct SessionRecord {
    pub id: String,
    pub attributes: Attributes,
    pub revision: u64,
    pub last_seq: u64,
    /// Made by the page and not used yet.
    pub blank: bool,
    pub created_at: i64,
    pub updated_at: i64,
}

impl Store {
    pub async fn create_session(&self, session: &SessionRecord) -> Result<()> {
        sqlx::query(
            "INSERT INTO sessions (id, attributes, revision, last_seq, blank, created_at, updated_at)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(&session.id)
        .bind(serde_json::to_string(&session.attributes)?)
        .bind(session.revision.cast_signed())
        .bind(session.last_seq.cast_signed())
        .bind(session.blank)
        .bind(session.created_at)
        .bind(session.updated_at)
        .execute(&self.writer)
        .await?;
        Ok(())
    }

    /// A session, and what its turn had saved if one was running.
    pub async fn session(&self, id: &str) -> Result<Option<(SessionRecord, Option<Checkpoint>)>> {
        let row = sqlx::query("SELECT * FROM sessions WHERE id = ?").bind(id).fetch_optional(&self.readers).await?;
        let Some(row) = row else { return Ok(None) };
        let checkpoint = row.try_get::<Option<&str>, _>("checkpoint")?.map(serde_json::from_str).transpose()?;
        Ok(Some((record(&row)?, checkpoint)))
    }

    pub async fn blank_session(&self) -> Result<Option<SessionRecord>> {
        let query = sqlx::query("SELECT * FROM sessions WHERE blank = 1 ORDER BY updated_at DESC LIMIT 1");
        query.fetch_optional(&self.readers).await?.as_ref().map(record).transpose()
    }

    /// All but blank sessions, the most recently active first.
    pub async fn list_sessions(&self) -> Result<Vec<SessionSummary>> {
        let rows = sqlx::query_as(
            "SELECT id, attributes ->> 'title', attributes ->> 'agentId', created_at, updated_at, checkpoint IS NOT NULL
             FROM sessions WHERE blank = 0 ORDER BY updated_at DESC",
        );
        let summary = |(session_id, title, agent_id, created_at, updated_at, running)| SessionSummary {
            session_id,
            title,
            agent_id,
            created_at,
            updated_at,
            running,
        };
        Ok(rows.fetch_all(&self.readers).await?.into_iter().map(summary).collect())
    }

    pub async fn sessions_in_mid_turn(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT id FROM sessions WHERE checkpoint IS NOT NULL").fetch_all(&self.writer).await?)
    }

    pub async fn delete_session(&self, id: &str) -> Result<()> {
        sqlx::query("DELETE FROM sessions WHERE id = ?").bind(id).execute(&self.writer).await?;
        Ok(())
    }
}

fn record(row: &SqliteRow) -> Result<SessionRecord> {
    Ok(SessionRecord {
        id: row.try_get("id")?,
        attributes: serde_json::from_str(row.try_get("attributes")?)?,
        revision: row.try_get("revision")?,
        last_seq: row.try_get("last_seq")?,
        blank: row.try_get("blank")?,
        created_at: row.try_get("created_at")?,
        updated_at: row.try_get("updated_at")?,
    })
}
