//! The calls that concern one session.

use std::sync::Arc;

use futures::FutureExt;
use skilldock_protocol::limits::EVENTS_PER_PAGE;
use skilldock_protocol::{
    Catalog, ChatSnapshot, ControlAction, Decision, LiveMessage, Session, SessionId, StoredEvent, Transcript, Turn,
};
use skilldock_skills::Library;
use skilldock_tools::{Background, Workspace};

use crate::session::{Deletion, Joined};
use crate::{Result, Sessions, blocking};

/// About how much of what a client missed is held for it at once.
const CATCH_UP_BYTES: u32 = 1024 * 1024;

/// One session, from [`Sessions::open`]. Its calls fail with `not_found` if there is no such session.
///
/// Most of them wait their turn in the session's task, so the task itself must not make them.
#[derive(Clone, Copy)]
pub struct SessionHandle<'a> {
    pub(crate) sessions: &'a Sessions,
    pub(crate) id: &'a SessionId,
}

/// Some of a session's stored events, in order.
pub struct EventPage {
    pub events: Vec<StoredEvent>,
    pub has_more: bool,
}

impl SessionHandle<'_> {
    /// Gives the session's summary and attributes.
    pub async fn describe(self) -> Result<Session> {
        self.with_task(|task| task.describe()).await
    }

    /// Deletes the session and its replays, stopping its turn.
    pub async fn delete(self) -> Result<()> {
        self.delete_as(Deletion::Single).await
    }

    pub(crate) async fn delete_as(self, deletion: Deletion) -> Result<()> {
        for replay_id in self.sessions.store.replays_of(self.id).await? {
            self.sessions.open(&replay_id).drop_replay().await?;
        }
        self.in_task(move |task| Box::pin(task.delete(deletion))).await
    }

    /// Gives the last `seq`, the unfinished text and a feed in one step, so that a client misses nothing.
    pub async fn join(self, known_catalog_version: Option<String>) -> Result<Joined> {
        let library = self.library().await?;
        let joined = self.with_task(|task| task.join(library, known_catalog_version)).await?;
        // Afterwards, so that showing the chat does not wait for the disk.
        let (sessions, id) = (self.sessions.clone(), self.id.to_owned());
        let note = async move { sessions.open(&id).in_task(|task| Box::pin(task.note_opened().map(Ok))).await };
        self.sessions.runtime.spawn(note);
        Ok(joined)
    }

    /// Gives what the page first draws: the session with its last turns. It waits for a scan of the skills only if
    /// an empty chat has to name some.
    pub async fn snapshot(self) -> Result<ChatSnapshot> {
        let session = self.describe().await?;
        if session.last_seq == 0 && !session.attributes.selected_skill_ids.is_empty() {
            self.library().await?;
        }
        self.with_task(|task| task.snapshot()).await
    }

    /// Gives a page of the turns that come just before the one at index `before`, oldest first.
    pub async fn earlier_turns(self, before: usize) -> Result<Vec<Turn>> {
        self.with_task(move |task| task.earlier_turns(before)).await
    }

    /// Gives every turn, a running one as far as it has come.
    pub async fn transcript(self) -> Result<Transcript> {
        self.with_task(|task| task.transcript_so_far()).await
    }

    /// Gives one page of the events after `after_seq`, going no further than `through_seq`.
    pub async fn events(self, after_seq: u64, through_seq: u64) -> Result<EventPage> {
        let end = through_seq.min(after_seq.saturating_add(EVENTS_PER_PAGE as u64));
        let events = self.sessions.store.events(self.id, after_seq, end).await?;
        Ok(EventPage { events, has_more: end < through_seq })
    }

    /// Like [`Self::events`] but small in bytes too, for a client that may stop reading halfway.
    pub async fn missed_events(self, after_seq: u64, through_seq: u64) -> Result<Vec<StoredEvent>> {
        let (store, end) = (&self.sessions.store, through_seq.min(after_seq.saturating_add(EVENTS_PER_PAGE as u64)));
        let end = store.seq_within(self.id, after_seq, end, CATCH_UP_BYTES).await?;
        Ok(store.events(self.id, after_seq, end).await?)
    }

    /// Stops or retries a turn, resumes the queue, or withdraws a queued message.
    pub async fn control(self, action: ControlAction, message_seq: Option<u64>) -> Result<()> {
        self.in_task(move |task| Box::pin(task.control(action, message_seq))).await
    }

    /// Answers the approval that the turn waits for. The model is told the `reason` of a denial.
    pub async fn answer_approval(self, call_id: String, decision: Decision, reason: Option<String>) -> Result<()> {
        self.in_task(move |task| Box::pin(task.answer_approval(call_id, decision, reason))).await
    }

    /// Clears the session's unread mark.
    pub async fn mark_read(self) -> Result<()> {
        self.in_task(|task| Box::pin(task.mark_read())).await
    }

    /// Makes a session with this one's choices, and its history through a turn or, given none, its last finished one.
    pub async fn fork(self, through_turn_seq: Option<u64>) -> Result<Session> {
        let fork_id = self.in_task(move |task| Box::pin(task.fork(through_turn_seq))).await?;
        let session = self.sessions.open(&fork_id).in_task(|task| Box::pin(task.withdraw_queue())).await?;
        self.sessions.announce(LiveMessage::SessionListed { session: session.summary.clone() });
        Ok(session)
    }

    /// Gives the folders in which the session's tools work.
    pub async fn workspace(self) -> Result<Workspace> {
        self.with_task(|task| task.workspace()).await
    }

    /// Lists the files in the project folder, for `@`.
    pub async fn list_files(self, exact: String) -> Result<Vec<String>> {
        let workspace = self.workspace().await?;
        blocking(move || {
            // The walk is cut short in a huge folder, so `exact` is also tried by itself.
            let mut paths = skilldock_tools::list_files(&workspace);
            let exact = Some(exact)
                .filter(|path| !paths.contains(path) && !path.starts_with(['/', '~']) && !path.contains(".."));
            paths.extend(skilldock_tools::attachable_files(&workspace, exact.into_iter().collect()));
            paths
        })
        .await
    }

    /// Gives the skills that the session can choose from.
    pub async fn library(self) -> Result<Arc<Library>> {
        self.with_task(|task| task.library()).await?.current().await
    }

    /// Lists the session's skills, and the problems met in finding them.
    pub async fn catalog(self) -> Result<Catalog> {
        Ok(self.library().await?.catalog())
    }

    /// Searches again for the session's skills and its agent's models.
    pub async fn refresh(self) -> Result<()> {
        self.sessions.agent_registry.reload().await;
        let (library, agent) = self.with_task(|task| task.agent().map(|agent| (task.library(), agent))).await??;
        library.rescan().await?;
        let listed = self.sessions.agent_registry.refresh_models(&agent).await;
        // A list that the config gives stands without the provider's, and some servers have none.
        if agent.chat.as_ref().is_some_and(|chat| chat.models.is_empty()) { listed } else { Ok(()) }
    }

    /// Gives the commands that the session has started in the background.
    pub async fn background(self) -> Result<Arc<Background>> {
        self.describe().await.map(|_| self.sessions.background_of(self.id))
    }
}
