//! The task that owns one session. All that changes the session passes through it, one step at a time.
//!
//! Stop and joining wait behind each step, so no step lists models or scans or hashes skill folders. The caller does
//! that before it enters the task, or the turn does in a task of its own.

mod approvals;
mod attributes;
mod auto;
mod changes;
mod command;
mod commit;
mod confinement;
mod external;
mod fork;
mod items;
mod last_uses;
mod load;
mod messages;
mod panels;
mod plan;
mod prompts;
mod replay;
mod run;
mod skills;
mod start;
mod subagent;
mod task_tool;
mod thread;
mod toolbox;
mod turn;
mod views;
mod waiters;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use skilldock_agent_registry::Agent;
use skilldock_protocol::{ApiError, Compaction, ErrorCode, Event, LiveMessage, SessionId, Transcript};
use skilldock_store::{SessionKind, SessionPolicy, SessionRecord};
use tokio::sync::watch;
use tokio::time::{Instant, MissedTickBehavior};

pub use self::attributes::working_dir;
pub(crate) use self::attributes::{check_skills, library_for};
pub(crate) use self::confinement::Confinement;
pub(crate) use self::items::file_item;
pub use self::messages::Accepted;
pub(crate) use self::panels::chat_href;
pub(crate) use self::replay::Original;
pub(crate) use self::run::RunUpdate;
pub use self::run::{Run, RunSpec};
use self::subagent::Delegation;
use self::turn::RunningTurn;
pub use self::views::Joined;
use self::waiters::Condition;
pub(crate) use self::waiters::Waiter;
use crate::feed::Broadcaster;
use crate::libraries::SharedLibrary;
use crate::registry::Requests;
use crate::{Result, Sessions};

/// How often streamed text is saved, and so the most that a crash can take of an answer.
const SAVE_INTERVAL: Duration = Duration::from_millis(500);
const IDLE_LIMIT: Duration = Duration::from_secs(60);

pub(crate) struct SessionTask {
    sessions: Sessions,
    record: SessionRecord,
    transcript: Transcript,
    broadcaster: Broadcaster,
    library: Arc<SharedLibrary>,
    library_changes: watch::Receiver<()>,
    /// The `seq` of each message that came with a `clientMessageId`.
    accepted: HashMap<String, u64>,
    /// Queued messages that wait for Resume.
    held: HashSet<u64>,
    /// Messages that stand for an intent sent over REST, until their turns start.
    from_rest: HashSet<u64>,
    turn: Option<RunningTurn>,
    /// A turn's events that the database has refused so far.
    unsaved: Vec<Event>,
    /// In a replay, the summary of earlier turns with which its turn starts.
    inherited: Option<Compaction>,
    /// In a subagent's session, what its one turn is to run with.
    delegation: Option<Delegation>,
    /// The same in a replay or a trial.
    confinement: Option<Confinement>,
    /// What callers outside the task wait for.
    conditions: Vec<Condition>,
    /// An Undo or a Redo is restoring files.
    is_reverting: bool,
    deleted: bool,
}

pub(crate) async fn run(sessions: Sessions, session_id: SessionId, mut requests: Requests) {
    let error = match SessionTask::load(sessions.clone(), &session_id).await {
        Ok(mut task) => match task.serve(&mut requests).await {
            Ended::Idle => return,
            Ended::Deleted => not_found(&session_id),
        },
        Err(error) => error,
    };
    while !sessions.registry.retire(&session_id, &requests) {
        if let Some(request) = requests.recv().await {
            request(Err(error.clone())).await;
        }
    }
}

/// How a session comes to be deleted, which decides what else is cleared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Deletion {
    Single,
    /// One of several. The caller erases what lingers in the database's files, which is slow.
    Batch,
    /// A batch that nobody asked for, so the database's copy from before an upgrade stays.
    Pruning,
}

enum Ended {
    Idle,
    Deleted,
}

fn not_found(session_id: &SessionId) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("There is no chat `{session_id}`. It may have been deleted."))
}

impl SessionTask {
    async fn serve(&mut self, requests: &mut Requests) -> Ended {
        let mut saves = tokio::time::interval(SAVE_INTERVAL);
        saves.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut idle_checks = tokio::time::interval_at(Instant::now() + IDLE_LIMIT, IDLE_LIMIT);
        let mut used = false;
        while !self.deleted {
            let busy = self.is_busy();
            tokio::select! {
                Some(request) = requests.recv() => {
                    used = true;
                    request(Ok(self)).await;
                }
                update = turn::next_update(&mut self.turn) => self.follow_turn(update).await,
                Ok(()) = self.library_changes.changed() => self.announce_skills(),
                _ = saves.tick(), if busy => self.save_progress().await,
                _ = idle_checks.tick() => {
                    let idle = !std::mem::take(&mut used) && !busy && self.conditions.is_empty() && self.broadcaster.is_empty();
                    if idle && self.sessions.registry.retire(&self.record.id, requests) {
                        return Ended::Idle;
                    }
                }
            }
            self.check_conditions();
        }
        Ended::Deleted
    }

    /// A turn or an Undo is running, or a turn's end is not stored yet.
    fn is_busy(&self) -> bool {
        self.turn.is_some() || !self.unsaved.is_empty() || self.is_reverting
    }

    pub fn policy(&self) -> SessionPolicy {
        self.record.kind.policy()
    }

    fn require_writable(&self) -> Result<()> {
        match self.record.kind {
            _ if self.policy().writable || self.delegation.is_some() || self.confinement.is_some() => Ok(()),
            SessionKind::Trial => {
                Err(ApiError::new(ErrorCode::Conflict, "This is a run of a test, which takes no messages."))
            }
            SessionKind::Subagent { .. } => {
                Err(ApiError::new(ErrorCode::Conflict, "This is a subagent. Go on in the chat that started it."))
            }
            _ => Err(ApiError::new(ErrorCode::Conflict, "This is a replay. Keep it to go on from it.")),
        }
    }

    /// Tells those who watch the list of sessions, if this one is in it.
    fn announce(&self, message: LiveMessage) {
        if self.policy().listed {
            self.sessions.announce(message);
        }
    }

    pub fn agent(&self) -> Result<Arc<Agent>> {
        self.sessions.agent(&self.record.attributes.agent_id)
    }

    pub fn library(&self) -> Arc<SharedLibrary> {
        self.library.clone()
    }

    pub async fn mark_read(&mut self) -> Result<()> {
        if self.record.unread {
            self.sessions.store.mark_read(&self.record.id).await?;
            self.record.unread = false;
            self.announce(LiveMessage::SessionListed { session: self.summary() });
        }
        Ok(())
    }

    pub async fn delete(&mut self, deletion: Deletion) -> Result<()> {
        // A replay that began just now has lost its row, and its task has to end too.
        for id in self.sessions.store.delete_session(&self.record.id).await? {
            self.sessions.end_deleted(id);
        }
        if let Some(turn) = self.turn.take() {
            turn.abandon().await;
        }
        self.sessions.delegates.dismiss(&self.record.id);
        let background = self.sessions.background.lock().remove(&self.record.id);
        if let Some(background) = background {
            background.stop_all().await;
        }
        let _ = tokio::fs::remove_dir_all(self.sessions.upload_folder(&self.record.id)).await;
        for folders in [self.sessions.resources.scratch_folders(), self.sessions.checkpoint_folders()] {
            let _ = tokio::fs::remove_dir_all(folders.join(self.record.id.as_str())).await;
        }
        self.sessions.panels.forget_opened(&chat_href(&self.record.id)).await;
        if self.record.kind == SessionKind::Chat
            && deletion != Deletion::Pruning
            && let Err(error) = self.sessions.store.drop_upgrade_copy_with(&self.record.id).await
        {
            tracing::warn!("a deleted chat may linger in the copy from before the last upgrade: {error}");
        }
        if deletion == Deletion::Single
            && self.policy().indexed
            && let Err(error) = self.sessions.store.erase_deleted().await
        {
            tracing::warn!("a deleted session may linger in the database's files: {error}");
        }
        self.deleted = true;
        let message = LiveMessage::SessionDeleted { session_id: self.record.id.clone() };
        self.broadcaster.send(message.clone());
        self.announce(message);
        Ok(())
    }

    fn announce_skills(&mut self) {
        if let Some(library) = self.library.last_scan() {
            let (session_id, catalog_version) = (self.record.id.clone(), library.version().to_owned());
            self.broadcaster.send(LiveMessage::SkillsChanged { session_id, catalog_version });
        }
    }
}
