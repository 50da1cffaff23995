//! What the person sees of jobs and does to them.

use std::collections::{HashMap, HashSet};

use skilldock_protocol::limits::{MAX_JOB_PROMPT_BYTES, MAX_JOBS, MAX_TITLE_CHARS};
use skilldock_protocol::{ApiError, ErrorCode, Job, JobAction, JobDraft, JobRun};
use skilldock_store::JobRecord;

use crate::run::attributes_of;
use crate::{Jobs, Result, Timetable, now_ms};

impl Jobs {
    /// Every job with its last run, and one with its whole history.
    pub async fn list(&self, history_of: Option<i64>) -> Result<Vec<Job>> {
        let mut runs: HashMap<i64, Vec<JobRun>> = HashMap::new();
        for (job_id, run) in self.sessions.store().job_runs(history_of).await? {
            runs.entry(job_id).or_default().push(run);
        }
        let now = now_ms();
        let describe = |JobRecord { id, draft, next_run_at, busy }| Job {
            id,
            schedule_words: Timetable::new(&draft.schedule).map_or_else(|error| error.message, |times| times.words()),
            draft,
            next_run_at,
            overdue: busy && next_run_at.is_some_and(|time| time <= now),
            runs: runs.remove(&id).unwrap_or_default(),
        };
        Ok(self.records().await?.into_iter().map(describe).collect())
    }

    pub async fn act(&self, mut action: JobAction) -> Result<()> {
        // Looking for skills may be slow, so it comes before the scheduler is held up.
        if let JobAction::Create(draft) | JobAction::Edit(_, draft, _) = &mut action {
            self.check(draft).await?;
        }
        // In a task, so that a request that is dropped halfway leaves no run on record that never starts.
        let jobs = self.clone();
        let done = self.runtime.spawn(async move { jobs.apply(action).await.inspect(|()| jobs.changed.notify_one()) });
        done.await.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))?
    }

    async fn apply(&self, action: JobAction) -> Result<()> {
        let mut tasks = self.tasks().await?;
        let (store, records) = (self.sessions.store(), self.records().await?);
        let find = |id: i64| {
            let found = records.iter().find(|job| job.id == id);
            found.ok_or_else(|| ApiError::new(ErrorCode::NotFound, "This job has been deleted."))
        };
        let first_run = |draft: &JobDraft| Timetable::new(&draft.schedule)?.first(now_ms());
        let stored = match action {
            JobAction::Create(_) if records.len() >= MAX_JOBS => {
                return Err(ApiError::invalid(format!("There are {MAX_JOBS} jobs already. Delete one first.")));
            }
            JobAction::Create(draft) => store.save_job(None, &draft, Some(first_run(&draft)?)).await,
            JobAction::Edit(id, _, Some(seen)) if find(id)?.draft != *seen => {
                return Err(ApiError::new(
                    ErrorCode::Conflict,
                    "It was changed elsewhere since this form was opened. Copy what you need, and open it again.",
                ));
            }
            JobAction::Edit(id, draft, _) => {
                let (job, first) = (find(id)?, first_run(&draft)?);
                let next = job.next_run_at.map(|kept| if job.draft.schedule == draft.schedule { kept } else { first });
                store.save_job(Some(id), &draft, next).await
            }
            JobAction::Pause(id) => store.save_job(Some(id), &find(id)?.draft, None).await,
            JobAction::Resume(id) => {
                let job = find(id)?;
                store.save_job(Some(id), &job.draft, job.next_run_at.or(Some(first_run(&job.draft)?))).await
            }
            JobAction::RunNow(id) => {
                let job = find(id)?;
                if job.busy {
                    return Err(ApiError::new(ErrorCode::Conflict, "This job's last run has not ended yet."));
                }
                return self.begin(&mut tasks, job, true, job.next_run_at).await;
            }
            JobAction::Delete(id) => store.delete_job(id).await,
        };
        Ok(stored?)
    }

    /// Tidies the draft, or says why it cannot run.
    async fn check(&self, draft: &mut JobDraft) -> Result<()> {
        draft.name = draft.name.split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=MAX_TITLE_CHARS).contains(&draft.name.chars().count()) {
            return Err(ApiError::invalid(format!("A job's name has 1 to {MAX_TITLE_CHARS} characters.")));
        }
        if draft.prompt.trim().is_empty() {
            return Err(ApiError::invalid("A job needs a prompt."));
        }
        if draft.prompt.len() > MAX_JOB_PROMPT_BYTES {
            let message = format!("The prompt has {} bytes; the limit is {MAX_JOB_PROMPT_BYTES}.", draft.prompt.len());
            return Err(ApiError::new(ErrorCode::TooLarge, message));
        }
        if draft.working_dir.trim().is_empty() {
            return Err(ApiError::invalid("A job needs a project folder."));
        }
        let mut seen = HashSet::new();
        draft.selection.skill_ids.retain(|id| seen.insert(id.clone()));
        draft.working_dir = self.sessions.check_attributes(attributes_of(draft)).await?.working_dir.into();
        Ok(())
    }
}
