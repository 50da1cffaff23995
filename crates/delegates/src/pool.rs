//! Keeps each session's program between its turns.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::join_all;
use parking_lot::Mutex;
use skilldock_agent::TurnEvent;
use skilldock_base::blocking;
use skilldock_protocol::{Outcome, Provider, TurnStatus};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::driver::{self, Driver};
use crate::report::TurnReporter;
use crate::{DelegatedTurn, Launch, Result, ThreadKeeper};

/// How long a program has to end its turn after Stop.
const STOP_TIMEOUT: Duration = Duration::from_secs(3);
const IDLE_LIMIT: Duration = Duration::from_secs(10 * 60);
/// Each takes hundreds of megabytes, and a thread resumes in a new one.
const MAX_IDLE_PROGRAMS: usize = 4;

type Idle = Mutex<HashMap<String, IdleProgram>>;

/// The idle programs of all sessions. A turn takes its program out while it runs.
#[derive(Default)]
pub struct Delegates {
    idle: Arc<Idle>,
}

struct IdleProgram {
    driver: Box<dyn Driver>,
    started_as: (Provider, Launch, PathBuf),
    since: Instant,
}

impl Delegates {
    /// Runs a turn to its end, of which failure and cancellation are ordinary kinds.
    pub async fn run(
        &self,
        provider: Provider,
        turn: DelegatedTurn,
        keeper: Arc<dyn ThreadKeeper>,
        events: mpsc::Sender<TurnEvent>,
        cancel: CancellationToken,
    ) -> Outcome {
        let mut report = TurnReporter::open(&turn, keeper, events.clone(), cancel.clone());
        let overdue = async {
            cancel.cancelled().await;
            tokio::time::sleep(STOP_TIMEOUT).await;
        };
        let ending = tokio::select! {
            biased;
            // The session has been deleted.
            () = events.closed() => Ok(TurnStatus::Interrupted),
            ending = self.drive(provider, &turn, &mut report, &cancel) => ending,
            () = overdue => Ok(TurnStatus::Interrupted),
        };
        report.close(if ending.is_err() && cancel.is_cancelled() { Ok(TurnStatus::Interrupted) } else { ending }).await
    }

    /// Ends a session's idle program.
    pub fn dismiss(&self, session_id: &str) {
        self.idle.lock().remove(session_id);
    }

    pub async fn shut_down(&self) {
        let mut all = std::mem::take(&mut *self.idle.lock());
        join_all(all.values_mut().map(|waiting| waiting.driver.peer().stop())).await;
    }

    async fn drive(
        &self,
        provider: Provider,
        turn: &DelegatedTurn,
        report: &mut TurnReporter,
        cancel: &CancellationToken,
    ) -> Result<TurnStatus> {
        let started_as = (provider, turn.launch.clone(), turn.working_dir.clone());
        let waiting = self.idle.lock().remove(&turn.session_id).filter(|waiting| waiting.started_as == started_as);
        let alive = waiting.and_then(|IdleProgram { mut driver, .. }| driver.peer().is_alive().then_some(driver));
        let mut driver = match alive {
            Some(driver) => driver,
            None => {
                report.progress(format!("Starting {}…", turn.launch.name)).await;
                match cancel.run_until_cancelled(driver::start(provider, &turn.launch, &turn.working_dir)).await {
                    Some(started) => started?,
                    None => return Ok(TurnStatus::Interrupted),
                }
            }
        };
        if let Some(notice) = turn.launch.login_notice.as_ref().filter(|_| turn.thread.is_none()) {
            report.notice(notice).await;
        }
        // The program need not ask before it changes a file, so the checkpoint cannot wait for a call.
        let checkpoint = turn.checkpoint.clone();
        cancel.run_until_cancelled(blocking(move || checkpoint.before_command())).await.transpose()?;
        driver.peer().set_busy(false);
        let status = driver.run(turn, report, cancel).await?;
        self.put_idle(turn.session_id.clone(), IdleProgram { driver, started_as, since: Instant::now() });
        Ok(status)
    }

    fn put_idle(&self, session_id: String, waiting: IdleProgram) {
        let mut idle = self.idle.lock();
        idle.insert(session_id, waiting);
        if idle.len() > MAX_IDLE_PROGRAMS {
            let oldest = idle.values().map(|waiting| waiting.since).min();
            idle.retain(|_, waiting| Some(waiting.since) != oldest);
        }
        let idle = Arc::downgrade(&self.idle);
        tokio::spawn(async move {
            tokio::time::sleep(IDLE_LIMIT).await;
            if let Some(idle) = idle.upgrade() {
                idle.lock().retain(|_, waiting| waiting.since.elapsed() < IDLE_LIMIT);
            }
        });
    }
}
