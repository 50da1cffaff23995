//! The open chat: its signals, and joining and leaving its session.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::reactive::owner::WeakOwner;
use leptos::task::spawn_local;
use skilldock_protocol::{
    AgentInfo, Attributes, Catalog, ChatSnapshot, ClientMessage, ControlAction, ErrorCode, ModelInfo, PROTOCOL_VERSION,
    Provider, Skill, Transcript, Turn, Unfinished, calls,
};

use super::attributes::SyncedAttributes;
use super::calls::LiveOutput;
use super::dock::DockState;
use super::outbox::Outgoing;
use super::panels::Offer;
use super::{Workspace, mark_document};
use crate::transport::call;
use crate::{server_fns, socket};

#[derive(Clone, Copy)]
pub struct Chat {
    pub workspace: Workspace,
    pub transcript: RwSignal<Transcript>,
    /// How many turns come before those in `transcript`.
    pub earlier_turns: RwSignal<usize>,
    /// Changes at most once an animation frame while text streams.
    pub unfinished: RwSignal<Unfinished>,
    pub progress: RwSignal<Option<String>>,
    pub live_output: RwSignal<LiveOutput>,
    pub running: Memo<bool>,
    /// The server's copy, with this tab's unconfirmed changes on top.
    pub attributes: Memo<Attributes>,
    pub agent: Memo<Option<AgentInfo>>,
    /// The model for the next turn, if the agent offers it.
    pub model: Memo<Option<ModelInfo>>,
    pub is_builtin: Memo<bool>,
    /// The built-in model is to answer, and is not on the server's disk yet.
    pub awaits_model: Memo<bool>,
    /// No message has been sent, or is on its way.
    pub is_empty: Memo<bool>,
    pub catalog: RwSignal<Option<Arc<Catalog>>>,
    /// Stands in for the catalogue until that is loaded.
    pub first_selected_skills: StoredValue<Vec<Skill>>,
    pub skills_menu_open: RwSignal<bool>,
    /// The turn whose comparison is open.
    pub compared_turn: RwSignal<Option<u64>>,
    /// It is shown beside the open chat, and takes no messages.
    pub is_replay: bool,
    pub dock: DockState,
    pub draft: RwSignal<String>,
    /// The skills, files and images that go with the draft.
    pub draft_items: RwSignal<Vec<skilldock_protocol::InputItem>>,
    pub outbox: RwSignal<Vec<Outgoing>>,
    /// The session has answered `hello` on the socket that is open now.
    pub joined: RwSignal<bool>,
    pub gone: RwSignal<bool>,
    pub error: RwSignal<Option<String>>,
    /// For a screen reader, when a turn ends or waits for an approval.
    pub announcement: RwSignal<&'static str>,
    /// Fires when the person does something whose result appears at the end of the transcript.
    pub show_latest: Trigger,
    pub(super) synced: RwSignal<SyncedAttributes>,
    /// A retry or resume that waits for changes to the attributes to land.
    pub(super) held_control: StoredValue<Option<ControlAction>>,
    pub(super) panel_offers: RwSignal<BTreeMap<String, Offer>>,
    pub(super) catalog_version: RwSignal<String>,
    pub(super) incoming: StoredValue<Unfinished>,
    pub(super) is_frame_requested: StoredValue<bool>,
    pub(super) owner: StoredValue<WeakOwner>,
    id: StoredValue<String>,
}

impl Chat {
    /// Makes this the open chat until the calling component is removed.
    pub fn open(workspace: Workspace, snapshot: ChatSnapshot) -> Self {
        let chat = Self::owned(workspace, snapshot);
        Effect::new(move || {
            untrack(|| {
                chat.restore_unsent();
                workspace.open_chat.get_value().inspect(|previous| previous.leave());
                workspace.open_chat.set_value(Some(chat));
                chat.join();
            });
            let owner = chat.owner.get_value().upgrade();
            on_cleanup(move || {
                if workspace.open_chat.get_value().is_some_and(|open| open.id == chat.id) {
                    chat.leave();
                }
                drop(owner);
            });
        });
        Effect::new(move || chat.load_catalog());
        Effect::new(move || workspace.chat_folder.set(chat.attributes.read().working_dir.clone()));
        chat
    }

    /// The signals get an owner of their own, so that work in flight can finish after the view has gone.
    pub(super) fn owned(workspace: Workspace, snapshot: ChatSnapshot) -> Self {
        let parent = workspace.owner.get_value().and_then(|owner| owner.upgrade());
        let owner = parent.map_or_else(Owner::new, |parent| parent.child());
        let chat = owner.with(|| Self::new(workspace, snapshot, owner.downgrade()));
        on_cleanup(move || drop(owner));
        chat
    }

    fn new(workspace: Workspace, snapshot: ChatSnapshot, owner: WeakOwner) -> Self {
        let ChatSnapshot { session, transcript, earlier_turns, catalog_version, selected_skills } = snapshot;
        let transcript = RwSignal::new(transcript);
        let synced = RwSignal::new(SyncedAttributes::new(session.attributes, session.revision));
        let attributes = Memo::new(move |_| synced.read().preview());
        let agent = Memo::new(move |_| {
            let agent_id = attributes.read().agent_id.clone();
            workspace.agents.read().iter().find(|agent| agent.agent_id == agent_id).cloned()
        });
        let model = Memo::new(move |_| {
            let chosen = attributes.read().model.clone();
            let agent = agent.read();
            agent.as_ref()?.models.iter().find(|model| chosen.as_ref().is_none_or(|id| *id == model.id)).cloned()
        });
        let is_builtin =
            Memo::new(move |_| agent.read().as_ref().is_some_and(|agent| agent.provider == Some(Provider::Builtin)));
        let outbox = RwSignal::new(Vec::<Outgoing>::new());
        Self {
            workspace,
            transcript,
            earlier_turns: RwSignal::new(earlier_turns),
            unfinished: RwSignal::default(),
            progress: RwSignal::new(None),
            live_output: RwSignal::default(),
            running: Memo::new(move |_| transcript.read().running_turn().is_some()),
            attributes,
            agent,
            model,
            is_builtin,
            awaits_model: Memo::new(move |_| is_builtin.get() && model.read().is_none()),
            is_empty: Memo::new(move |_| {
                let transcript = transcript.read();
                transcript.turns.is_empty() && transcript.queue.is_empty() && outbox.read().is_empty()
            }),
            catalog: RwSignal::new(None),
            first_selected_skills: StoredValue::new(selected_skills),
            skills_menu_open: RwSignal::new(false),
            compared_turn: RwSignal::new(None),
            is_replay: false,
            dock: DockState::new(attributes),
            panel_offers: RwSignal::default(),
            draft: RwSignal::default(),
            draft_items: RwSignal::default(),
            outbox,
            joined: RwSignal::new(false),
            gone: RwSignal::new(false),
            error: RwSignal::new(None),
            announcement: RwSignal::new(""),
            show_latest: Trigger::new(),
            synced,
            held_control: StoredValue::new(None),
            id: StoredValue::new(session.summary.session_id),
            catalog_version: RwSignal::new(catalog_version),
            incoming: StoredValue::default(),
            is_frame_requested: StoredValue::new(false),
            owner: StoredValue::new(owner),
        }
    }

    pub fn id(self) -> String {
        self.id.get_value()
    }

    /// Of the attributes that the server has confirmed.
    pub fn revision(self) -> u64 {
        self.synced.read().revision()
    }

    pub(super) fn has_id(self, session_id: &str) -> bool {
        *self.id.read_value() == session_id
    }

    /// Reads the turn that started at `seq`. A retry removes the turn that it replaces.
    pub fn with_turn<T>(self, seq: u64, read: impl FnOnce(&Turn) -> T) -> Option<T> {
        let turns = &self.transcript.read().turns;
        turns.binary_search_by_key(&seq, |turn| turn.seq).ok().map(|index| read(&turns[index]))
    }

    /// As `with_turn`, for a part that never changes.
    pub fn with_turn_untracked<T>(self, seq: u64, read: impl FnOnce(&Turn) -> T) -> Option<T> {
        untrack(|| self.with_turn(seq, read))
    }

    /// Runs `task` to its end, keeping the chat's signals alive until then.
    pub fn spawn(self, task: LocalBoxFuture<'static, ()>) {
        let owner = self.owner.get_value().upgrade();
        spawn_local(task.map(move |()| drop(owner)));
    }

    pub(super) fn join(self) {
        socket::send(&ClientMessage::Hello {
            protocol_version: PROTOCOL_VERSION,
            session_id: self.id(),
            after_seq: Some(self.transcript.read_untracked().last_seq),
            catalog_version: Some(self.catalog_version.get_untracked()),
        });
    }

    fn leave(self) {
        socket::send(&ClientMessage::Leave { session_id: self.id() });
        self.workspace.open_chat.set_value(None);
        mark_document("data-joined", None);
    }

    pub(super) fn set_joined(self, joined: bool) {
        self.joined.set(joined);
        if !self.is_replay {
            mark_document("data-joined", joined.then(|| self.id()).as_deref());
        }
    }

    /// Fetches the catalogue if the one held is out of date, and again after a reconnect if that failed.
    fn load_catalog(self) {
        let version = self.catalog_version.get();
        let is_offered = self.agent.read().as_ref().is_some_and(|agent| agent.skills_unavailable.is_none());
        let is_held = self.catalog.read_untracked().as_ref().is_some_and(|catalog| catalog.version == version);
        if is_held || !is_offered || !self.joined.get() {
            return;
        }
        self.spawn(Box::pin(async move {
            let answer = server_fns::load_catalog(self.id(), version.clone()).await;
            match answer {
                _ if *self.catalog_version.read_untracked() != version => {}
                Ok(catalog) => self.catalog.set(Some(Arc::new(catalog))),
                Err(failure) if failure.error.code == ErrorCode::Network => {}
                Err(error) => self.error.set(Some(format!("The skills could not be loaded. {error}"))),
            }
        }));
    }

    /// Has the server search again for skills and models.
    pub async fn refresh(self) {
        match call(calls::Refresh { session_id: self.id() }).await {
            Ok(()) => {
                self.catalog_version.notify();
                self.workspace.reload();
            }
            Err(error) => self.error.set(Some(format!("Skills and models were not refreshed. {error}"))),
        }
    }
}
