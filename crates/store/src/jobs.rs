//! Jobs and their runs.

use skilldock_protocol::limits::JOB_RUNS_KEPT;
use skilldock_protocol::{JobDraft, JobRun, RunState, SessionId};

use crate::{Result, Store};

/// A scheduled job's row.
#[derive(Debug, Clone, PartialEq)]
pub struct JobRecord {
    pub id: i64,
    pub draft: JobDraft,
    /// None while it is paused.
    pub next_run_at: Option<i64>,
    /// One of its runs has not ended.
    pub busy: bool,
}

/// The job, the start, whether by hand, the session, the ending, and whether the session waits if it still exists.
type RunRow = (i64, i64, bool, Option<String>, Option<String>, Option<bool>);

impl Store {
    /// Every job, the oldest first.
    pub async fn jobs(&self) -> Result<Vec<JobRecord>> {
        let query = sqlx::query_as(
            "SELECT id, draft, next_run_at, EXISTS (SELECT 1 FROM job_runs WHERE job_id = jobs.id AND ending IS NULL)
             FROM jobs ORDER BY id",
        );
        let rows: Vec<(i64, String, Option<i64>, bool)> = query.fetch_all(&self.readers).await?;
        rows.into_iter()
            .map(|(id, draft, next_run_at, busy)| {
                Ok(JobRecord { id, draft: serde_json::from_str(&draft)?, next_run_at, busy })
            })
            .collect()
    }

    /// Saves a job, or adds one if there is no id.
    pub async fn save_job(&self, id: Option<i64>, draft: &JobDraft, next_run_at: Option<i64>) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO jobs VALUES (?, ?, ?)
             ON CONFLICT DO UPDATE SET draft = excluded.draft, next_run_at = excluded.next_run_at",
        );
        query.bind(id).bind(serde_json::to_string(draft)?).bind(next_run_at).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn delete_job(&self, id: i64) -> Result<()> {
        sqlx::query("DELETE FROM jobs WHERE id = ?").bind(id).execute(&self.writer).await?;
        Ok(())
    }

    /// The last run of each job and all runs of one, each with its job's id, the newest first.
    pub async fn job_runs(&self, history_of: Option<i64>) -> Result<Vec<(i64, JobRun)>> {
        let query = sqlx::query_as(
            "SELECT job_runs.job_id, started_at, manual, session_id, ending, waiting
             FROM job_runs LEFT JOIN sessions ON sessions.id = session_id
             WHERE job_runs.job_id = ? OR job_runs.id IN (SELECT max(id) FROM job_runs GROUP BY job_id)
             ORDER BY job_runs.id DESC",
        );
        let rows: Vec<RunRow> = query.bind(history_of).fetch_all(&self.readers).await?;
        rows.into_iter()
            .map(|(job_id, started_at, manual, session_id, ending, waiting)| {
                let state = match ending {
                    Some(ending) => serde_json::from_str(&ending)?,
                    None if waiting == Some(true) => RunState::Waiting,
                    None => RunState::Running,
                };
                let session_deleted = session_id.is_some() && waiting.is_none();
                Ok((
                    job_id,
                    JobRun { started_at, manual, state, session_id: session_id.map(SessionId::from), session_deleted },
                ))
            })
            .collect()
    }

    /// Adds a run and gives its id. The job's next time moves in the same step, so a crash never repeats a run.
    pub async fn begin_run(&self, job_id: i64, at: i64, manual: bool, next_run_at: Option<i64>) -> Result<i64> {
        let mut transaction = self.writer.begin().await?;
        let insert = sqlx::query("INSERT INTO job_runs (job_id, started_at, manual) VALUES (?, ?, ?)");
        let run_id = insert.bind(job_id).bind(at).bind(manual).execute(&mut *transaction).await?.last_insert_rowid();
        let advance = sqlx::query("UPDATE jobs SET next_run_at = ? WHERE id = ?");
        advance.bind(next_run_at).bind(job_id).execute(&mut *transaction).await?;
        let trim = sqlx::query(
            "DELETE FROM job_runs WHERE job_id = ?1
             AND id NOT IN (SELECT id FROM job_runs WHERE job_id = ?1 ORDER BY id DESC LIMIT ?2)",
        );
        trim.bind(job_id).bind(JOB_RUNS_KEPT).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(run_id)
    }

    pub async fn set_run_session(&self, run_id: i64, session_id: &str) -> Result<()> {
        let query = sqlx::query("UPDATE job_runs SET session_id = ? WHERE id = ?");
        query.bind(session_id).bind(run_id).execute(&self.writer).await?;
        Ok(())
    }

    pub async fn end_run(&self, run_id: i64, ending: &RunState) -> Result<()> {
        let query = sqlx::query("UPDATE job_runs SET ending = ? WHERE id = ?");
        query.bind(serde_json::to_string(ending)?).bind(run_id).execute(&self.writer).await?;
        Ok(())
    }

    /// The runs that have not ended, each as its id and its session.
    pub async fn unfinished_runs(&self) -> Result<Vec<(i64, Option<String>)>> {
        let query = sqlx::query_as("SELECT id, session_id FROM job_runs WHERE ending IS NULL");
        Ok(query.fetch_all(&self.readers).await?)
    }
}
