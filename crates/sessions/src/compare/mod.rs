//! Replaying a turn with other choices, in a hidden fork that cannot write.

mod differences;

use async_trait::async_trait;
use skilldock_agent::{CallContext, ToolOutput, ToolSpec, Toolbox};
use skilldock_protocol::{Attributes, ErrorCode, Replay, ReplaySetup, ToolCall};

use crate::{Hub, Result, storage_error};

pub(crate) const READ_ONLY: &str = "This is a replay of an earlier turn. A replay can read, but cannot write, run \
    commands, call MCP tools or change the chat, so nothing was done.";

/// Offers no tool, and tells a model that calls a missing one why it is missing.
pub(crate) struct ReadOnlyNote;

#[async_trait]
impl Toolbox for ReadOnlyNote {
    fn specs(&self) -> Vec<ToolSpec> {
        Vec::new()
    }

    async fn call(&self, _call: &ToolCall, _context: &CallContext) -> ToolOutput {
        ToolOutput::refusal(READ_ONLY)
    }

    fn restriction(&self) -> Option<&'static str> {
        Some(READ_ONLY)
    }
}

impl Hub {
    pub async fn replay_setup(&self, id: &str, turn_seq: u64) -> Result<ReplaySetup> {
        let (choices, receipt) = self.in_session(id, move |task| Box::pin(task.choices_of(turn_seq))).await?;
        Ok(ReplaySetup { choices, differences: self.differences_on_disk(id, receipt.skills).await? })
    }

    /// Takes the agent, model, skills, pins and mode from `choices`, and the rest from the session.
    pub async fn start_replay(&self, id: &str, turn_seq: u64, choices: Attributes) -> Result<Replay> {
        let (replay_id, original) =
            self.in_session(id, move |task| Box::pin(task.fork_for_replay(turn_seq, choices))).await?;
        let started = async {
            let before = original.outcome.as_ref().map(|outcome| outcome.receipt.skills.clone()).unwrap_or_default();
            let (snapshot, after) = self.in_session(&replay_id, |task| Box::pin(task.replay(original))).await?;
            Ok(Replay { snapshot, differences: self.differences(id, &before, &replay_id, &after).await? })
        };
        let started = started.await;
        if started.is_err() {
            self.drop_replay(&replay_id).await?;
        }
        started
    }

    /// Makes it an ordinary fork.
    pub async fn keep_replay(&self, replay_id: &str) -> Result<()> {
        self.in_session(replay_id, |task| Box::pin(task.keep_replay())).await
    }

    /// Stops and deletes it, unless it has been kept or is gone already.
    pub async fn drop_replay(&self, replay_id: &str) -> Result<()> {
        match self.in_session(replay_id, |task| Box::pin(task.drop_replay())).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(()),
            dropped => dropped,
        }
    }

    pub(crate) async fn drop_replays_of(&self, id: &str) -> Result<()> {
        for replay_id in self.store.replays_of(id).await.map_err(storage_error)? {
            self.drop_replay(&replay_id).await?;
        }
        Ok(())
    }

    pub(crate) async fn is_replay(&self, id: &str) -> Result<bool> {
        self.in_session(id, |task| Box::pin(async { Ok(task.is_replay()) })).await
    }
}
