//! What stands in the agent's form, and the draft that it makes.

use leptos::prelude::*;
use skilldock_protocol::{AgentDraft, AgentSettings, ConnectionSettings, KeyChange, Provider};

use super::service::Service;

/// The values in the agent's form.
#[derive(Clone, Copy, Default)]
pub struct Form {
    /// The agent that the form was filled from.
    pub saved: RwSignal<AgentSettings>,
    pub name: RwSignal<String>,
    /// None stands for the first connection found on the machine.
    pub service: RwSignal<Option<Service>>,
    pub address: RwSignal<String>,
    pub command: RwSignal<String>,
    pub typed_key: RwSignal<String>,
    pub key_variable: RwSignal<String>,
    pub drops_stored_key: RwSignal<bool>,
    /// The address to which the person has let the stored key go.
    pub key_may_go_to: RwSignal<Option<String>>,
    pub models: RwSignal<Vec<String>>,
    pub context_tokens: RwSignal<String>,
    pub system_prompt: RwSignal<String>,
    pub max_steps: RwSignal<String>,
    pub working_dir: RwSignal<String>,
    pub has_own_folders: RwSignal<bool>,
    pub folders: RwSignal<Vec<String>>,
    pub make_default: RwSignal<bool>,
}

impl Form {
    pub fn new(agent: AgentSettings) -> Self {
        let form = Self::default();
        form.make_default.set(agent.agent_id.is_empty());
        form.fill(agent);
        form
    }

    pub fn fill(self, agent: AgentSettings) {
        self.saved.set(agent.clone());
        self.name.set(agent.display_name);
        self.service.set(agent.connection.as_ref().map(Service::of));
        self.fill_connection(agent.connection.unwrap_or_default());
        self.typed_key.set(String::new());
        self.drops_stored_key.set(false);
        self.system_prompt.set(agent.system_prompt);
        self.max_steps.set(agent.max_steps.map(|steps| steps.to_string()).unwrap_or_default());
        self.working_dir.set(agent.working_dir);
        self.has_own_folders.set(agent.skills_roots.is_some());
        self.folders.set(agent.skills_roots.unwrap_or_default());
    }

    fn fill_connection(self, connection: ConnectionSettings) {
        self.address.set(connection.base_url);
        self.command.set(connection.command);
        self.key_variable.set(connection.api_key_env);
        self.models.set(connection.models);
        self.context_tokens.set(connection.context_tokens.map(|tokens| tokens.to_string()).unwrap_or_default());
    }

    /// Switches the service, and drops the key, which must not go to another. The saved service comes back whole.
    pub fn choose_service(self, service: Option<Service>) {
        let suggested_name = |service: Option<Service>| service.map_or("", Service::short_name);
        if self.is_new() && self.name.get_untracked() == suggested_name(self.service.get_untracked()) {
            self.name.set(suggested_name(service).to_owned());
        }
        let saved = self.saved.get_untracked().connection.filter(|saved| Some(Service::of(saved)) == service);
        self.drops_stored_key.set(saved.is_none());
        self.typed_key.set(String::new());
        self.fill_connection(saved.or(service.map(Service::connection)).unwrap_or_default());
        self.service.set(service);
    }

    pub fn is_new(self) -> bool {
        self.saved.read_untracked().agent_id.is_empty()
    }

    pub fn is_untouched(self) -> bool {
        let draft = untrack(|| self.draft());
        draft.key == KeyChange::Keep && draft.agent == *self.saved.read_untracked()
    }

    /// Whether the service is reached at an address, so that it has a key and a list of models.
    pub fn is_remote(self) -> bool {
        self.service.get().is_some_and(|service| service.provider != Provider::Builtin && !service.is_program())
    }

    pub fn is_program(self) -> bool {
        self.service.get().is_some_and(Service::is_program)
    }

    pub fn carries_key(self) -> bool {
        self.key_may_go_to.get() == Some(self.address.get())
    }

    pub fn has_stored_key(self) -> bool {
        self.saved.read().connection.as_ref().is_some_and(|connection| connection.has_stored_key)
    }

    pub fn roots(self) -> Option<Vec<String>> {
        self.has_own_folders.get().then(|| {
            let folders = self.folders.read();
            folders.iter().map(|folder| folder.trim().to_owned()).filter(|folder| !folder.is_empty()).collect()
        })
    }

    pub fn draft(self) -> AgentDraft {
        let trimmed = |text: RwSignal<String>| text.read().trim().to_owned();
        let connection = self.service.get().map(|service| ConnectionSettings {
            provider: service.provider,
            base_url: trimmed(self.address),
            command: trimmed(self.command),
            api_key_env: trimmed(self.key_variable),
            has_stored_key: self.has_stored_key(),
            models: self.models.get(),
            context_tokens: self.context_tokens.read().parse().ok(),
        });
        let key = match trimmed(self.typed_key) {
            key if !key.is_empty() && self.is_remote() => KeyChange::Set(key),
            _ if self.has_stored_key() && self.drops_stored_key.get() => KeyChange::Remove,
            _ if self.carries_key() => KeyChange::Carry,
            _ => KeyChange::Keep,
        };
        let agent = AgentSettings {
            agent_id: self.saved.read().agent_id.clone(),
            display_name: trimmed(self.name),
            system_prompt: self.system_prompt.get(),
            max_steps: self.max_steps.read().parse().ok(),
            working_dir: trimmed(self.working_dir),
            skills_roots: self.roots(),
            connection,
            external: self.saved.read().external.clone(),
        };
        AgentDraft { agent, key, make_default: self.make_default.get() }
    }
}
