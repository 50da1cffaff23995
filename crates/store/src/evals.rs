//! Evals, and their finished runs.

use skilldock_protocol::{EvalPlan, EvalRun, EvalSummary, SessionId, SkillRef, all_into};

use crate::{Result, Store};

/// An eval as it is stored.
pub struct EvalRecord {
    pub reference: SkillRef,
    pub plan: EvalPlan,
    pub summary: EvalSummary,
    pub runs: Vec<EvalRun>,
}

impl Store {
    /// Gives the new eval's id.
    pub async fn create_eval(&self, skill: &str, record: &EvalRecord) -> Result<i64> {
        let query = sqlx::query("INSERT INTO evals VALUES (NULL, ?, ?, ?, ?)").bind(skill);
        let query = query.bind(serde_json::to_string(&record.reference)?).bind(serde_json::to_string(&record.plan)?);
        Ok(query.bind(serde_json::to_string(&record.summary)?).execute(&self.writer).await?.last_insert_rowid())
    }

    pub async fn eval(&self, id: i64) -> Result<Option<EvalRecord>> {
        let query = sqlx::query_as("SELECT reference, plan, summary FROM evals WHERE id = ?").bind(id);
        let row: Option<(String, String, String)> = query.fetch_optional(&self.readers).await?;
        let Some((reference, plan, summary)) = row else { return Ok(None) };
        let query = sqlx::query_scalar("SELECT body FROM eval_runs WHERE eval_id = ? ORDER BY number").bind(id);
        let runs: Vec<String> = query.fetch_all(&self.readers).await?;
        Ok(Some(EvalRecord {
            reference: serde_json::from_str(&reference)?,
            plan: serde_json::from_str(&plan)?,
            summary: EvalSummary { id, ..serde_json::from_str(&summary)? },
            runs: runs.iter().map(|run| serde_json::from_str(run)).collect::<serde_json::Result<_>>()?,
        }))
    }

    /// A skill's evals, the newest first.
    pub async fn evals_of(&self, skill: &str) -> Result<Vec<EvalSummary>> {
        let query = sqlx::query_as("SELECT id, summary FROM evals WHERE skill = ? ORDER BY id DESC").bind(skill);
        let rows: Vec<(i64, String)> = query.fetch_all(&self.readers).await?;
        rows.into_iter().map(|(id, summary)| Ok(EvalSummary { id, ..serde_json::from_str(&summary)? })).collect()
    }

    pub async fn save_eval_summary(&self, summary: &EvalSummary) -> Result<()> {
        let query = sqlx::query("UPDATE evals SET summary = ? WHERE id = ?").bind(serde_json::to_string(summary)?);
        query.bind(summary.id).execute(&self.writer).await?;
        Ok(())
    }

    /// Stores one run of an eval. It takes the place of an earlier run with its number.
    pub async fn save_eval_run(&self, eval_id: i64, run: &EvalRun) -> Result<()> {
        let query = sqlx::query("INSERT OR REPLACE INTO eval_runs VALUES (?, ?, ?, ?)").bind(eval_id);
        let query = query.bind(run.number as i64).bind(run.session_id.as_str()).bind(serde_json::to_string(run)?);
        query.execute(&self.writer).await?;
        Ok(())
    }

    pub async fn delete_eval(&self, id: i64) -> Result<()> {
        sqlx::query("DELETE FROM evals WHERE id = ?").bind(id).execute(&self.writer).await?;
        Ok(())
    }

    /// The sessions of runs that a crash cut off.
    pub async fn stray_trials(&self) -> Result<Vec<SessionId>> {
        let query = "SELECT id FROM sessions WHERE kind = 'trial' AND id NOT IN (SELECT session_id FROM eval_runs)";
        Ok(all_into::<String, _>(sqlx::query_scalar(query).fetch_all(&self.readers).await?))
    }
}
