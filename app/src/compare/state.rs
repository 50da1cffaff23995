//! An open comparison: the choices for the next replay, and the last one that was started.

use std::sync::Arc;

use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{AgentInfo, Attributes, Catalog, ChatSnapshot, SessionId, SkillDifference, calls};

use crate::state::Chat;
use crate::transport::call;
use crate::ui::{PageAction, Query};

/// The state of an open comparison.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub chat: Chat,
    pub seq: u64,
    /// The choices have been set to what the turn used.
    pub is_loaded: RwSignal<bool>,
    pub choices: RwSignal<Attributes>,
    pub agent: Memo<Option<AgentInfo>>,
    /// Of the chosen agent.
    pub catalog: RwSignal<Option<Arc<Catalog>>>,
    pub starting: PageAction,
    pub replay: RwSignal<Option<ChatSnapshot>>,
    /// From the original to the replay or, before there is one, to the files on disk.
    pub differences: RwSignal<Vec<SkillDifference>>,
    pub error: RwSignal<Option<String>>,
}

impl Comparison {
    pub fn new(chat: Chat, seq: u64) -> Self {
        let choices = RwSignal::new(Attributes::default());
        let agent = Memo::new(move |_| {
            let agent_id = &choices.read().agent_id;
            chat.app.agents.read().iter().find(|agent| agent.agent_id == *agent_id).cloned()
        });
        let starting = PageAction::new();
        let comparison = Self {
            chat,
            seq,
            is_loaded: RwSignal::new(false),
            choices,
            agent,
            catalog: RwSignal::new(None),
            starting,
            replay: RwSignal::new(None),
            differences: RwSignal::default(),
            error: starting.error,
        };
        comparison.load();
        let query = Query::new();
        Effect::new(move || comparison.follow_catalog(query));
        comparison
    }

    fn load(self) {
        let session_id = self.chat.session.id();
        Query::new().run(call(calls::LoadReplaySetup { session_id, turn_seq: self.seq }), move |answer| match answer {
            Ok(setup) => {
                self.choices.set(setup.choices);
                self.differences.set(setup.differences);
                self.is_loaded.set(true);
            }
            Err(error) => {
                self.error.set(Some(format!("The turn's choices could not be loaded. {error} Close and try again.")))
            }
        });
    }

    fn follow_catalog(self, query: Query) {
        query.cancel();
        let Some(agent) = self.agent.get().filter(|agent| agent.skills_unavailable.is_none()) else { return };
        if self.chat.setup.agent.read().as_ref().is_some_and(|own| own.agent_id == agent.agent_id) {
            return self.catalog.set(self.chat.skills.catalog.get());
        }
        self.catalog.set(None);
        let folder = self.choices.read_untracked().working_dir.clone();
        let request =
            call(calls::FolderCatalog { agent_id: agent.agent_id.clone().into(), working_dir: folder.into() });
        query.run(request, move |answer| match answer {
            Ok(catalog) => self.catalog.set(Some(Arc::new(catalog))),
            Err(error) => self.error.set(Some(format!("The skills could not be loaded. {error}"))),
        });
    }

    /// Starts a replay. It takes the place of the last, whose view then drops it.
    pub fn run(self) {
        let (session_id, mut choices) = (self.chat.session.id(), self.choices.get_untracked());
        if self.agent.read_untracked().as_ref().is_some_and(|agent| agent.skills_unavailable.is_some()) {
            choices.selected_skill_ids.clear();
        }
        let request = call(calls::StartReplay { session_id, turn_seq: self.seq, choices }).inspect_ok(move |replay| {
            // The dialog was closed meanwhile, so no view will drop it.
            if self.replay.is_disposed() {
                drop_replay(replay.snapshot.session.summary.session_id.clone());
            }
        });
        self.starting.run("The replay did not start.", request, move |replay| {
            self.differences.set(replay.differences);
            self.replay.set(Some(replay.snapshot));
        });
    }
}

/// Deletes a replay's session. If this fails, the server deletes it when it next starts.
pub fn drop_replay(replay_id: SessionId) {
    spawn_local(async move { _ = call(calls::EndReplay { replay_id, keep: false }).await });
}
