use skilldock_protocol::{Attributes, SessionId, all_into, subagent_id};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::contents::release_contents;
use crate::index::index_session;
use crate::usage::record_running_turn;
use crate::{Checkpoint, Result, SessionKind, Store};

/// A session's row: all of it but its events.
#[derive(Debug, Clone, PartialEq)]
pub struct SessionRecord {
    pub id: SessionId,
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

    /// Makes `fork` with the source's events and subagents through its own `last_seq`. No grant carries over.
    pub async fn fork_session(&self, source_id: &str, fork: &SessionRecord) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        insert(&mut transaction, fork).await?;
        copy_history(&mut transaction, source_id, &fork.id, fork.last_seq).await?;
        copy_subagents(&mut transaction, source_id, fork).await?;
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
        let checkpoint = row.try_get::<Option<&str>, _>("checkpoint")?.and_then(|json| serde_json::from_str(json).ok());
        Ok(Some((record(&row)?, checkpoint)))
    }

    /// The sessions from before `time` in which nothing has happened, and for which no content is stored.
    pub async fn blank_sessions(&self, time: i64) -> Result<Vec<SessionId>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM sessions WHERE kind = 'blank' AND updated_at < ?
             AND NOT EXISTS (SELECT 1 FROM session_contents WHERE session_id = id)",
        );
        Ok(all_into::<String, _>(query.bind(time).fetch_all(&self.writer).await?))
    }

    /// Deletes those of the sessions that are still blank, and gives their ids.
    pub async fn delete_blank_sessions(&self, ids: &[SessionId]) -> Result<Vec<SessionId>> {
        let query = sqlx::query_scalar(
            "DELETE FROM sessions WHERE kind = 'blank' AND id IN (SELECT value FROM json_each(?)) RETURNING id",
        );
        Ok(all_into::<String, _>(query.bind(serde_json::to_string(ids)?).fetch_all(&self.writer).await?))
    }

    pub async fn sessions_in_mid_turn(&self) -> Result<Vec<SessionId>> {
        Ok(all_into::<String, _>(
            sqlx::query_scalar("SELECT id FROM sessions WHERE checkpoint IS NOT NULL").fetch_all(&self.writer).await?,
        ))
    }

    /// Deletes a session and its replays and subagents. What their turns used stays counted. Gives the ids of those.
    pub async fn delete_session(&self, id: &str) -> Result<Vec<SessionId>> {
        self.repairing(|| self.try_delete(id)).await
    }

    async fn try_delete(&self, id: &str) -> Result<Vec<SessionId>> {
        let mut transaction = self.writer.begin().await?;
        // A replay's own subagents come first, or they would go with its row and leave their contents.
        let replays = sqlx::query_scalar(
            "SELECT id FROM sessions WHERE replay_of = ?1 OR replay_of IN (SELECT id FROM sessions WHERE replay_of = ?1)
             ORDER BY replay_of = ?1",
        );
        let replays: Vec<String> = replays.bind(id).fetch_all(&mut *transaction).await?;
        for id in replays.iter().map(String::as_str).chain([id]) {
            record_running_turn(&mut transaction, id).await?;
            release_contents(&mut transaction, id).await?;
            sqlx::query("DELETE FROM sessions WHERE id = ?").bind(id).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(all_into(replays))
    }
}

async fn insert(connection: &mut SqliteConnection, session: &SessionRecord) -> Result<()> {
    let (kind, replay_of) = session.kind.columns();
    sqlx::query(
        "INSERT INTO sessions (id, attributes, revision, last_seq, kind, replay_of, created_at, updated_at, job_id)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(session.id.as_str())
    .bind(serde_json::to_string(&session.attributes)?)
    .bind(session.revision.cast_signed())
    .bind(session.last_seq.cast_signed())
    .bind(kind)
    .bind(replay_of)
    .bind(session.created_at)
    .bind(session.updated_at)
    .bind(session.attributes.job_id)
    .execute(connection)
    .await?;
    Ok(())
}

/// Gives a session another's events through `last_seq`, with all that they refer to. No usage is counted.
async fn copy_history(connection: &mut SqliteConnection, source_id: &str, copy_id: &str, last_seq: u64) -> Result<()> {
    let copies = [
        "INSERT INTO events SELECT ?1, seq, at, format, body FROM events WHERE session_id = ?2 AND seq <= ?3 ORDER BY seq",
        "UPDATE sessions SET applets = (SELECT applets FROM sessions WHERE id = ?2) WHERE id = ?1",
        "INSERT INTO skill_snapshots SELECT ?1, path, seq, snapshot FROM skill_snapshots WHERE session_id = ?2 AND seq <= ?3",
        "INSERT INTO session_contents SELECT ?1, digest FROM session_contents WHERE session_id = ?2",
    ];
    // sqlx binds only the numbers that a statement names.
    for sql in copies {
        sqlx::query(sql).bind(copy_id).bind(source_id).bind(last_seq.cast_signed()).execute(&mut *connection).await?;
    }
    Ok(())
}

/// Copies the subagents of the turns that a fork has, since each is found by an id that is made from its chat's.
async fn copy_subagents(connection: &mut SqliteConnection, source_id: &str, fork: &SessionRecord) -> Result<()> {
    let query = sqlx::query("SELECT * FROM sessions WHERE replay_of = ? AND kind = 'subagent'");
    for row in query.bind(source_id).fetch_all(&mut *connection).await? {
        let subagent = record(&row)?;
        let call = call_of(&subagent.id, source_id).filter(|(turn_seq, _)| *turn_seq <= fork.last_seq);
        let Some((turn_seq, call_id)) = call else { continue };
        let (id, kind) =
            (subagent_id(&fork.id, turn_seq, call_id), SessionKind::Subagent { parent_id: fork.id.clone() });
        let copy = SessionRecord { id, kind, ..subagent.clone() };
        insert(connection, &copy).await?;
        copy_history(connection, &subagent.id, &copy.id, copy.last_seq).await?;
    }
    Ok(())
}

/// The turn and the call from which [`subagent_id`] made `id`.
fn call_of<'a>(id: &'a str, parent_id: &str) -> Option<(u64, &'a str)> {
    let (turn_seq, call_id) = id.strip_prefix(parent_id)?.strip_prefix('-')?.split_once('-')?;
    Some((turn_seq.parse().ok()?, call_id))
}

fn record(row: &SqliteRow) -> Result<SessionRecord> {
    Ok(SessionRecord {
        id: row.try_get::<String, _>("id")?.into(),
        attributes: attributes_in(row),
        revision: row.try_get("revision")?,
        last_seq: row.try_get("last_seq")?,
        kind: SessionKind::from_row(row)?,
        unread: row.try_get("unread")?,
        created_at: row.try_get("created_at")?,
        updated_at: row.try_get("updated_at")?,
    })
}

/// A session whose attributes are damaged is still listed and opened, so that it can be exported or deleted.
pub(crate) fn attributes_in(row: &SqliteRow) -> Attributes {
    let read = row.try_get("attributes").ok().and_then(|json| serde_json::from_str(json).ok());
    read.unwrap_or_else(|| Attributes { title: "Damaged chat".to_owned(), ..Attributes::default() })
}
