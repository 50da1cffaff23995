//! The one way in, for the socket, REST and the page alike.

use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use skilldock_delegates::Delegates;
use skilldock_panels::Panels;
use skilldock_protocol::limits::EVENTS_PER_PAGE;
use skilldock_protocol::{
    AgentInfo, ApiError, Attributes, AttributesPatch, Catalog, ChatSnapshot, ControlAction, Decision, ErrorCode,
    LiveMessage, NewSession, Session, SessionSummary, StoredEvent, TextInput, Turn,
};
use skilldock_roster::{Agent, Roster, RosterChange};
use skilldock_store::{SessionRecord, Store};
use skilldock_tools::McpServers;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio_util::sync::CancellationToken;

use crate::external::Callbacks;
use crate::feed::{Audience, Feed};
use crate::libraries::Libraries;
use crate::registry::Registry;
use crate::session::{Accepted, Joined, working_dir};
use crate::whole_library::Followed;
use crate::{Result, lock, now_ms, storage_error};

/// About how much of what a client missed is held for it at once.
const CATCH_UP_BYTES: u32 = 1024 * 1024;

#[derive(Clone)]
pub struct Hub(Arc<Shared>);

pub struct Shared {
    pub(crate) store: Store,
    pub(crate) libraries: Libraries,
    pub(crate) followed: Followed,
    pub(crate) registry: Registry,
    pub(crate) mcp_servers: McpServers,
    pub(crate) delegates: Delegates,
    pub(crate) panels: Panels,
    pub(crate) callbacks: Callbacks,
    /// Sessions run here, whichever runtime asks for them.
    pub(crate) runtime: tokio::runtime::Handle,
    /// Once it is cancelled, no turn starts.
    pub(crate) stopping: CancellationToken,
    roster: Arc<Roster>,
    watchers: Mutex<Audience>,
}

impl Deref for Hub {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

pub struct EventPage {
    pub events: Vec<StoredEvent>,
    pub has_more: bool,
}

impl Hub {
    /// Opens the database and settles the turns that were running when the server last stopped.
    pub async fn start(roster: Arc<Roster>, database: &Path) -> Result<Self> {
        let store = Store::open(database).await.map_err(|error| {
            ApiError::new(ErrorCode::Storage, format!("cannot open {}: {error}", database.display()))
        })?;
        store.delete_replays().await.map_err(storage_error)?;
        let (folder, config) = (roster.paths().data_dir.join("panels"), roster.clone());
        let panels = Panels::open(store.clone(), folder, Box::new(move || config.panel_hosts())).await?;
        let hub = Self(Arc::new(Shared {
            panels,
            store,
            callbacks: Callbacks::default(),
            libraries: Libraries::default(),
            followed: Followed::default(),
            registry: Registry::default(),
            mcp_servers: McpServers::default(),
            delegates: Delegates::default(),
            runtime: tokio::runtime::Handle::current(),
            stopping: CancellationToken::new(),
            roster,
            watchers: Mutex::default(),
        }));
        for session_id in hub.store.sessions_in_mid_turn().await.map_err(storage_error)? {
            if let Err(error) = hub.session(&session_id).await {
                tracing::warn!("session {session_id} cannot be opened: {error}");
            }
        }
        tokio::spawn(hub.clone().relay(hub.roster.changes()));
        tokio::spawn(hub.clone().relay_panels(hub.panels.changes()));
        hub.roster.keep_current();
        Ok(hub)
    }

    /// Stops every turn, keeping its text, and closes the database.
    pub async fn shut_down(&self) {
        self.stopping.cancel();
        self.in_open_sessions(|task| Box::pin(task.shut_down())).await;
        tokio::join!(self.mcp_servers.shut_down(), self.delegates.shut_down());
        self.store.close().await;
    }

    pub fn roster(&self) -> &Arc<Roster> {
        &self.roster
    }

    pub fn agents(&self) -> Vec<AgentInfo> {
        self.roster.agents().iter().map(|agent| agent.info()).collect()
    }

    /// Changes to the session list, the agents and the panels.
    pub fn watch(&self) -> Feed {
        lock(&self.watchers).admit()
    }

    pub async fn list_sessions(&self) -> Result<Vec<SessionSummary>> {
        self.store.list_sessions().await.map_err(storage_error)
    }

    pub async fn create_session(&self, request: NewSession) -> Result<Session> {
        let agent = self.roster.agent(request.agent_id.as_deref())?;
        let mut attributes = first_attributes(&agent);
        if let Some(written) = &request.working_dir {
            attributes.working_dir = working_dir(written)?;
        }
        attributes.apply(&self.first_skills(&agent, &attributes.working_dir, request.preset.as_deref()).await?);
        let session = self.session(&self.insert_session(attributes, false).await?).await?;
        self.announce(LiveMessage::SessionListed { session: session.summary.clone() });
        Ok(session)
    }

    /// A session in which nothing has happened, so that opening the page again and again leaves no litter.
    pub async fn blank_session(&self) -> Result<String> {
        let mut attributes = Attributes::default();
        if let Ok(agent) = self.roster.agent(None) {
            attributes = first_attributes(&agent);
            attributes.apply(&self.first_skills(&agent, &attributes.working_dir, None).await?);
        }
        match self.store.blank_session().await.map_err(storage_error)? {
            Some(blank) if blank.attributes == attributes => Ok(blank.id),
            _ => self.insert_session(attributes, true).await,
        }
    }

    pub async fn session(&self, id: &str) -> Result<Session> {
        self.in_session(id, |task| Box::pin(async { Ok(task.describe()) })).await
    }

    pub async fn delete_session(&self, id: &str) -> Result<()> {
        self.drop_replays_of(id).await?;
        self.in_session(id, |task| Box::pin(task.delete())).await
    }

    pub async fn join(&self, id: &str, known_catalog_version: Option<String>) -> Result<Joined> {
        let joined = self.in_session(id, |task| Box::pin(task.join(known_catalog_version))).await?;
        // Afterwards, so that showing the chat does not wait for the disk.
        let (hub, id) = (self.clone(), id.to_owned());
        self.runtime.spawn(async move { hub.in_session(&id, |task| Box::pin(task.note_opened().map(Ok))).await });
        Ok(joined)
    }

    pub async fn snapshot(&self, id: &str) -> Result<ChatSnapshot> {
        self.in_session(id, |task| Box::pin(task.snapshot())).await
    }

    pub async fn earlier_turns(&self, id: &str, before: usize) -> Result<Vec<Turn>> {
        self.in_session(id, move |task| Box::pin(async move { Ok(task.earlier_turns(before)) })).await
    }

    /// One page of the events after `after_seq`, going no further than `through_seq`.
    pub async fn events(&self, id: &str, after_seq: u64, through_seq: u64) -> Result<EventPage> {
        let end = through_seq.min(after_seq.saturating_add(EVENTS_PER_PAGE as u64));
        let events = self.store.events(id, after_seq, end).await.map_err(storage_error)?;
        Ok(EventPage { events, has_more: end < through_seq })
    }

    /// Like [`Self::events`] but small in bytes too, for a client that may stop reading halfway.
    pub async fn missed_events(&self, id: &str, after_seq: u64, through_seq: u64) -> Result<Vec<StoredEvent>> {
        let end = through_seq.min(after_seq.saturating_add(EVENTS_PER_PAGE as u64));
        let end = self.store.seq_within(id, after_seq, end, CATCH_UP_BYTES).await.map_err(storage_error)?;
        self.store.events(id, after_seq, end).await.map_err(storage_error)
    }

    /// Answers once the message is stored.
    pub async fn send(&self, id: &str, input: TextInput) -> Result<Accepted> {
        self.in_session(id, |task| Box::pin(task.accept(input))).await
    }

    pub async fn control(&self, id: &str, action: ControlAction, message_seq: Option<u64>) -> Result<()> {
        self.in_session(id, move |task| Box::pin(task.control(action, message_seq))).await
    }

    pub async fn answer_approval(&self, id: &str, call_id: String, decision: Decision) -> Result<()> {
        self.in_session(id, move |task| Box::pin(task.answer_approval(call_id, decision))).await
    }

    pub async fn mark_read(&self, id: &str) -> Result<()> {
        self.in_session(id, |task| Box::pin(task.mark_read())).await
    }

    /// A new session with this one's choices, and its history through a turn or, given none, its last finished one.
    pub async fn fork(&self, id: &str, through_turn_seq: Option<u64>) -> Result<Session> {
        let fork_id = self.in_session(id, move |task| Box::pin(task.fork(through_turn_seq))).await?;
        let session = self.in_session(&fork_id, |task| Box::pin(task.withdraw_queue())).await?;
        self.announce(LiveMessage::SessionListed { session: session.summary.clone() });
        Ok(session)
    }

    /// Files in the session's working folder whose paths fit `query`, for `@`.
    pub async fn find_files(&self, id: &str, query: String) -> Result<Vec<String>> {
        let workspace = self.in_session(id, |task| Box::pin(async { Ok(task.workspace()) })).await?;
        crate::blocking(move || skilldock_tools::find_files(&workspace, &query)).await
    }

    pub async fn update_attributes(&self, id: &str, patch: AttributesPatch) -> Result<Session> {
        self.in_session(id, |task| Box::pin(task.update_attributes(patch))).await
    }

    pub async fn session_library(&self, id: &str) -> Result<Arc<skilldock_skills::Library>> {
        self.in_session(id, |task| Box::pin(async { Ok(task.library()) })).await?.current().await
    }

    pub async fn session_catalog(&self, id: &str) -> Result<Catalog> {
        Ok(self.session_library(id).await?.catalog())
    }

    pub async fn agent_catalog(&self, agent_id: Option<&str>) -> Result<Catalog> {
        let agent = self.roster.agent(agent_id)?;
        Ok(self.libraries.get(agent.skill_sources(&agent.working_dir())).current().await?.catalog())
    }

    /// Searches again for a session's skills and its agent's models.
    pub async fn refresh(&self, id: &str) -> Result<()> {
        self.roster.look_again().await;
        let (library, agent) =
            self.in_session(id, |task| Box::pin(async { Ok((task.library(), task.agent()?)) })).await?;
        library.rescan().await?;
        let listed = self.roster.refresh_models(&agent).await;
        // A list that the config gives stands without the provider's, and some servers have none.
        if agent.chat.as_ref().is_some_and(|chat| chat.models.is_empty()) { listed } else { Ok(()) }
    }

    pub(crate) fn announce(&self, message: LiveMessage) {
        lock(&self.watchers).send(message);
    }

    pub(crate) fn agent(&self, agent_id: &str) -> Result<Arc<Agent>> {
        self.roster.agent(Some(agent_id))
    }

    /// Passes the roster's changes on to clients, and to open sessions, whose skill folders may have changed.
    async fn relay(self, mut changes: Receiver<RosterChange>) {
        loop {
            match changes.recv().await {
                Ok(RosterChange::Builtin(models)) => self.announce(LiveMessage::BuiltinChanged { models }),
                Ok(RosterChange::Agents) | Err(RecvError::Lagged(_)) => {
                    self.announce(LiveMessage::AgentsChanged);
                    self.in_open_sessions(|task| Box::pin(task.follow_library().map(Ok))).await;
                }
                Err(RecvError::Closed) => return,
            }
        }
    }

    pub(crate) async fn insert_session(&self, attributes: Attributes, blank: bool) -> Result<String> {
        let record = SessionRecord { blank, ..new_record(attributes)? };
        self.store.create_session(&record).await.map_err(storage_error)?;
        Ok(record.id)
    }
}

pub(crate) fn new_record(attributes: Attributes) -> Result<SessionRecord> {
    let mut random = [0; 10];
    getrandom::fill(&mut random).map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))?;
    let (id, now) = (hex::encode(random), now_ms());
    Ok(SessionRecord {
        id,
        attributes,
        revision: 0,
        last_seq: 0,
        blank: false,
        unread: false,
        replay_of: None,
        created_at: now,
        updated_at: now,
    })
}

fn first_attributes(agent: &Agent) -> Attributes {
    Attributes {
        agent_id: agent.id().to_owned(),
        working_dir: agent.working_dir().to_string_lossy().into_owned(),
        ..Attributes::default()
    }
}
