//! The commands that keep running after their call, and the tool that reads and stops them.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;
use skilldock_agent::{BACKGROUND, ToolSpec};
use skilldock_protocol::BackgroundCommand;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::toolbox::tool_spec;

const MAX_RUNNING: usize = 8;
const MAX_KEPT: usize = 32;

/// Those of one session. Dropping it stops them.
#[derive(Default)]
pub struct Background(Mutex<Vec<Arc<Entry>>>);

struct Entry {
    id: u32,
    command: String,
    /// The process whose private loopback later commands share.
    loopback: Option<u32>,
    state: watch::Receiver<State>,
    stop: DropGuard,
}

#[derive(Clone, Default)]
pub(crate) struct State {
    /// The end of its output.
    pub log: String,
    pub ending: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Arguments {
    pub id: u32,
    #[serde(default)]
    pub stop: bool,
}

pub(crate) fn spec() -> ToolSpec {
    let properties = json!({ "id": { "type": "integer" }, "stop": { "type": "boolean" } });
    tool_spec(BACKGROUND, "Read the log of a background command, or stop it.", properties, &["id"])
}

impl Entry {
    fn is_running(&self) -> bool {
        self.state.borrow().ending.is_none()
    }
}

impl Background {
    pub fn list(&self) -> Vec<BackgroundCommand> {
        let describe = |it: &Arc<Entry>| BackgroundCommand {
            id: it.id,
            command: it.command.clone(),
            ending: it.state.borrow().ending.clone(),
        };
        self.0.lock().iter().map(describe).collect()
    }

    /// The end of a command's output, and how it stands. With `stop`, once it has ended.
    pub async fn log(&self, id: u32, stop: bool) -> Result<String, String> {
        let entry = self.0.lock().iter().find(|entry| entry.id == id).cloned();
        let entry = entry.ok_or_else(|| format!("There is no background command {id}. None outlives Skilldock."))?;
        let mut state = entry.state.clone();
        if stop {
            entry.stop.token().cancel();
            let _ = state.wait_for(|state| state.ending.is_some()).await;
        }
        let State { log, ending } = state.borrow().clone();
        Ok(format!("{}\n[{}]", log.trim_end(), ending.as_deref().unwrap_or("It is running.")).trim_start().to_owned())
    }

    /// Stops them all, and waits until they have ended.
    pub async fn stop_all(&self) {
        for command in self.list() {
            let _ = self.log(command.id, true).await;
        }
    }

    pub(crate) fn check_room(&self) -> Result<(), String> {
        match self.0.lock().iter().filter(|entry| entry.is_running()).count() {
            ..MAX_RUNNING => Ok(()),
            _ => Err(format!("{MAX_RUNNING} commands run in the background already. Stop one first.")),
        }
    }

    pub(crate) fn loopback(&self) -> Option<u32> {
        self.0.lock().iter().filter(|entry| entry.is_running()).find_map(|entry| entry.loopback)
    }

    /// Gives the command's id.
    pub(crate) fn add(
        &self,
        command: String,
        loopback: Option<u32>,
        state: watch::Receiver<State>,
        stop: CancellationToken,
    ) -> u32 {
        let mut entries = self.0.lock();
        let id = entries.last().map_or(1, |last| last.id + 1);
        if let Some(oldest) = entries.iter().position(|entry| !entry.is_running()).filter(|_| entries.len() >= MAX_KEPT)
        {
            entries.remove(oldest);
        }
        entries.push(Arc::new(Entry { id, command, loopback, state, stop: stop.drop_guard() }));
        id
    }
}
