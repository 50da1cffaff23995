//! Replaying a turn with other choices, in a hidden fork that cannot write.

mod choices;
mod differences;

use async_trait::async_trait;
use skilldock_agent::{CallContext, ToolOutput, ToolSpec, Toolbox};
use skilldock_protocol::{Attributes, ErrorCode, Replay, ReplaySetup, ToolCall};
use skilldock_store::{SessionKind, SessionRecord};

use crate::manager::new_record;
use crate::session::library_for;
use crate::{Result, SessionHandle, Sessions, storage_error};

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

impl SessionHandle<'_> {
    /// The choices with which a turn ran, and what has become of its skills since.
    pub async fn replay_setup(self, turn_seq: u64) -> Result<ReplaySetup> {
        let original = self.in_task(move |task| Box::pin(task.original(turn_seq))).await?;
        let choices = self.sessions.choices_of(&original).await?;
        Ok(ReplaySetup {
            choices,
            differences: self.sessions.differences_on_disk(self.id, original.receipt.skills).await?,
        })
    }

    /// Starts a replay, with the agent, model, skills, pins and mode of `choices`, and the rest from the session.
    pub async fn start_replay(self, turn_seq: u64, choices: Attributes) -> Result<Replay> {
        let original = self.in_task(move |task| Box::pin(task.original(turn_seq))).await?;
        let attributes = self.sessions.replay_attributes(&original, choices).await?;
        let library = library_for(self.sessions, &attributes).current().await?;
        // The fork ends just before the turn's start.
        let kind = SessionKind::Replay { source_id: self.id.to_owned() };
        let mut fork = SessionRecord { last_seq: turn_seq - 1, kind, ..new_record(attributes)? };
        self.sessions.settle_folder(&fork.id, &mut fork.attributes, Some(self.id)).await?;
        self.sessions.share_uploads(self.id, &fork.id).await?;
        self.sessions.store.fork_session(self.id, &fork).await.map_err(storage_error)?;
        let (replay_id, before, turn) = (fork.id, original.receipt.skills, original.turn);
        let started = async {
            let (snapshot, after) =
                self.sessions.in_session(&replay_id, |task| Box::pin(task.replay(turn, library))).await?;
            let after = after.wait().await?;
            Ok(Replay { snapshot, differences: self.sessions.differences(self.id, &before, &replay_id, &after).await? })
        };
        let started = started.await;
        if started.is_err() {
            self.sessions.open(&replay_id).drop_replay().await?;
        }
        started
    }

    /// Makes a replay an ordinary fork.
    pub async fn promote_replay(self) -> Result<()> {
        self.in_task(|task| Box::pin(task.promote_replay())).await
    }

    /// Stops and deletes a replay, unless it has been kept or is gone already.
    pub async fn drop_replay(self) -> Result<()> {
        match self.in_task(|task| Box::pin(task.drop_replay())).await {
            Err(error) if error.code == ErrorCode::NotFound => Ok(()),
            dropped => dropped,
        }
    }
}

impl Sessions {
    pub(crate) async fn drop_replays_of(&self, id: &str) -> Result<()> {
        for replay_id in self.store.replays_of(id).await.map_err(storage_error)? {
            self.open(&replay_id).drop_replay().await?;
        }
        Ok(())
    }
}
