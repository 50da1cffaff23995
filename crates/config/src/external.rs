//! An agent that runs elsewhere.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::document::Finding;
use crate::{AgentConfig, AgentKind, Config};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct ExternalConfig {
    /// Where each message is posted.
    pub input_url: Option<String>,
}

impl AgentConfig {
    /// None if it is left out, or is not an http or https address.
    pub fn input_url(&self) -> Option<Url> {
        let url = Url::parse(self.external.as_ref()?.input_url.as_ref()?).ok()?;
        matches!(url.scheme(), "http" | "https").then_some(url)
    }
}

/// Such an agent can still run commands, so these do not stop the config from loading.
pub(crate) fn warnings(config: &Config) -> impl Iterator<Item = Finding> {
    config.agents.iter().enumerate().filter_map(|(index, agent)| {
        let (key, message) = match (agent.kind, &agent.external) {
            (AgentKind::External, _) if agent.input_url().is_none() => {
                ("external.inputUrl", "an external agent needs an http:// or https:// address to take messages")
            }
            (AgentKind::Chat, Some(_)) => ("external", r#"is ignored unless the agent has "type": "external""#),
            _ => return None,
        };
        Some(Finding::new(format!("agents[{index}].{key}"), message))
    })
}
