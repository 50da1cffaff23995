//! Replaying a turn with other choices, in a hidden fork that works in a copy of the folder.

mod choices;
mod differences;

use skilldock_protocol::{ApiError, Attributes, ErrorCode, Replay, ReplaySetup, SessionId};
use skilldock_store::{SessionKind, SessionRecord};

use crate::manager::new_record;
use crate::session::Confinement;
use crate::{Result, SessionHandle, blocking};

pub(crate) const READ_ONLY: &str = "This is a replay of an earlier turn, which cannot change the chat or its panels.";

impl SessionHandle<'_> {
    /// The choices with which a turn ran, and what has become of its skills since.
    pub async fn replay_setup(self, turn_seq: u64) -> Result<ReplaySetup> {
        let original = self.with_task(move |task| task.original(turn_seq)).await??;
        let choices = self.sessions.choices_of(&original).await?;
        Ok(ReplaySetup {
            choices,
            differences: self.sessions.differences_on_disk(self.id, original.receipt.skills).await?,
        })
    }

    /// Starts a replay, with the agent, model, skills, pins and mode of `choices`, and the rest from the session.
    pub async fn start_replay(self, turn_seq: u64, choices: Attributes) -> Result<Replay> {
        let original = self.with_task(move |task| task.original(turn_seq)).await??;
        let attributes = self.sessions.replay_attributes(&original, choices).await?;
        // The fork ends just before the turn's start.
        let kind = SessionKind::Replay { source_id: self.id.to_owned() };
        let mut fork = SessionRecord { last_seq: turn_seq - 1, kind, ..new_record(attributes)? };
        self.sessions.settle_folder(&fork.id, &mut fork.attributes, Some(self.id)).await?;
        self.sessions.share_uploads(self.id, &fork.id).await?;
        self.sessions.store.fork_session(self.id, &fork).await?;
        let (replay_id, before, turn) = (fork.id, original.receipt.skills, original.turn);
        let started = async {
            let confinement = self.copy_folder(turn_seq, replay_id.clone()).await?;
            let (snapshot, after) =
                self.sessions.open(&replay_id).in_task(|task| Box::pin(task.replay(turn, confinement))).await?;
            let after = after.wait().await?;
            Ok(Replay { snapshot, differences: self.sessions.differences(self.id, &before, &replay_id, &after).await? })
        };
        let started = started.await;
        if started.is_err() {
            self.sessions.open(&replay_id).drop_replay().await?;
        }
        started
    }

    /// Copies the project folder as it was before a turn, into a replay's scratch folder.
    async fn copy_folder(self, turn_seq: u64, replay_id: SessionId) -> Result<Confinement> {
        let (store, checkpoints) = self.with_task(move |task| task.folder_before(turn_seq)).await??;
        let sessions = self.sessions.clone();
        let copy = move || {
            let folder = sessions.throwaway_folder(&replay_id)?;
            let notice =
                store.copy_to(checkpoints.as_ref(), &folder).err().map(|reason| match store.copy_to(None, &folder) {
                    Ok(()) => format!("This replay has the folder as it is now, and not as it was, because {reason}."),
                    Err(reason) => format!("This replay lacks the folder's files, because {reason}."),
                });
            std::io::Result::Ok(Confinement { copy: Some(folder), notice, ..Confinement::default() })
        };
        blocking(copy)
            .await?
            .map_err(|error| ApiError::new(ErrorCode::Storage, format!("The folder cannot be copied: {error}.")))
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
