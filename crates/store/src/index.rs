//! The tables that are derived from events: the search index, and each skill's record.

use skilldock_protocol::{Event, Receipt, SkillUse, StoredEvent};
use sqlx::SqliteConnection;

use crate::Result;
use crate::events::read_events;

/// Indexes all of a session's events, for a fork or a replay that becomes a chat.
pub(crate) async fn index_session(connection: &mut SqliteConnection, session_id: &str) -> Result<()> {
    let events = read_events(connection, session_id, 0, u64::MAX).await?;
    index_events(connection, session_id, &events).await
}

/// Indexes events that are stored already.
pub(crate) async fn index_events(
    connection: &mut SqliteConnection,
    session_id: &str,
    events: &[StoredEvent],
) -> Result<()> {
    let mut searchable = Vec::new();
    for stored in events {
        match &stored.event {
            Event::UserMessage { .. } | Event::TextDone { .. } => searchable.push(stored.seq),
            Event::TurnSettled(outcome) => record_skill_uses(connection, session_id, stored, &outcome.receipt).await?,
            _ => {}
        }
    }
    index_texts(connection, session_id, &searchable).await
}

/// Two statements however many texts there are, since a fork may have thousands.
async fn index_texts(connection: &mut SqliteConnection, session_id: &str, seqs: &[u64]) -> Result<()> {
    if seqs.is_empty() {
        return Ok(());
    }
    let numbered = sqlx::query("INSERT INTO searchable (session_id, seq) SELECT ?, value FROM json_each(?)");
    let numbered = numbered.bind(session_id).bind(serde_json::to_string(seqs)?).execute(&mut *connection).await?;
    sqlx::query(
        "INSERT INTO search_index (rowid, text)
         SELECT id, body ->> 'text' FROM searchable CROSS JOIN events USING (session_id, seq) WHERE id > ?",
    )
    .bind(numbered.last_insert_rowid() - seqs.len() as i64)
    .execute(connection)
    .await?;
    Ok(())
}

async fn record_skill_uses(
    connection: &mut SqliteConnection,
    session_id: &str,
    settled: &StoredEvent,
    receipt: &Receipt,
) -> Result<()> {
    let name_of = |used| match used {
        SkillUse::Inlined => "inlined",
        SkillUse::Read => "read",
        SkillUse::Unread if receipt.delegated => "unseen",
        SkillUse::Unread => "unread",
    };
    let with_path = receipt.skills.iter().filter(|skill| !skill.path.is_empty());
    let uses: Vec<[&str; 3]> = with_path.map(|skill| [&skill.path, &skill.digest, name_of(skill.used)]).collect();
    if uses.is_empty() {
        return Ok(());
    }
    let settled_seq = settled.seq.cast_signed();
    let start = sqlx::query_as::<_, (i64, i64, i64)>(
        "SELECT seq, at, body ->> 'messageSeq' FROM events
         WHERE session_id = ? AND seq < ? AND body ->> 'type' = 'turn_started' ORDER BY seq DESC LIMIT 1",
    );
    let start = start.bind(session_id).bind(settled_seq).fetch_optional(&mut *connection).await?;
    let Some((started_seq, started_at, message_seq)) = start else { return Ok(()) };
    // A link needs an event of the turn itself, since a retry shares its message.
    let own_event = sqlx::query_scalar::<_, i64>(
        "SELECT seq FROM events WHERE session_id = ? AND seq > ? AND seq < ? AND body ->> 'type' <> 'user_message'
         ORDER BY seq LIMIT 1",
    );
    let own_event = own_event.bind(session_id).bind(started_seq).bind(settled_seq);
    let link_seq = own_event.fetch_optional(&mut *connection).await?.unwrap_or(message_seq);
    sqlx::query(
        "INSERT INTO skill_uses
             (session_id, settled_seq, settled_at, started_at, message_seq, link_seq, path, digest, used)
         SELECT ?, ?, ?, ?, ?, ?, value ->> 0, value ->> 1, value ->> 2 FROM json_each(?)",
    )
    .bind(session_id)
    .bind(settled_seq)
    .bind(settled.at)
    .bind(started_at)
    .bind(message_seq)
    .bind(link_seq)
    .bind(serde_json::to_string(&uses)?)
    .execute(connection)
    .await?;
    Ok(())
}
