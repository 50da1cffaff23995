use skilldock_protocol::{Attributes, SessionSummary};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::contents::release_contents;
use crate::index::index_session;
use crate::usage::record_running_turn;
use crate::{Checkpoint, Result, SessionKind, Store};

/// A session's row: all of it but its events.
#[derive(Debug, Clone, PartialEq)]
pub struct SessionRecord {
    pub id: String,
    pub attributes: Attributes,
    pub revision: u64,
    pub last_seq: u64,
    pub kind: SessionKind,
    pub unread: bool,
    pub created_at: i64,
    pub updated_at: i64,
}

impl Store {
    pub async fn create_session(&self, session: &SessionRecord) -> Result<()> {
        insert(&mut *self.writer.acquire().await?, session).await
    }

    /// Makes `fork` with the source's events through its own `last_seq`. Nothing that was allowed carries over.
    pub async fn fork_session(&self, source_id: &str, fork: &SessionRecord) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        insert(&mut transaction, fork).await?;
        sqlx::query("INSERT INTO events SELECT ?, seq, at, format, body FROM events WHERE session_id = ? AND seq <= ? ORDER BY seq")
            .bind(&fork.id)
            .bind(source_id)
            .bind(fork.last_seq.cast_signed())
            .execute(&mut *transaction)
            .await?;
        sqlx::query("UPDATE sessions SET applets = (SELECT applets FROM sessions WHERE id = ?) WHERE id = ?")
            .bind(source_id)
            .bind(&fork.id)
            .execute(&mut *transaction)
            .await?;
        sqlx::query("INSERT INTO skill_snapshots SELECT ?, path, seq, snapshot FROM skill_snapshots WHERE session_id = ? AND seq <= ?")
            .bind(&fork.id)
            .bind(source_id)
            .bind(fork.last_seq.cast_signed())
            .execute(&mut *transaction)
            .await?;
        sqlx::query("INSERT INTO session_contents SELECT ?, digest FROM session_contents WHERE session_id = ?")
            .bind(&fork.id)
            .bind(source_id)
            .execute(&mut *transaction)
            .await?;
        if fork.kind.policy().indexed {
            index_session(&mut transaction, &fork.id).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn mark_read(&self, id: &str) -> Result<()> {
        sqlx::query("UPDATE sessions SET unread = 0 WHERE id = ?").bind(id).execute(&self.writer).await?;
        Ok(())
    }

    /// The applets that were there at the session's first turn. None before that turn.
    pub async fn applet_slugs(&self, id: &str) -> Result<Option<Vec<String>>> {
        let query = sqlx::query_scalar("SELECT applets FROM sessions WHERE id = ? AND applets IS NOT NULL");
        let json: Option<String> = query.bind(id).fetch_optional(&self.readers).await?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub async fn set_applet_slugs(&self, id: &str, slugs: &[String]) -> Result<()> {
        let query = sqlx::query("UPDATE sessions SET applets = ? WHERE id = ?");
        query.bind(serde_json::to_string(slugs)?).bind(id).execute(&self.writer).await?;
        Ok(())
    }

    /// A session, and what its turn had saved if one was running.
    pub async fn session(&self, id: &str) -> Result<Option<(SessionRecord, Option<Checkpoint>)>> {
        let row = sqlx::query("SELECT * FROM sessions WHERE id = ?").bind(id).fetch_optional(&self.readers).await?;
        let Some(row) = row else { return Ok(None) };
        let checkpoint = row.try_get::<Option<&str>, _>("checkpoint")?.map(serde_json::from_str).transpose()?;
        Ok(Some((record(&row)?, checkpoint)))
    }

    /// The newest blank session, but never one in which something was allowed: a new chat starts with nothing.
    pub async fn blank_session(&self) -> Result<Option<SessionRecord>> {
        let query = sqlx::query(
            "SELECT * FROM sessions WHERE kind = 'blank' AND id NOT IN (SELECT session_id FROM grants)
             ORDER BY updated_at DESC LIMIT 1",
        );
        query.fetch_optional(&self.readers).await?.as_ref().map(record).transpose()
    }

    /// The chats, the most recently active first.
    pub async fn list_sessions(&self) -> Result<Vec<SessionSummary>> {
        let rows = sqlx::query_as(
            "SELECT id, attributes ->> 'title', attributes ->> 'agentId', created_at, updated_at, checkpoint IS NOT NULL,
                 waiting, unread, attributes ->> 'jobId'
             FROM sessions WHERE kind = 'chat' ORDER BY updated_at DESC",
        );
        let summary = |(session_id, title, agent_id, created_at, updated_at, running, waiting, unread, job_id)| {
            SessionSummary { session_id, title, agent_id, created_at, updated_at, running, waiting, unread, job_id }
        };
        Ok(rows.fetch_all(&self.readers).await?.into_iter().map(summary).collect())
    }

    pub async fn sessions_in_mid_turn(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT id FROM sessions WHERE checkpoint IS NOT NULL").fetch_all(&self.writer).await?)
    }

    /// Deletes a session and its replays and subagents. What their turns used stays counted.
    pub async fn delete_session(&self, id: &str) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        let replays = sqlx::query_scalar("SELECT id FROM sessions WHERE replay_of = ?");
        let replays: Vec<String> = replays.bind(id).fetch_all(&mut *transaction).await?;
        for id in replays.into_iter().chain([id.to_owned()]) {
            record_running_turn(&mut transaction, &id).await?;
            release_contents(&mut transaction, &id).await?;
            sqlx::query("DELETE FROM sessions WHERE id = ?").bind(id).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }
}

async fn insert(connection: &mut SqliteConnection, session: &SessionRecord) -> Result<()> {
    let (kind, replay_of) = session.kind.columns();
    sqlx::query(
        "INSERT INTO sessions (id, attributes, revision, last_seq, kind, replay_of, created_at, updated_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(&session.id)
    .bind(serde_json::to_string(&session.attributes)?)
    .bind(session.revision.cast_signed())
    .bind(session.last_seq.cast_signed())
    .bind(kind)
    .bind(replay_of)
    .bind(session.created_at)
    .bind(session.updated_at)
    .execute(connection)
    .await?;
    Ok(())
}

fn record(row: &SqliteRow) -> Result<SessionRecord> {
    Ok(SessionRecord {
        id: row.try_get("id")?,
        attributes: serde_json::from_str(row.try_get("attributes")?)?,
        revision: row.try_get("revision")?,
        last_seq: row.try_get("last_seq")?,
        kind: SessionKind::from_row(row)?,
        unread: row.try_get("unread")?,
        created_at: row.try_get("created_at")?,
        updated_at: row.try_get("updated_at")?,
    })
}
