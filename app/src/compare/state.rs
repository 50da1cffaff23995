//! An open comparison: the choices for the next replay, and the last one that was started.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{AgentInfo, Attributes, Catalog, ChatSnapshot, SkillDifference, calls};

use crate::state::Chat;
use crate::transport::call;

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
    pub is_starting: RwSignal<bool>,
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
            chat.workspace.agents.read().iter().find(|agent| agent.agent_id == *agent_id).cloned()
        });
        let comparison = Self {
            chat,
            seq,
            is_loaded: RwSignal::new(false),
            choices,
            agent,
            catalog: RwSignal::new(None),
            is_starting: RwSignal::new(false),
            replay: RwSignal::new(None),
            differences: RwSignal::default(),
            error: RwSignal::new(None),
        };
        spawn_local(comparison.load(chat.session.id()));
        Effect::new(move || comparison.follow_catalog());
        comparison
    }

    async fn load(self, session_id: String) {
        match call(calls::LoadReplaySetup { session_id, turn_seq: self.seq }).await {
            Ok(setup) => {
                self.choices.try_set(setup.choices);
                self.differences.try_set(setup.differences);
                self.is_loaded.try_set(true);
            }
            Err(error) => self.fail(format!("The turn's choices could not be loaded. {error} Close and try again.")),
        }
    }

    fn follow_catalog(self) {
        let Some(agent) = self.agent.get().filter(|agent| agent.skills_unavailable.is_none()) else { return };
        if self.chat.setup.agent.read().as_ref().is_some_and(|own| own.agent_id == agent.agent_id) {
            return self.catalog.set(self.chat.skills.catalog.get());
        }
        self.catalog.set(None);
        let folder = self.choices.read_untracked().working_dir.clone();
        spawn_local(async move {
            let answer = call(calls::FolderCatalog { agent_id: agent.agent_id.clone(), working_dir: folder }).await;
            match answer {
                _ if self.choices.try_with_untracked(|now| now.agent_id == agent.agent_id) != Some(true) => {}
                Ok(catalog) => self.catalog.set(Some(Arc::new(catalog))),
                Err(error) => self.fail(format!("The skills could not be loaded. {error}")),
            }
        });
    }

    /// The new replay takes the place of the last, whose view then drops it.
    pub fn run(self) {
        if self.is_starting.get_untracked() {
            return;
        }
        self.is_starting.set(true);
        self.error.set(None);
        let (session_id, mut choices) = (self.chat.session.id(), self.choices.get_untracked());
        if self.agent.read_untracked().as_ref().is_some_and(|agent| agent.skills_unavailable.is_some()) {
            choices.selected_skill_ids.clear();
        }
        spawn_local(async move {
            let answer = call(calls::StartReplay { session_id, turn_seq: self.seq, choices }).await;
            let is_closed = self.is_starting.try_set(false).is_some();
            match answer {
                Ok(replay) if is_closed => drop_replay(replay.snapshot.session.summary.session_id),
                Ok(replay) => {
                    self.differences.set(replay.differences);
                    self.replay.set(Some(replay.snapshot));
                }
                Err(error) => self.fail(format!("The replay did not start. {error}")),
            }
        });
    }

    pub fn fail(self, message: String) {
        self.error.try_set(Some(message));
    }
}

/// If this fails, the server drops it when it next starts.
pub fn drop_replay(replay_id: String) {
    spawn_local(async move { _ = call(calls::EndReplay { replay_id, keep: false }).await });
}
