//! Programs that are installed, and that no agent uses yet.

use std::path::Path;

use skilldock_config::{AgentConfig, ChatConfig};
use skilldock_protocol::{AgentSettings, Provider};

use crate::program::installed;
use crate::settings::shown;
use crate::{Agent, Roster};

impl Roster {
    /// Each as the agent that it would be, with no id.
    pub fn unused_programs(&self) -> Vec<Agent> {
        let agents = self.agents();
        let is_used = |found: &ChatConfig| agents.iter().flat_map(|agent| &agent.chat).any(|chat| runs(chat, found));
        let agent = |(name, chat): (String, ChatConfig)| {
            let config = AgentConfig { display_name: Some(name), chat: Some(chat.clone()), ..AgentConfig::default() };
            Agent::new(config, Some(chat), self.surroundings.clone())
        };
        installed().into_iter().filter(|(_, found)| !is_used(found)).map(agent).collect()
    }

    /// The same, ready for [`Roster::save_agent`].
    pub fn program_offers(&self) -> Vec<AgentSettings> {
        self.unused_programs().iter().map(|agent| shown(&agent.config)).collect()
    }
}

/// A config may reach the same program by another path, or through `npx`.
fn runs(configured: &ChatConfig, found: &ChatConfig) -> bool {
    let name = found.command.as_deref().and_then(|command| Path::new(command).file_stem()?.to_str());
    configured.provider == found.provider
        && (found.provider == Provider::Codex || name.is_some_and(|name| configured.command_line().contains(name)))
}
