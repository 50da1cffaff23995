//! One server's life, in a task of its own, so that a stopped turn leaves nothing half started.

use std::sync::Arc;
use std::time::Duration;

use skilldock_base::process::Process;
use skilldock_config::McpServerConfig;
use tokio::sync::{oneshot, watch};
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout, timeout_at};

use super::connection::{Connection, Service};
use super::failure::{Secrets, cause_in};
use super::launch::Launch;

/// Long enough for a command that first downloads its server.
const START_LIMIT: Duration = Duration::from_secs(120);
/// How long after a start turns wait for it. Later ones go on without the server until it is ready.
const FIRST_WAIT: Duration = Duration::from_secs(20);
const WAIT_AFTER_FAILURE: Duration = Duration::from_secs(2);
const FAILURE_MEMORY: Duration = Duration::from_secs(15);
const CLOSE_LIMIT: Duration = Duration::from_secs(1);

pub(super) struct Server {
    pub config: McpServerConfig,
    state: watch::Receiver<State>,
    wait_until: Instant,
    /// Dropping it ends the task.
    keep_running: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

#[derive(Clone)]
pub(super) enum State {
    Starting,
    Ready(Arc<Connection>),
    Failed { reason: String, at: Instant },
}

impl Server {
    pub fn start(config: McpServerConfig, launch: Result<Launch, String>) -> Self {
        let (state, states) = watch::channel(State::Starting);
        let (keep_running, stop) = oneshot::channel();
        let task = tokio::spawn(run(launch, config.clone(), state, stop));
        Self { config, state: states, wait_until: Instant::now() + FIRST_WAIT, keep_running, task }
    }

    /// Itself or, if it has died or failed long enough ago, a new start.
    pub fn revived(self, launch: impl FnOnce() -> Result<Launch, String>) -> Self {
        match self.state() {
            State::Ready(connection) if connection.is_lost() => Self::start(self.config, launch()),
            State::Failed { at, .. } if at.elapsed() >= FAILURE_MEMORY => {
                Self { wait_until: Instant::now() + WAIT_AFTER_FAILURE, ..Self::start(self.config, launch()) }
            }
            _ => self,
        }
    }

    pub fn state(&self) -> State {
        self.state.borrow().clone()
    }

    /// The way to call the server, or why there is none.
    pub fn connection(&self) -> impl Future<Output = Result<Arc<Connection>, String>> + use<> {
        let (mut state, wait_until) = (self.state.clone(), self.wait_until);
        async move {
            let _ = timeout_at(wait_until, state.wait_for(|state| !matches!(state, State::Starting))).await;
            match state.borrow().clone() {
                State::Ready(connection) => Ok(connection),
                State::Failed { reason, .. } => Err(reason),
                State::Starting => Err("it is still starting".to_owned()),
            }
        }
    }

    pub async fn stop(self) {
        drop(self.keep_running);
        let _ = self.task.await;
    }
}

async fn run(
    launch: Result<Launch, String>,
    config: McpServerConfig,
    state: watch::Sender<State>,
    mut stop: oneshot::Receiver<()>,
) {
    let (secrets, mut process) = (Secrets::of(&config), None::<Process>);
    let opening = timeout(START_LIMIT, async { Connection::open(&launch?, config, &secrets, &mut process).await });
    let too_slow = |_| Err(format!("it did not answer within {} seconds", START_LIMIT.as_secs()));
    let opened = tokio::select! {
        opened = opening => opened.unwrap_or_else(too_slow),
        _ = &mut stop => Err("it was stopped while it started".to_owned()),
    };
    match opened {
        Ok((connection, service)) => {
            state.send_replace(State::Ready(Arc::new(connection)));
            serve(service, stop).await;
            if let Some(mut process) = process {
                process.end().await;
            }
        }
        Err(reason) => {
            let mut reason = secrets.brief(&reason);
            let last_words = match process {
                Some(mut process) => secrets.brief(cause_in(&secrets.hide(&process.end().await.1))),
                None => String::new(),
            };
            if !last_words.is_empty() {
                reason = format!("{reason}. It wrote: {last_words}");
            }
            tracing::debug!("an MCP server did not start: {reason}");
            state.send_replace(State::Failed { reason, at: Instant::now() });
        }
    }
}

/// Returns when the other side has gone, or has been told that we are going.
async fn serve(service: Service, stop: oneshot::Receiver<()>) {
    let closing = service.cancellation_token();
    let mut closed = std::pin::pin!(service.waiting());
    tokio::select! {
        _ = &mut closed => {}
        _ = stop => {
            closing.cancel();
            let _ = timeout(CLOSE_LIMIT, closed).await;
        }
    }
}
