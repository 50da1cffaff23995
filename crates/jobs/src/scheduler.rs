//! The task that starts runs when they are due.

use std::sync::Arc;
use std::time::Duration;

use skilldock_protocol::{ApiError, ErrorCode};
use skilldock_sessions::Sessions;
use skilldock_store::JobRecord;
use tokio::runtime::Handle;
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard, Notify};
use tokio::task::JoinSet;

use crate::plan::LONGEST_SLEEP;
use crate::{Result, now_ms, plan, run};

/// The scheduler and the runs. Whoever holds them is the only one to change a job or to begin a run.
pub(crate) type Tasks<'a> = MappedMutexGuard<'a, JoinSet<()>>;

/// The scheduled jobs of one server.
#[derive(Clone)]
pub struct Jobs {
    pub(crate) sessions: Sessions,
    pub(crate) changed: Arc<Notify>,
    /// Runs live here, whichever runtime asks for them.
    pub(crate) runtime: Handle,
    /// None once stopped.
    tasks: Arc<Mutex<Option<JoinSet<()>>>>,
}

impl Jobs {
    /// Makes the scheduler, which runs nothing by itself until it is started.
    pub fn new(sessions: Sessions) -> Self {
        let tasks = Arc::new(Mutex::new(Some(JoinSet::new())));
        Self { sessions, changed: Arc::default(), runtime: Handle::current(), tasks }
    }

    /// Settles the runs that were under way when the server last stopped, and starts what is due from now on.
    pub async fn start(&self) -> Result<()> {
        run::settle_cut_off(&self.sessions).await?;
        self.tasks().await?.spawn(self.clone().run_scheduler());
        Ok(())
    }

    /// Stops the scheduler, before the sessions shut down. The next start records what became of the runs under way.
    pub async fn stop(&self) {
        let tasks = self.tasks.lock().await.take();
        if let Some(mut tasks) = tasks {
            tasks.shutdown().await;
        }
    }

    pub(crate) async fn tasks(&self) -> Result<Tasks<'_>> {
        MutexGuard::try_map(self.tasks.lock().await, Option::as_mut)
            .map_err(|_| ApiError::new(ErrorCode::Conflict, "Skilldock is stopping."))
    }

    pub(crate) async fn records(&self) -> Result<Vec<JobRecord>> {
        Ok(self.sessions.store().jobs().await?)
    }

    pub(crate) async fn begin(
        &self,
        tasks: &mut Tasks<'_>,
        job: &JobRecord,
        manual: bool,
        next_run_at: Option<i64>,
    ) -> Result<()> {
        let run_id = self.sessions.store().begin_run(job.id, now_ms(), manual, next_run_at).await?;
        let (jobs, job_id, draft) = (self.clone(), job.id, job.draft.clone());
        while tasks.try_join_next().is_some() {}
        tasks.spawn(async move {
            run::run(&jobs.sessions, job_id, run_id, draft).await;
            jobs.changed.notify_one();
        });
        Ok(())
    }

    async fn run_scheduler(self) {
        loop {
            let sleep = self.begin_due().await.unwrap_or_else(|error| {
                tracing::warn!("jobs could not be started: {error}");
                LONGEST_SLEEP
            });
            _ = tokio::time::timeout(sleep, self.changed.notified()).await;
        }
    }

    /// Gives how long nothing more is due.
    async fn begin_due(&self) -> Result<Duration> {
        let mut tasks = self.tasks().await?;
        let records = self.records().await?;
        let plan = plan(&records, now_ms());
        for (job, next_run_at) in plan.due {
            self.begin(&mut tasks, job, false, next_run_at).await?;
        }
        Ok(plan.sleep)
    }
}
