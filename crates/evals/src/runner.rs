//! The evals that run, each in a task of its own, and what can be done to a stored one.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use skilldock_protocol::{ApiError, ErrorCode, Eval, EvalPlan, EvalRun, EvalSummary, LiveMessage, SkillRef};
use skilldock_sessions::{Resources, Result, Sessions, Trial, now_ms};
use skilldock_store::EvalRecord;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::plan::{TestedSkill, check_cost_limit, runs_of};
use crate::report::{self, cost_of};
use crate::run::Bench;

/// Over all evals.
const RUNS_AT_ONCE: usize = 4;

/// Starts, stops and follows evals. A clone shares the evals that run.
#[derive(Clone)]
pub struct Runner {
    resources: Resources,
    sessions: Sessions,
    runtime: Handle,
    room: Arc<Semaphore>,
    /// Of those that have run since Skilldock started.
    tasks: Arc<Mutex<HashMap<i64, Task>>>,
}

#[derive(Clone, Default)]
struct Task {
    stop: CancellationToken,
    ended: CancellationToken,
    halt: Option<String>,
}

impl Runner {
    pub fn new(resources: Resources, sessions: Sessions) -> Self {
        Self {
            resources,
            sessions,
            runtime: Handle::current(),
            room: Arc::new(Semaphore::new(RUNS_AT_ONCE)),
            tasks: Arc::default(),
        }
    }

    /// Stores an eval with no runs, under the skill's lasting key.
    pub async fn create(&self, key: &str, reference: SkillRef, plan: EvalPlan) -> Result<i64> {
        let first = &plan.request.models[0];
        let (model, digest) = (first.label().to_owned(), plan.digest.clone());
        let summary =
            EvalSummary { at: now_ms(), digest, model, is_triggers: plan.request.triggers, ..EvalSummary::default() };
        Ok(self.resources.store.create_eval(key, &EvalRecord { reference, plan, summary, runs: Vec::new() }).await?)
    }

    pub async fn record(&self, id: i64) -> Result<EvalRecord> {
        let record = self.resources.store.eval(id).await?;
        record.ok_or_else(|| ApiError::new(ErrorCode::NotFound, "This eval has been deleted."))
    }

    pub async fn load(&self, id: i64) -> Result<Eval> {
        // Before the runs are read, so that an eval which has ended never lacks its last ones.
        let task = self.tasks.lock().get(&id).cloned();
        let (is_running, halt) = task.map_or((false, None), |task| (!task.ended.is_cancelled(), task.halt));
        let EvalRecord { plan, runs, .. } = self.record(id).await?;
        let (results, triggers) = (report::results(&plan, &runs), report::triggers(&plan, &runs));
        Ok(Eval {
            id,
            cost_usd: runs.iter().fold(0.0, |sum, run| sum + cost_of(run)),
            is_running,
            halt,
            results,
            triggers,
            plan,
            runs,
        })
    }

    /// Starts the runs that are missing or ended in an error, and spends up to `max_cost` on them.
    pub async fn go_on(
        &self,
        id: i64,
        tested: TestedSkill,
        earlier_text: Option<String>,
        max_cost: Option<f64>,
    ) -> Result<()> {
        let EvalRecord { plan, runs, .. } = self.record(id).await?;
        if tested.digest != plan.digest {
            return Err(ApiError::new(
                ErrorCode::Conflict,
                "The skill has changed since this eval began. Start a new one.",
            ));
        }
        check_cost_limit(&plan, max_cost)?;
        let task = Task::default();
        match self.tasks.lock() {
            tasks if tasks.get(&id).is_some_and(|it| !it.ended.is_cancelled()) => return Ok(()),
            mut tasks => _ = tasks.insert(id, task.clone()),
        }
        let (resources, sessions, runner) = (self.resources.clone(), self.sessions.clone(), self.clone());
        self.runtime.spawn(async move {
            let _ends = task.ended.drop_guard();
            let bench = Arc::new(Bench { resources, sessions, tested, plan, earlier_text });
            let ended = runner.make_runs(id, &bench, runs, max_cost, &task.stop).await;
            let halt = ended.and(runner.sum_up(id).await).err().map(|error| error.message);
            runner.tasks.lock().entry(id).or_default().halt = halt;
        });
        Ok(())
    }

    async fn make_runs(
        &self,
        id: i64,
        bench: &Arc<Bench>,
        stored: Vec<EvalRun>,
        max_cost: Option<f64>,
        stop: &CancellationToken,
    ) -> Result<()> {
        let mut stored: HashMap<usize, EvalRun> = stored.into_iter().map(|run| (run.number, run)).collect();
        let waiting: Vec<_> =
            runs_of(&bench.plan).filter(|run| stored.get(&run.number).is_none_or(EvalRun::has_error)).collect();
        let (mut waiting, mut running) = (waiting.into_iter(), JoinSet::new());
        let (mut spent, mut dearest) = (0.0, None::<f64>);
        loop {
            // Each run may cost as much as the dearest so far. The first goes alone, to show what that is.
            let can_pay = |under_way: usize| match (max_cost, dearest) {
                (None, _) => true,
                (Some(_), None) => under_way == 0,
                (Some(limit), Some(dearest)) => spent + dearest * (under_way + 1) as f64 <= limit,
            };
            while running.len() < RUNS_AT_ONCE
                && can_pay(running.len())
                && let Some(run) = waiting.next()
            {
                let (room, bench) = (self.room.clone(), bench.clone());
                running.spawn(async move {
                    let _place = room.acquire().await;
                    bench.make(run).await
                });
            }
            let Some(next) = stop.run_until_cancelled(running.join_next()).await else {
                running.shutdown().await;
                return Ok(());
            };
            let Some(next) = next else { break };
            let (mut run, trial) = next.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))?;
            let cost = cost_of(&run);
            (spent, dearest) = (spent + cost, Some(dearest.map_or(cost, |it| it.max(cost))));
            let replaced = stored.remove(&run.number);
            run.other_cost_usd += replaced.as_ref().map_or(0.0, cost_of);
            self.resources.store.save_eval_run(id, &run).await?;
            trial.into_iter().for_each(Trial::keep);
            self.delete_sessions(replaced.as_slice()).await;
        }
        match waiting.len() {
            0 => Ok(()),
            _ => Err(ApiError::new(ErrorCode::Conflict, "It stopped because the next run might pass the cost limit.")),
        }
    }

    /// Writes down the verdict for the history and the library's list. Stopping early at a lucky moment must not earn one.
    async fn sum_up(&self, id: i64) -> Result<()> {
        let EvalRecord { plan, runs, summary, .. } = self.record(id).await?;
        let first = report::results(&plan, &runs)
            .into_iter()
            .next()
            .filter(|it| runs.len() == plan.total_runs && !it.cases.is_empty());
        let (verdict, difference) = first.map_or((None, 0.0), |result| (Some(result.verdict), result.difference));
        self.resources.store.save_eval_summary(&EvalSummary { verdict, difference, ..summary }).await?;
        self.resources.announcer.send(LiveMessage::LibraryChanged);
        Ok(())
    }

    /// Waits until it has ended. Its finished runs are kept.
    pub async fn stop(&self, id: i64) {
        let task = self.tasks.lock().get(&id).cloned();
        if let Some(task) = task {
            task.stop.cancel();
            task.ended.cancelled().await;
        }
    }

    pub async fn stop_all(&self) {
        let ids: Vec<i64> = self.tasks.lock().keys().copied().collect();
        futures::future::join_all(ids.into_iter().map(|id| self.stop(id))).await;
    }

    pub async fn delete(&self, id: i64) -> Result<()> {
        self.stop(id).await;
        let runs = self.record(id).await?.runs;
        self.resources.store.delete_eval(id).await?;
        self.resources.announcer.send(LiveMessage::LibraryChanged);
        self.delete_sessions(&runs).await;
        Ok(())
    }

    /// What fails here is swept up at the next start.
    async fn delete_sessions(&self, runs: &[EvalRun]) {
        for run in runs.iter().filter(|run| !run.session_id.is_empty()) {
            _ = self.sessions.open(&run.session_id).delete().await;
        }
    }

    pub async fn overrule(&self, id: i64, number: usize, assertion: usize, passed: Option<bool>) -> Result<()> {
        let missing = || ApiError::new(ErrorCode::NotFound, "This eval has no such grade.");
        let mut run = self.record(id).await?.runs.into_iter().find(|run| run.number == number).ok_or_else(missing)?;
        run.grades.get_mut(assertion).ok_or_else(missing)?.overruled = passed;
        self.resources.store.save_eval_run(id, &run).await?;
        self.sum_up(id).await
    }
}
