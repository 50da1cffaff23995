//! Programs that are installed, and that no agent uses yet.

use std::path::Path;

use skilldock_config::{AgentConfig, ChatConfig};
use skilldock_protocol::{AgentSettings, Provider};

use crate::program::installed;
use crate::settings::settings_of;
use crate::{Agent, AgentRegistry};

impl AgentRegistry {
    /// The unused programs, each as the agent that it would be, with no id.
    pub fn unused_programs(&self) -> Vec<Agent> {
        let agents = self.agents();
        let is_used = |found: &ChatConfig| agents.iter().flat_map(|agent| &agent.chat).any(|chat| runs(chat, found));
        let agent = |(name, chat): (String, ChatConfig)| {
            let config = AgentConfig { display_name: Some(name), chat: Some(chat.clone()), ..AgentConfig::default() };
            Agent::new(config, Some(chat), self.context.clone())
        };
        installed().into_iter().filter(|(_, found)| !is_used(found)).map(agent).collect()
    }

    /// The unused programs, ready for [`AgentRegistry::save_agent`].
    pub fn program_offers(&self) -> Vec<AgentSettings> {
        self.unused_programs().iter().map(|agent| settings_of(&agent.config)).collect()
    }
}

/// A config may reach the same program by another path, or through `npx`.
fn runs(configured: &ChatConfig, found: &ChatConfig) -> bool {
    let name = found.command.as_deref().and_then(|command| Path::new(command).file_stem()?.to_str());
    configured.provider == found.provider
        && (found.provider == Provider::Codex || name.is_some_and(|name| configured.command_line().contains(name)))
}
