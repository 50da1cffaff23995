//! What a chat's next turn runs with.

use leptos::prelude::*;
use skilldock_protocol::{AgentInfo, Attributes, AttributesPatch, ModelInfo, Provider, Skill};
use skilldock_viewmodel::chat::SyncedAttributes;

use super::{OutboxState, SessionState};
use crate::server_fns::update_attributes;

/// A chat's attributes, the agent and model that they name, and the way to change them.
#[derive(Clone, Copy)]
pub struct SetupState {
    pub session: SessionState,
    /// The server's copy, with this tab's unconfirmed changes on top.
    pub attributes: Memo<Attributes>,
    pub agent: Memo<Option<AgentInfo>>,
    /// The model for the next turn, if the agent offers it.
    pub model: Memo<Option<ModelInfo>>,
    pub is_builtin: Memo<bool>,
    /// Whether the built-in model is to answer, and is not on the server's disk yet.
    pub awaits_model: Memo<bool>,
    pub(super) synced: RwSignal<SyncedAttributes>,
    outbox: OutboxState,
}

impl SetupState {
    pub(super) fn new(
        outbox: OutboxState,
        synced: RwSignal<SyncedAttributes>,
        agents: RwSignal<Vec<AgentInfo>>,
    ) -> Self {
        let attributes = Memo::new(move |_| synced.read().preview());
        let agent = Memo::new(move |_| {
            let agent_id = attributes.read().agent_id.clone();
            agents.read().iter().find(|agent| agent.agent_id == agent_id).cloned()
        });
        let model = Memo::new(move |_| {
            let chosen = attributes.read().model.clone();
            let agent = agent.read();
            agent.as_ref()?.models.iter().find(|model| chosen.as_ref().is_none_or(|id| *id == model.id)).cloned()
        });
        let is_builtin =
            Memo::new(move |_| agent.read().as_ref().is_some_and(|agent| agent.provider == Some(Provider::Builtin)));
        let awaits_model = Memo::new(move |_| is_builtin.get() && model.read().is_none());
        Self { session: outbox.session, attributes, agent, model, is_builtin, awaits_model, synced, outbox }
    }

    /// The revision of the attributes that the server has confirmed.
    pub fn revision(self) -> u64 {
        self.synced.read().revision()
    }

    /// Whether the agent has our tools and MCP servers, and not those of another program.
    pub fn runs_own_tools(self) -> bool {
        self.agent.read().as_ref().is_some_and(AgentInfo::can_replay)
    }

    /// Whether the chat has an agent that takes skills.
    pub fn offers_skills(self) -> bool {
        self.agent.read().as_ref().is_some_and(|agent| agent.skills_unavailable.is_none())
    }

    /// Shows a change at once and sends it. It is undone if the server refuses it.
    pub fn change(self, patch: AttributesPatch) {
        let was_settled = self.synced.read_untracked().is_settled();
        self.synced.write().push(patch);
        if was_settled {
            self.session.spawn(Box::pin(self.send_patches()));
        }
    }

    /// Selects a skill, or deselects it.
    pub fn toggle_skill(self, skill: &Skill) {
        let patch = self.attributes.read_untracked().toggle_skill(skill);
        self.change(patch);
    }

    async fn send_patches(self) {
        let next = move || self.synced.read_untracked().next_patch().cloned();
        while let Some(patch) = next() {
            let answer = update_attributes(self.session.id(), patch).await;
            self.synced.write().finish_patch();
            match answer {
                Ok(session) => self.synced.write().confirm(session.attributes, session.revision),
                Err(error) => {
                    self.session.error.set(Some(format!("The change was not saved. {error}")));
                    self.outbox.cancel_unsent();
                }
            }
        }
        self.outbox.flush();
    }
}
