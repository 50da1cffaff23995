//! The list of chats, a page at a time.

use skilldock_protocol::{SessionFilter, SessionId, SessionPage, SessionSummary, all_into};
use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row, Sqlite};

use crate::search::in_any_case;
use crate::sessions::attributes_in;
use crate::{Result, Store};

const COLUMNS: &str =
    "SELECT id, attributes, created_at, updated_at, checkpoint IS NOT NULL, waiting, unread FROM sessions";

impl Store {
    /// The chats, the most recently active first.
    pub async fn list_sessions(&self) -> Result<Vec<SessionSummary>> {
        Ok(self.session_page(&SessionFilter::default()).await?.sessions)
    }

    pub async fn session_page(&self, filter: &SessionFilter) -> Result<SessionPage> {
        let mut sessions = self.listed(filter, if filter.for_sidebar { " AND job_id IS NULL" } else { "" }).await?;
        if filter.for_sidebar {
            let latest = " AND rowid IN (SELECT rowid FROM (
                SELECT rowid, max(updated_at) FROM sessions WHERE kind = 'chat' AND job_id IS NOT NULL GROUP BY job_id))";
            sessions.extend(self.listed(filter, latest).await?);
            sessions.sort_by(|a, b| (b.updated_at, &b.session_id).cmp(&(a.updated_at, &a.session_id)));
        }
        let limit = filter.limit.map_or(usize::MAX, |limit| limit as usize);
        let has_more = sessions.len() > limit;
        sessions.truncate(limit);
        let next = sessions.last().filter(|_| has_more).map(SessionSummary::cursor);
        if filter.for_sidebar && filter.before.is_none() {
            let mut pinned = self.listed(filter, " AND rowid IN (SELECT rowid FROM sessions WHERE pinned)").await?;
            pinned.retain(|chat| sessions.iter().all(|listed| listed.session_id != chat.session_id));
            sessions.extend(pinned);
            sessions.sort_by_key(|chat| std::cmp::Reverse(chat.updated_at));
        }
        Ok(SessionPage { next, sessions })
    }

    /// One more than the limit, to tell whether there are more.
    async fn listed(&self, filter: &SessionFilter, condition: &'static str) -> Result<Vec<SessionSummary>> {
        let mut sql = QueryBuilder::<Sqlite>::new(COLUMNS);
        // The plus keeps SQLite from reading every chat in order to find a few by their rows.
        sql.push(if condition.contains("rowid") { " WHERE +kind = 'chat'" } else { " WHERE kind = 'chat'" })
            .push(condition);
        if let Some((time, id)) = filter.position() {
            sql.push(" AND (updated_at, id) < (").push_bind(time).push(", ").push_bind(id).push(")");
        }
        for word in filter.title.split_whitespace() {
            sql.push(" AND iif(json_valid(attributes), attributes ->> 'title', '') GLOB ").push_bind(in_any_case(word));
        }
        sql.push(" ORDER BY updated_at DESC, id DESC LIMIT ")
            .push_bind(filter.limit.map_or(-1, |limit| i64::from(limit) + 1));
        let pool = if filter.title.is_empty() { &self.readers } else { &self.searcher };
        sql.build().fetch_all(pool).await?.iter().map(summary).collect()
    }

    /// The folders of the latest chats, blank ones too, the newest first.
    pub async fn recent_folders(&self) -> Result<Vec<String>> {
        let query = sqlx::query_scalar(
            "SELECT coalesce(attributes ->> 'workingDir', '') AS folder FROM (
                 SELECT * FROM (SELECT attributes, updated_at FROM sessions WHERE kind = 'blank' ORDER BY updated_at DESC LIMIT 100)
                 UNION ALL SELECT * FROM (
                     SELECT attributes, updated_at FROM sessions WHERE kind = 'chat' AND job_id IS NULL ORDER BY updated_at DESC LIMIT 1000)
             ) WHERE json_valid(attributes) GROUP BY folder ORDER BY max(updated_at) DESC",
        );
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// A job's chats past its newest `kept`, but for those that run, are pinned or in which the person went on.
    pub async fn spare_job_chats(&self, job_id: i64, kept: u32) -> Result<Vec<SessionId>> {
        let query = sqlx::query_scalar(
            "SELECT id FROM (SELECT id, checkpoint FROM sessions WHERE kind = 'chat' AND job_id = ? AND NOT pinned ORDER BY updated_at DESC LIMIT -1 OFFSET ?)
             WHERE checkpoint IS NULL AND 1 >= (
                 SELECT count(*) FROM events WHERE session_id = id AND iif(json_valid(body), body ->> 'type' = 'user_message', 1))",
        );
        Ok(all_into::<String, _>(query.bind(job_id).bind(kept).fetch_all(&self.searcher).await?))
    }
}

fn summary(row: &SqliteRow) -> Result<SessionSummary> {
    let attributes = attributes_in(row);
    Ok(SessionSummary {
        session_id: row.try_get::<String, _>(0)?.into(),
        title: attributes.title,
        agent_id: attributes.agent_id,
        working_dir: attributes.working_dir,
        pinned: attributes.pinned,
        created_at: row.try_get(2)?,
        updated_at: row.try_get(3)?,
        running: row.try_get(4)?,
        waiting: row.try_get(5)?,
        unread: row.try_get(6)?,
        job_id: attributes.job_id,
    })
}
