//! All sessions: starting, listing, making and opening them.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::Arc;

use futures::future::join_all;
use parking_lot::Mutex;
use skilldock_agent_registry::{Agent, AgentRegistry, RegistryChange};
use skilldock_delegates::Delegates;
use skilldock_mcp::McpServers;
use skilldock_panels::Panels;
use skilldock_protocol::limits::MAX_SEARCH_CHARS;
use skilldock_protocol::{
    AgentInfo, ApiError, Attributes, ErrorCode, LiveMessage, NewSession, SearchHit, Session, SessionFilter, SessionId,
    SessionPage, SessionSummary,
};
use skilldock_store::{SessionKind, SessionRecord, Store};
use skilldock_tools::Background;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio_util::sync::CancellationToken;

use crate::external::Callbacks;
use crate::feed::Feed;
use crate::registry::TaskRegistry;
use crate::session::{Deletion, working_dir};
use crate::{Resources, Result, SessionHandle, blocking, now_ms};

const BLANK_SESSION_MS: i64 = 30 * 24 * 60 * 60 * 1000;

/// All sessions, each of which runs in a task of its own. A clone shares them.
#[derive(Clone)]
pub struct Sessions(Arc<Shared>);

/// What every clone of [`Sessions`] shares.
pub struct Shared {
    pub(crate) resources: Resources,
    pub(crate) store: Store,
    pub(crate) agent_registry: Arc<AgentRegistry>,
    pub(crate) panels: Panels,
    pub(crate) registry: TaskRegistry,
    pub(crate) mcp_servers: McpServers,
    pub(crate) delegates: Delegates,
    pub(crate) callbacks: Callbacks,
    /// By session. They outlast a session's task, which retires when it is idle.
    pub(crate) background: Mutex<HashMap<SessionId, Arc<Background>>>,
    /// Sessions run here, whichever runtime asks for them.
    pub(crate) runtime: tokio::runtime::Handle,
    /// Once it is cancelled, no turn starts.
    pub(crate) stopping: CancellationToken,
}

impl Deref for Sessions {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Sessions {
    /// Settles the turns that were running when the server last stopped.
    pub async fn start(resources: Resources) -> Result<Self> {
        let mcp_servers = McpServers::new(resources.agent_registry.paths().data_dir.join("secrets"));
        let sessions = Self(Arc::new(Shared {
            store: resources.store.clone(),
            agent_registry: resources.agent_registry.clone(),
            panels: resources.panels.clone(),
            resources,
            callbacks: Callbacks::default(),
            background: Mutex::default(),
            registry: TaskRegistry::default(),
            mcp_servers,
            delegates: Delegates::default(),
            runtime: tokio::runtime::Handle::current(),
            stopping: CancellationToken::new(),
        }));
        sessions.drop_strays().await?;
        // The next start tries again.
        _ = sessions.sweep_blank_sessions().await;
        for session_id in sessions.store.sessions_in_mid_turn().await? {
            if let Err(error) = sessions.open(&session_id).describe().await {
                tracing::warn!("session {session_id} cannot be opened: {error}");
            }
        }
        tokio::spawn(sessions.clone().relay(sessions.agent_registry.changes()));
        sessions.agent_registry.spawn_watcher();
        Ok(sessions)
    }

    /// Deletes the replays that were open, and the trials that were running, when the server last stopped.
    async fn drop_strays(&self) -> Result<()> {
        let replays = self.store.all_replays().await?;
        for id in replays.into_iter().chain(self.store.stray_trials().await?) {
            if let Err(error) = self.open(&id).delete().await {
                tracing::warn!("the replay or run {id} cannot be deleted: {error}");
            }
        }
        Ok(())
    }

    /// Deletes the old sessions in which nothing has happened or been attached.
    async fn sweep_blank_sessions(&self) -> Result<()> {
        let mut blank = self.store.blank_sessions(now_ms() - BLANK_SESSION_MS).await?;
        let sessions = self.clone();
        let unused = blocking(move || {
            blank.retain(|id| !sessions.has_uploads(id));
            blank
        });
        for id in self.store.delete_blank_sessions(&unused.await?).await? {
            _ = tokio::fs::remove_dir_all(self.upload_folder(&id)).await;
            // This leaves a folder that holds anything.
            _ = tokio::fs::remove_dir(self.scratch_folder(&id)).await;
        }
        Ok(())
    }

    /// Gives the handle for one session's calls. This is the one place where its owner could be checked.
    pub fn open<'a>(&'a self, id: &'a SessionId) -> SessionHandle<'a> {
        SessionHandle { sessions: self, id }
    }

    /// Stops every turn, keeping its text, and closes the database.
    pub async fn shut_down(&self) {
        self.stopping.cancel();
        let open = self.registry.open_ids();
        join_all(open.iter().map(|id| self.open(id).in_task(|task| Box::pin(task.shut_down())))).await;
        let background: Vec<_> = self.background.lock().drain().map(|(_, commands)| commands).collect();
        let stopped = join_all(background.iter().map(|commands| commands.stop_all()));
        tokio::join!(self.mcp_servers.shut_down(), self.delegates.shut_down(), stopped);
        self.store.close().await;
    }

    /// The MCP servers that all sessions share.
    pub fn mcp_servers(&self) -> &McpServers {
        &self.mcp_servers
    }

    /// A session's background commands.
    pub(crate) fn background_of(&self, session_id: &SessionId) -> Arc<Background> {
        self.background.lock().entry(session_id.to_owned()).or_default().clone()
    }

    /// The agents and their models, as clients see them.
    pub fn agents(&self) -> Vec<AgentInfo> {
        self.agent_registry.agents().iter().map(|agent| agent.info()).collect()
    }

    /// Gives a feed of the changes to the session list, the agents, the panels, the presets and the library.
    pub fn watch(&self) -> Feed {
        self.resources.announcer.subscribe()
    }

    /// Lists the sessions, the most recently active first.
    pub async fn list_sessions(&self) -> Result<Vec<SessionSummary>> {
        Ok(self.store.list_sessions().await?)
    }

    pub async fn session_page(&self, filter: &SessionFilter) -> Result<SessionPage> {
        if filter.before.is_some() && filter.position().is_none() || filter.limit == Some(0) {
            return Err(ApiError::invalid("`limit` is 1 or more, and `before` is the `next` of a page."));
        }
        check_search(&filter.title)?;
        Ok(self.store.session_page(filter).await?)
    }

    /// Deletes those of the sessions that are still there.
    pub async fn delete_sessions(&self, ids: Vec<SessionId>) -> Result<()> {
        self.delete_all(ids, Deletion::Batch).await
    }

    /// Deletes sessions without a person's asking, and so keeps the database's copy from before an upgrade.
    pub async fn prune_sessions(&self, ids: Vec<SessionId>) -> Result<()> {
        self.delete_all(ids, Deletion::Pruning).await
    }

    async fn delete_all(&self, ids: Vec<SessionId>, deletion: Deletion) -> Result<()> {
        for id in &ids {
            match self.open(id).delete_as(deletion).await {
                Err(error) if error.code != ErrorCode::NotFound => return Err(error),
                _ => {}
            }
        }
        if ids.is_empty() { Ok(()) } else { Ok(self.store.erase_deleted().await?) }
    }

    /// Makes a session, and lists it.
    pub async fn create_session(&self, request: NewSession) -> Result<Session> {
        let agent = self.agent_registry.agent(request.agent_id.as_deref())?;
        let folder = request.working_dir.as_deref().map(working_dir).transpose()?;
        let mut attributes = self.first_attributes(&agent, folder);
        attributes.apply(&self.first_skills(&agent, &attributes.working_dir, request.preset.as_deref()).await?);
        let session = self.open(&self.insert_session(attributes, SessionKind::Chat).await?).describe().await?;
        self.announce(LiveMessage::SessionListed { session: session.summary.clone() });
        Ok(session)
    }

    /// Gives the id of a session in which nothing has happened, and which nobody else has. One that stays so is swept up in time.
    ///
    /// It works in `folder` if that is still there, and otherwise in its agent's.
    pub async fn blank_session(&self, folder: Option<&str>) -> Result<SessionId> {
        let mut attributes = Attributes::default();
        if let Ok(agent) = self.agent_registry.agent(None) {
            attributes =
                self.first_attributes(&agent, folder.filter(|it| !it.is_empty()).and_then(|it| working_dir(it).ok()));
            attributes.apply(&self.first_skills(&agent, &attributes.working_dir, None).await?);
        }
        self.insert_session(attributes, SessionKind::Blank).await
    }

    /// The files of the skills that were last read or inlined, the newest first.
    pub async fn recent_skills(&self) -> Result<Vec<String>> {
        Ok(self.store.recent_skill_paths().await?)
    }

    /// Finds the newest messages and answers, in any session, that hold every word of `query`.
    pub async fn search(&self, query: &str) -> Result<Vec<SearchHit>> {
        check_search(query)?;
        Ok(self.store.search(query).await?)
    }

    pub(crate) fn announce(&self, message: LiveMessage) {
        self.resources.announcer.send(message);
    }

    pub(crate) fn agent(&self, agent_id: &str) -> Result<Arc<Agent>> {
        self.agent_registry.agent(Some(agent_id))
    }

    /// Passes the agent registry's changes on to clients, and to open sessions, whose skill folders may have changed.
    async fn relay(self, mut changes: Receiver<RegistryChange>) {
        loop {
            match changes.recv().await {
                Ok(RegistryChange::Builtin(models)) => self.announce(LiveMessage::BuiltinChanged { models }),
                Ok(RegistryChange::Agents) | Err(RecvError::Lagged(_)) => {
                    self.announce(LiveMessage::AgentsChanged);
                    self.follow_libraries().await;
                }
                Err(RecvError::Closed) => return,
            }
        }
    }

    /// Moves each open session to the library that it should now have.
    pub(crate) async fn follow_libraries(&self) {
        let open = self.registry.open_ids();
        join_all(open.iter().map(|id| self.open(id).with_task(|task| task.follow_library()))).await;
    }

    fn first_attributes(&self, agent: &Agent, folder: Option<String>) -> Attributes {
        let working_dir = folder.unwrap_or_else(|| self.first_folder(agent));
        let approval_mode = self.remembered_mode(&working_dir);
        Attributes { agent_id: agent.id().to_owned(), working_dir, approval_mode, ..Attributes::default() }
    }

    pub(crate) async fn insert_session(&self, attributes: Attributes, kind: SessionKind) -> Result<SessionId> {
        let mut record = SessionRecord { kind, ..new_record(attributes)? };
        self.settle_folder(&record.id, &mut record.attributes, None).await?;
        self.store.create_session(&record).await?;
        Ok(record.id)
    }
}

fn check_search(query: &str) -> Result<()> {
    if query.chars().count() > MAX_SEARCH_CHARS {
        return Err(ApiError::new(ErrorCode::TooLarge, format!("A search has at most {MAX_SEARCH_CHARS} characters.")));
    }
    Ok(())
}

pub(crate) fn new_record(attributes: Attributes) -> Result<SessionRecord> {
    let mut random = [0; 10];
    getrandom::fill(&mut random).map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))?;
    let (id, now) = (hex::encode(random), now_ms());
    Ok(SessionRecord {
        id: id.into(),
        attributes,
        revision: 0,
        last_seq: 0,
        kind: SessionKind::Chat,
        unread: false,
        created_at: now,
        updated_at: now,
    })
}
