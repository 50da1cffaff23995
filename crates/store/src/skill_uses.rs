//! A skill's record: what the receipts of all chats say of its file.

use skilldock_protocol::{RECORD_PAGE_TURNS, RecordedTurn, RecordedUse, SkillRecord};
use sqlx::Row;

use crate::{Result, Store};

/// One row a turn. With `min`, SQLite takes the other columns from that row, which is the oldest chat's.
macro_rules! with_turns {
    ($query:literal) => {
        concat!(
            "WITH turns AS (
                 SELECT min(skill_uses.id), session_id, settled_at, message_seq, link_seq, digest, used
                 FROM skill_uses WHERE path IN (SELECT value FROM json_each(?))
                 GROUP BY settled_at, started_at, settled_seq
             ) ",
            $query
        )
    };
}

impl Store {
    /// The files of the skills that the latest turns read or inlined, the newest first.
    pub async fn recent_skill_paths(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT path FROM (SELECT id, path, used FROM skill_uses ORDER BY id DESC LIMIT 5000)
             WHERE used IN ('read', 'inlined') GROUP BY path ORDER BY max(id) DESC LIMIT 30",
        );
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// `paths` all lead to one skill file, whose digest is now `digest`. Pages count from 0, the newest first.
    pub async fn skill_record(&self, paths: &[String], digest: &str, page: u32) -> Result<SkillRecord> {
        let paths = serde_json::to_string(paths)?;
        let (offered, read, inlined, unseen) = sqlx::query_as(with_turns!(
            "SELECT count(*), count(*) FILTER (WHERE used = 'read'), count(*) FILTER (WHERE used = 'inlined'),
                 count(*) FILTER (WHERE used = 'unseen') FROM turns"
        ))
        .bind(&paths)
        .fetch_one(&self.readers)
        .await?;
        let rows = sqlx::query(with_turns!(
            "SELECT turn.session_id, coalesce(attributes ->> 'title', ''), link_seq, settled_at, used, digest,
                 coalesce(substr(body ->> 'text', 1, 160), '')
             FROM (SELECT * FROM turns ORDER BY settled_at DESC, link_seq DESC, session_id LIMIT ? OFFSET ?) AS turn
             JOIN sessions ON sessions.id = turn.session_id
             LEFT JOIN events ON events.session_id = turn.session_id AND seq = message_seq
             ORDER BY settled_at DESC, link_seq DESC, turn.session_id"
        ))
        .bind(&paths)
        .bind(RECORD_PAGE_TURNS)
        .bind(page.saturating_mul(RECORD_PAGE_TURNS))
        .fetch_all(&self.readers)
        .await?;
        let turns = rows.iter().map(|row| {
            Ok(RecordedTurn {
                session_id: row.try_get::<String, _>(0)?.into(),
                title: row.try_get(1)?,
                seq: row.try_get(2)?,
                at: row.try_get(3)?,
                used: match row.try_get(4)? {
                    "inlined" => RecordedUse::Inlined,
                    "read" => RecordedUse::Read,
                    "unread" => RecordedUse::Unread,
                    _ => RecordedUse::Unseen,
                },
                is_older_version: row.try_get::<&str, _>(5)? != digest,
                message: row.try_get(6)?,
            })
        });
        Ok(SkillRecord { offered, read, inlined, unseen, turns: turns.collect::<Result<_>>()? })
    }
}
