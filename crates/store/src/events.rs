//! Appending to a session's events, and reading them back.

use serde::{Deserialize, Serialize};
use skilldock_protocol::{Attributes, Event, Receipt, StoredEvent, Unfinished};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};

use crate::index::index_events;
use crate::usage::record_turn;
use crate::{Result, SessionKind, Store, StoreError};

/// Stored with each event, so that a later version knows how to read it.
const EVENT_FORMAT: i64 = 1;
const DAMAGED_EVENT: &str = "A part of this chat is damaged in the database, and is left out.";

/// What is kept of a running turn, in case the server dies.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub unfinished: Unfinished,
    pub receipt: Receipt,
}

/// All that one step changes in a session. It is stored whole or not at all.
pub struct Change<'a> {
    pub session_id: &'a str,
    /// The session's last `seq` as the writer knows it.
    pub expected_seq: u64,
    pub events: &'a [StoredEvent],
    /// New attributes, with their revision.
    pub attributes: Option<(&'a Attributes, u64)>,
    pub checkpoint: CheckpointChange<'a>,
    pub updated_at: i64,
    pub waiting: bool,
    pub unread: bool,
}

impl Change<'_> {
    /// Whether a blank session joins the list by it. Choosing skills, a model or a folder is not enough.
    pub fn ends_blankness(&self) -> bool {
        !self.events.is_empty() || self.attributes.is_some_and(|(it, _)| !it.title.is_empty() || it.pinned)
    }
}

/// What a step does to the stored checkpoint.
pub enum CheckpointChange<'a> {
    Keep,
    Set(&'a Checkpoint),
    Clear,
}

impl Store {
    /// Stores a change with its usage and index entries. Fails with `Conflict` unless `expected_seq` is the last.
    pub async fn commit(&self, change: Change<'_>) -> Result<()> {
        self.repairing(|| self.try_commit(&change)).await
    }

    async fn try_commit(&self, change: &Change<'_>) -> Result<()> {
        let attributes = change.attributes.map(|(attributes, _)| serde_json::to_string(attributes)).transpose()?;
        let checkpoint = match change.checkpoint {
            CheckpointChange::Set(checkpoint) => Some(serde_json::to_string(checkpoint)?),
            CheckpointChange::Keep | CheckpointChange::Clear => None,
        };
        let mut transaction = self.writer.begin().await?;
        let updated = sqlx::query(
            "UPDATE sessions SET last_seq = last_seq + ?, attributes = coalesce(?, attributes),
                 revision = coalesce(?, revision), checkpoint = iif(?, checkpoint, ?), updated_at = ?,
                 waiting = ?, unread = ?, pinned = coalesce(?, pinned), kind = iif(kind = 'blank' AND ?, 'chat', kind)
             WHERE id = ? AND last_seq = ? RETURNING kind, replay_of",
        )
        .bind(change.events.len() as i64)
        .bind(attributes)
        .bind(change.attributes.map(|(_, revision)| revision.cast_signed()))
        .bind(matches!(change.checkpoint, CheckpointChange::Keep))
        .bind(checkpoint)
        .bind(change.updated_at)
        .bind(change.waiting)
        .bind(change.unread)
        .bind(change.attributes.map(|(attributes, _)| attributes.pinned))
        .bind(change.ends_blankness())
        .bind(change.session_id)
        .bind(change.expected_seq.cast_signed())
        .fetch_all(&mut *transaction)
        .await?;
        let kind = SessionKind::from_row(updated.first().ok_or(StoreError::Conflict)?)?;
        for stored in change.events {
            sqlx::query("INSERT INTO events (session_id, seq, at, format, body) VALUES (?, ?, ?, ?, ?)")
                .bind(change.session_id)
                .bind(stored.seq.cast_signed())
                .bind(stored.at)
                .bind(EVENT_FORMAT)
                .bind(serde_json::to_string(&stored.event)?)
                .execute(&mut *transaction)
                .await?;
            if let Event::TurnSettled(outcome) = &stored.event
                && kind.policy().counted
            {
                record_turn(&mut transaction, change.session_id, stored.seq, stored.at, &outcome.receipt).await?;
            }
        }
        if kind.policy().indexed {
            index_events(&mut transaction, change.session_id, change.events).await?;
        }
        Ok(transaction.commit().await?)
    }

    /// Saves a running turn's progress, unless an event has been stored since `as_of_seq`: a late save must not bring
    /// old text back.
    ///
    /// Saves that wait for the writer together are made by the first of them, which alone hears of a failure. So many
    /// streams cost one flush of the disk, and a new message never queues behind one for each.
    pub async fn save_checkpoint(&self, session_id: &str, as_of_seq: u64, checkpoint: &Checkpoint) -> Result<()> {
        let json = serde_json::to_string(checkpoint)?;
        self.waiting_checkpoints.lock().insert(session_id.to_owned(), (as_of_seq, json));
        let mut writer = self.writer.acquire().await?;
        let batch = std::mem::take(&mut *self.waiting_checkpoints.lock());
        if !batch.is_empty() {
            sqlx::query(
                "UPDATE sessions SET checkpoint = saved.value ->> 1 FROM json_each(?) AS saved
                 WHERE sessions.id = saved.key AND last_seq = saved.value ->> 0",
            )
            .bind(serde_json::to_string(&batch)?)
            .execute(&mut *writer)
            .await?;
        }
        Ok(())
    }

    /// How far the events after `after_seq` go before they fill `bytes`, which is one event at least.
    pub async fn seq_within(&self, session_id: &str, after_seq: u64, through_seq: u64, bytes: u32) -> Result<u64> {
        let query = sqlx::query_scalar(
            "SELECT seq FROM (
                 SELECT seq, sum(octet_length(body)) OVER (ORDER BY seq) AS total
                 FROM events WHERE session_id = ? AND seq > ? AND seq <= ?
             ) WHERE total >= ? ORDER BY seq LIMIT 1",
        );
        let query = query.bind(session_id).bind(after_seq.cast_signed()).bind(through_seq.cast_signed()).bind(bytes);
        Ok(query.fetch_optional(&self.readers).await?.unwrap_or(through_seq))
    }

    /// The events after `after_seq`, up to and with `through_seq`.
    pub async fn events(&self, session_id: &str, after_seq: u64, through_seq: u64) -> Result<Vec<StoredEvent>> {
        read_events(&mut *self.readers.acquire().await?, session_id, after_seq, through_seq).await
    }
}

pub(crate) async fn read_events(
    connection: &mut SqliteConnection,
    session_id: &str,
    after_seq: u64,
    through_seq: u64,
) -> Result<Vec<StoredEvent>> {
    let bound = |seq: u64| i64::try_from(seq).unwrap_or(i64::MAX);
    let read = |row: SqliteRow| {
        if row.try_get::<i64, _>(2)? > EVENT_FORMAT {
            return Err(StoreError::NewerVersion);
        }
        // So that the rest of the session can still be read, exported and deleted.
        let event = row.try_get(3).ok().and_then(|body| serde_json::from_str(body).ok());
        let event = event.unwrap_or_else(|| Event::Notice { message: DAMAGED_EVENT.to_owned() });
        let (seq, at) = (row.try_get(0)?, row.try_get(1)?);
        Ok(StoredEvent { session_id: session_id.into(), seq, at, event })
    };
    // Each row is decoded while SQLite's thread fetches the next.
    let events = sqlx::query(
        "SELECT seq, at, format, body FROM events WHERE session_id = ? AND seq > ? AND seq <= ? ORDER BY seq",
    )
    .bind(session_id)
    .bind(bound(after_seq))
    .bind(bound(through_seq))
    .map(read)
    .fetch_all(connection)
    .await?;
    events.into_iter().collect()
}
