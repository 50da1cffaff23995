//! What outlives any one chat: the agents, the session list and the link to the server.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::reactive::owner::WeakOwner;
use leptos::task::spawn_local;
use skilldock_protocol::{
    AgentInfo, AgentSettings, BuiltinModel, ClientMessage, LiveMessage, Overview, PanelList, ServerMessage,
    SessionFilter, SessionId, SessionSummary, calls,
};

use super::outbox::send_waiting;
use super::{Chat, DraftState, mark_document};
use crate::socket::{self, SocketEvent};
use crate::transport::{FirstAnswer, call, first_answer};
use crate::ui::{Query, ignore_second_clicks, spawn_action};

/// A browser does not say why a socket was refused, so after this many failures HTTP is asked.
const FAILURES_BEFORE_ACCESS_CHECK: u32 = 4;

/// The state that every page shares. It is in the context of all views.
#[derive(Clone, Copy)]
pub struct AppState {
    /// The page is hydrated, so that its controls work.
    pub ready: RwSignal<bool>,
    pub reconnecting: RwSignal<bool>,
    /// The browser shows this tab.
    pub visible: RwSignal<bool>,
    pub agents: RwSignal<Vec<AgentInfo>>,
    /// Fires when the server says that the agents, their models or the config file changed.
    pub agents_changed: Trigger,
    /// Fires when the library page may be out of date.
    pub library_changed: Trigger,
    /// The project folder of the chat that was last open, or empty.
    pub chat_folder: RwSignal<String>,
    pub presets_changed: Trigger,
    /// Fires when a grant or a folder's trust may have changed.
    pub permissions_changed: Trigger,
    /// The smallest first. Empty in a build without the built-in model.
    pub builtin_models: RwSignal<Vec<BuiltinModel>>,
    /// Agent programs on this machine that no agent uses.
    pub installed: RwSignal<Vec<AgentSettings>>,
    /// Why the config file, as it now is, is not in force.
    pub config_problem: RwSignal<Option<String>>,
    /// The pages that have been loaded, the most recently active first.
    pub sessions: RwSignal<Vec<SessionSummary>>,
    /// Where the next page starts, if there is one.
    pub older_sessions: RwSignal<Option<String>>,
    /// The chats that were deleted while this page was open.
    pub deleted_sessions: RwSignal<Vec<SessionId>>,
    /// Empty until the page has connected.
    pub panels: RwSignal<PanelList>,
    /// The sidebar covers the page, as it does on a narrow screen.
    pub sheet_open: RwSignal<bool>,
    pub palette_open: RwSignal<bool>,
    pub error: RwSignal<Option<String>>,
    pub(super) open_chat: StoredValue<Option<Chat>>,
    pub(super) open_draft: StoredValue<Option<DraftState>>,
    /// The hidden sessions on show: a replay, a subagent or a trial. One may be opened from within another.
    pub(super) replays: StoredValue<Vec<Chat>>,
    pub(super) owner: StoredValue<Option<WeakOwner>>,
    /// How often the socket has opened.
    pub(super) connections: RwSignal<u32>,
    /// How often the server has said of each panel that what it holds changed.
    pub(super) panel_changes: RwSignal<BTreeMap<String, u32>>,
    pub(super) panels_query: Query,
    first_overview: FirstAnswer<Overview>,
    is_seeded: StoredValue<bool>,
    overview_query: Query,
    /// Changes that came while the overview was on its way, which its answer may not hold.
    changes_during_reload: StoredValue<Option<Vec<ListChange>>>,
    /// The same for the built-in models, of which each message holds all.
    builtin_changed_during_reload: StoredValue<bool>,
}

#[derive(Clone)]
enum ListChange {
    Listed(SessionSummary),
    Deleted(SessionId),
}

impl ListChange {
    fn apply(self, sessions: &mut Vec<SessionSummary>) {
        match self {
            Self::Deleted(id) => sessions.retain(|session| session.session_id != id),
            Self::Listed(listed) => {
                sessions.retain(|session| session.session_id != listed.session_id);
                let place = sessions.partition_point(|session| session.updated_at > listed.updated_at);
                sessions.insert(place, listed);
            }
        }
    }
}

impl AppState {
    /// Makes the page's state, and connects it once the page is hydrated.
    pub fn provide() -> Self {
        let app = Self {
            ready: RwSignal::new(false),
            reconnecting: RwSignal::new(false),
            visible: RwSignal::new(true),
            agents: RwSignal::default(),
            agents_changed: Trigger::new(),
            library_changed: Trigger::new(),
            chat_folder: RwSignal::default(),
            presets_changed: Trigger::new(),
            permissions_changed: Trigger::new(),
            builtin_models: RwSignal::default(),
            installed: RwSignal::default(),
            config_problem: RwSignal::new(None),
            sessions: RwSignal::default(),
            older_sessions: RwSignal::default(),
            deleted_sessions: RwSignal::default(),
            panels: RwSignal::default(),
            connections: RwSignal::new(0),
            panel_changes: RwSignal::default(),
            panels_query: Query::new(),
            sheet_open: RwSignal::new(false),
            palette_open: RwSignal::new(false),
            error: RwSignal::new(None),
            open_chat: StoredValue::new(None),
            open_draft: StoredValue::new(None),
            replays: StoredValue::new(Vec::new()),
            owner: StoredValue::new(Owner::current().map(|owner| owner.downgrade())),
            first_overview: first_answer(|| call(calls::LoadOverview {})),
            is_seeded: StoredValue::new(false),
            overview_query: Query::new(),
            changes_during_reload: StoredValue::new(None),
            builtin_changed_during_reload: StoredValue::new(false),
        };
        provide_context(app);
        Effect::new(move || {
            app.ready.set(true);
            ignore_second_clicks();
            let note_visibility = move || app.visible.set(!document().hidden());
            note_visibility();
            let listener = window_event_listener_untyped("visibilitychange", move |_| note_visibility());
            on_cleanup(move || listener.remove());
            spawn_local(socket::run(move |event| app.on_socket_event(event)));
            spawn_local(async { mark_document("data-hydrated", Some("true")) });
        });
        app
    }

    pub fn current() -> Self {
        expect_context()
    }

    /// The open chat, if the page shows one.
    pub fn current_chat(self) -> Option<Chat> {
        self.open_chat.try_get_value().flatten()
    }

    /// Waits until the signals hold the overview that the server rendered with.
    pub async fn loaded(self) {
        let overview = self.first_overview.await;
        let mut is_seeded = self.is_seeded.write_value();
        // A failure is shown by the reload that follows the socket's opening.
        if let (false, Ok(overview)) = (*is_seeded, overview) {
            *self.agents.write_untracked() = overview.agents;
            *self.sessions.write_untracked() = overview.sessions;
            *self.older_sessions.write_untracked() = overview.older_sessions;
            *self.builtin_models.write_untracked() = overview.builtin_models;
            *self.installed.write_untracked() = overview.installed;
            *self.config_problem.write_untracked() = overview.config_problem;
        }
        *is_seeded = true;
    }

    pub fn reload(self) {
        self.changes_during_reload.set_value(Some(Vec::new()));
        self.builtin_changed_during_reload.set_value(false);
        self.overview_query.run(call(calls::LoadOverview {}), move |answer| {
            let changes = self.changes_during_reload.write_value().take();
            match answer {
                Ok(Overview { agents, mut sessions, older_sessions, builtin_models, installed, config_problem }) => {
                    changes.into_iter().flatten().for_each(|change| change.apply(&mut sessions));
                    self.agents.set(agents);
                    self.sessions.set(sessions);
                    self.older_sessions.set(older_sessions);
                    self.installed.set(installed);
                    self.config_problem.set(config_problem);
                    if !self.builtin_changed_during_reload.get_value() {
                        self.builtin_models.set(builtin_models);
                    }
                }
                Err(_) if self.reconnecting.get_untracked() => {}
                Err(error) => self.error.set(Some(format!("The list of chats could not be loaded. {error}"))),
            }
        });
    }

    pub fn remove_session(self, session_id: SessionId) {
        if let Some(chat) = self.open_chat.get_value().filter(|chat| chat.session.has_id(&session_id)) {
            chat.session.gone.set(true);
        }
        self.deleted_sessions.write().push(session_id.clone());
        self.change_list(ListChange::Deleted(session_id));
    }

    /// Adds the next page to the list.
    pub fn load_older_sessions(self) {
        let before = self.older_sessions.get_untracked();
        let request = call(calls::ListSessions { filter: SessionFilter::sidebar(before.clone()) });
        spawn_action(self.error, "Older chats could not be loaded.", request, move |page| {
            if self.older_sessions.get_untracked() == before {
                self.older_sessions.set(page.next);
                self.add_sessions(page.sessions);
            }
        });
    }

    /// Adds chats that the list lacks, such as those that a search found.
    pub fn add_sessions(self, found: Vec<SessionSummary>) {
        self.sessions.update(|sessions| {
            for session in
                found.into_iter().filter(|it| !self.deleted_sessions.read_untracked().contains(&it.session_id))
            {
                if sessions.iter().all(|known| known.session_id != session.session_id) {
                    ListChange::Listed(session).apply(sessions);
                }
            }
        });
    }

    fn change_list(self, change: ListChange) {
        if let Some(changes) = self.changes_during_reload.write_value().as_mut() {
            changes.push(change.clone());
        }
        self.sessions.update(|sessions| change.apply(sessions));
    }

    fn on_socket_event(self, event: SocketEvent) {
        let (chat, replays) = (self.open_chat.get_value(), self.replays.get_value());
        match event {
            SocketEvent::Opened => {
                self.reconnecting.set(false);
                socket::send(&ClientMessage::Watch);
                chat.into_iter().chain(replays).for_each(Chat::join);
                // On the first connection, the chat in the address may not have opened yet.
                let path = window().location().pathname().unwrap_or_default();
                let addressed =
                    path.strip_prefix("/chat/").filter(|_| self.connections.get_untracked() == 0).map(str::to_owned);
                spawn_local(send_waiting(chat.map(|chat| chat.session.id()).or(addressed.map(SessionId::from))));
                self.reload();
                self.reload_panels();
                self.library_changed.notify();
                *self.connections.write() += 1;
            }
            SocketEvent::Lost { failures } => {
                self.reconnecting.set(true);
                chat.into_iter().chain(replays).for_each(|chat| chat.session.set_joined(false));
                if failures >= FAILURES_BEFORE_ACCESS_CHECK {
                    self.reload();
                }
            }
            SocketEvent::Message(message) => match *message {
                ServerMessage::Live(LiveMessage::SessionListed { session }) => {
                    self.change_list(ListChange::Listed(session));
                }
                ServerMessage::Live(LiveMessage::SessionDeleted { session_id }) => self.remove_session(session_id),
                ServerMessage::Live(LiveMessage::AgentsChanged) => {
                    self.agents_changed.notify();
                    self.library_changed.notify();
                    self.reload();
                }
                ServerMessage::Live(LiveMessage::BuiltinChanged { models }) => {
                    self.builtin_changed_during_reload.set_value(true);
                    self.builtin_models.set(models);
                }
                ServerMessage::Live(LiveMessage::LibraryChanged) => self.library_changed.notify(),
                ServerMessage::Live(LiveMessage::PanelsChanged) => self.reload_panels(),
                ServerMessage::Live(LiveMessage::PresetsChanged) => self.presets_changed.notify(),
                ServerMessage::Live(LiveMessage::PermissionsChanged) => self.permissions_changed.notify(),
                ServerMessage::Live(LiveMessage::PanelChanged { panel_id }) => {
                    *self.panel_changes.write().entry(panel_id).or_default() += 1;
                }
                message => {
                    for replay in replays {
                        replay.receive(message.clone());
                    }
                    if let Some(chat) = chat {
                        chat.receive(message);
                    }
                }
            },
        }
    }
}
