//! Following a command that runs in the background.

use std::time::Duration;

use skilldock_agent::ToolOutput;
use skilldock_base::blocking;
use tokio::net::unix::pipe::Receiver;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::output::Output;
use super::process::Running;
use super::{BATCH_INTERVAL, failure_of, read_rest, read_some, secrets, set_aside_note};
use crate::background::State;
use crate::{Background, Permissions};

/// Long enough for a server to say where it listens, or that its port is taken.
const FIRST_OUTPUT_WAIT: Duration = Duration::from_millis(1500);

/// Hands a command that has started to `background`, and tells how it began.
pub(super) async fn detach(
    background: &Background,
    command: String,
    (running, pipe): (Running, Receiver),
    permissions: Permissions,
) -> Result<ToolOutput, String> {
    let ((sender, mut state), stop) = (watch::channel(State::default()), CancellationToken::new());
    let id = background.add(command, running.loopback(), state.clone(), stop.clone());
    tokio::spawn(follow(running, pipe, permissions, sender, stop));
    let has_ended = timeout(FIRST_OUTPUT_WAIT, state.wait_for(|state| state.ending.is_some())).await.is_ok();
    let text = format!("{}\n[Its id for the background tool is {id}.]", background.log(id, false).await?);
    let ok = !has_ended || state.borrow().ending.as_deref() == Some(SUCCEEDED);
    Ok(ToolOutput { ok, text, ..ToolOutput::default() })
}

const SUCCEEDED: &str = "It has ended well.";

async fn follow(
    mut running: Running,
    mut pipe: Receiver,
    permissions: Permissions,
    state: watch::Sender<State>,
    stop: CancellationToken,
) {
    let (mut output, mut is_open, mut has_news) = (Output::new(), true, false);
    let log_of = async |output: &Output| {
        let (text, folder) = (output.end().to_owned(), permissions.working_dir.clone());
        blocking(move || secrets::hide_values(text, &folder)).await.unwrap_or_default()
    };
    let mut batches = tokio::time::interval(BATCH_INTERVAL);
    batches.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    let mut ending = loop {
        tokio::select! {
            () = stop.cancelled() => break "It was stopped.".to_owned(),
            status = running.wait() => break status.ok().and_then(failure_of).unwrap_or_else(|| SUCCEEDED.to_owned()),
            more = read_some(&mut pipe, &mut output), if is_open => (is_open, has_news) = (more, true),
            _ = batches.tick(), if has_news => {
                has_news = false;
                state.send_replace(State { log: log_of(&output).await, ending: None });
            }
        }
    };
    let put_back = blocking(move || running.finish()).await.unwrap_or_default();
    read_rest(&mut pipe, &mut output).await;
    ending.extend(set_aside_note(&put_back, &permissions).map(|note| format!(" {note}")));
    state.send_replace(State { log: log_of(&output).await, ending: Some(ending) });
}
