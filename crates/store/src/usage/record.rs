//! Writing a turn's row of usage.

use skilldock_protocol::{Event, Receipt, UsageTotals};
use sqlx::SqliteConnection;

use crate::{Checkpoint, Result};

/// Counts the session's last turn that started by `seq`, as having ended at `at`.
pub(crate) async fn record_turn(
    connection: &mut SqliteConnection,
    session_id: &str,
    seq: u64,
    at: i64,
    receipt: &Receipt,
) -> Result<()> {
    let totals = UsageTotals::of(receipt);
    if totals.turns == 0 {
        return Ok(());
    }
    let model: Option<String> = sqlx::query_scalar(
        "SELECT body ->> 'model' FROM events WHERE session_id = ? AND seq <= ?
         AND body ->> 'type' IN ('turn_started', 'model_chosen') ORDER BY seq DESC LIMIT 1",
    )
    .bind(session_id)
    .bind(seq.cast_signed())
    .fetch_optional(&mut *connection)
    .await?;
    let tokens = |count: u64| i64::try_from(count).unwrap_or(i64::MAX);
    let inserted = sqlx::query(
        "INSERT INTO turn_usage
             (at, model, input_tokens, output_tokens, cached_input_tokens, cache_write_tokens, estimated, cost_usd)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(at)
    .bind(model.unwrap_or_default())
    .bind(tokens(totals.input_tokens))
    .bind(tokens(totals.output_tokens))
    .bind(tokens(totals.cached_input_tokens))
    .bind(tokens(totals.cache_write_tokens))
    .bind(totals.estimated_turns > 0)
    .bind(receipt.cost_usd)
    .execute(&mut *connection)
    .await?;
    let skill_ids: Vec<&str> = receipt.used_skill_ids().collect();
    if !skill_ids.is_empty() {
        sqlx::query("INSERT INTO turn_usage_skills SELECT DISTINCT ?, value FROM json_each(?)")
            .bind(inserted.last_insert_rowid())
            .bind(serde_json::to_string(&skill_ids)?)
            .execute(connection)
            .await?;
    }
    Ok(())
}

/// Counts what a session's running turn has used so far, before the session is deleted and the turn can never settle.
pub(crate) async fn record_running_turn(connection: &mut SqliteConnection, session_id: &str) -> Result<()> {
    let running: Option<(u64, i64, String)> = sqlx::query_as(
        "SELECT seq, at, checkpoint FROM sessions JOIN events ON session_id = id AND seq = last_seq
         WHERE id = ? AND checkpoint IS NOT NULL",
    )
    .bind(session_id)
    .fetch_optional(&mut *connection)
    .await?;
    // A damaged checkpoint must not keep its chat from being deleted.
    if let Some((seq, at, json)) = running
        && let Ok(Checkpoint { receipt, .. }) = serde_json::from_str(&json)
    {
        record_turn(connection, session_id, seq, at, &receipt).await?;
    }
    Ok(())
}

/// Counts the turns that were stored before usage had a table.
pub(crate) async fn record_stored_turns(connection: &mut SqliteConnection) -> Result<()> {
    // A fork's copy of a turn has the same time, place and figures, so each group is one turn.
    let turns: Vec<(String, u64, i64)> = sqlx::query_as(
        "SELECT min(session_id), seq, at FROM events WHERE body ->> 'type' = 'turn_settled'
         GROUP BY at, seq, body ->> '$.receipt.usage', body ->> '$.receipt.durationMs'",
    )
    .fetch_all(&mut *connection)
    .await?;
    // One at a time, since a receipt may name thousands of skills.
    for (session_id, seq, at) in turns {
        let body: String = sqlx::query_scalar("SELECT body FROM events WHERE session_id = ? AND seq = ?")
            .bind(&session_id)
            .bind(seq.cast_signed())
            .fetch_one(&mut *connection)
            .await?;
        // One damaged event must not keep the whole database from opening.
        if let Ok(Event::TurnSettled(outcome)) = serde_json::from_str(&body) {
            record_turn(connection, &session_id, seq, at, &outcome.receipt).await?;
        }
    }
    Ok(())
}
