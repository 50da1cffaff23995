//! The keys of config.json. None may be skipped in serialising: that is how known keys are told from others.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use skilldock_protocol::{IntentPermission, Prices, Provider};
use skilldock_skills::{Filter, State};

use crate::McpServerConfig;
use crate::document::ANY_NAME;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct Config {
    pub agents: Vec<AgentConfig>,
    pub mcp_servers: BTreeMap<String, McpServerConfig>,
    pub permissions: crate::Rules,
    /// One more address at which people reach the server, such as that of a proxy.
    pub public_url: Option<String>,
    /// Hosts beside loopback on which a custom panel's service may be.
    pub panel_hosts: Vec<String>,
    /// Variables of the server's that commands get, beside the usual ones.
    pub command_variables: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct AgentConfig {
    pub agent_id: String,
    pub display_name: Option<String>,
    #[serde(rename = "type", deserialize_with = "in_any_case")]
    pub kind: AgentKind,
    pub system_prompt: Option<String>,
    #[serde(deserialize_with = "in_any_case")]
    pub tool_exposure: ToolExposure,
    /// None stands for the standard roots.
    pub skills_roots: Option<Vec<String>>,
    /// Filter tokens. With none, `auto`.
    pub skills_include: Vec<String>,
    pub skills_exclude: Vec<String>,
    pub default_skill_ids: Vec<String>,
    /// Whether a new chat starts in Auto. Left out, it does unless the agent has default skills.
    pub auto_skills: Option<bool>,
    /// How many requests to the model one turn may make.
    pub max_steps: Option<std::num::NonZeroU32>,
    /// None allows every tool.
    pub tool_allowlist: Option<Vec<String>>,
    pub tool_denylist: Vec<String>,
    /// The most that an intent may do in this agent's chats.
    #[serde(deserialize_with = "in_any_case")]
    pub panel_permission: IntentPermission,
    pub working_dir: Option<String>,
    pub chat: Option<ChatConfig>,
    pub external: Option<crate::ExternalConfig>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentKind {
    #[default]
    Chat,
    /// Runs elsewhere, and has no local tools.
    External,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolExposure {
    #[default]
    Mixed,
    Skills,
    Tools,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct ChatConfig {
    #[serde(deserialize_with = "in_any_case")]
    pub provider: Provider,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    /// A file that holds the key. It comes before `api_key_env`.
    pub api_key_file: Option<String>,
    /// Sent with every request. Values may hold `${VAR}`.
    #[serde(deserialize_with = "crate::mcp::text_map")]
    pub headers: BTreeMap<String, String>,
    /// For all of the agent's models.
    pub prices: Option<Prices>,
    /// Empty stands for all that the provider lists.
    pub models: Vec<String>,
    pub context_tokens: Option<u32>,
    pub max_output_tokens: Option<u32>,
    pub supports_tools: Option<bool>,
    pub stall_timeout_seconds: Option<u32>,
    /// For `codex` and `acp`: the program, perhaps with arguments, quoted as in a shell.
    #[serde(deserialize_with = "crate::command::line_or_words")]
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// ACP's permission mode, or Codex's sandbox.
    pub mode: Option<String>,
}

impl AgentConfig {
    /// A config whose tokens do not parse is refused when it is loaded.
    pub fn skill_filter(&self) -> Filter {
        Filter::parse(&self.skills_include, &self.skills_exclude, State::Enabled).unwrap_or_default()
    }
}

impl Config {
    /// A config in which every key appears once.
    pub(crate) fn template() -> Self {
        let texts = BTreeMap::from([(ANY_NAME.to_owned(), String::new())]);
        let chat = ChatConfig {
            context_tokens: Some(0),
            max_output_tokens: Some(0),
            stall_timeout_seconds: Some(0),
            env: texts.clone(),
            headers: texts,
            prices: Some(Prices { cached_input: Some(0.0), cache_write: Some(0.0), ..Prices::default() }),
            ..ChatConfig::default()
        };
        let agent = AgentConfig { chat: Some(chat), external: Some(Default::default()), ..AgentConfig::default() };
        Self { agents: vec![agent], ..Self::default() }
    }
}

fn in_any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<T, D::Error> {
    let word = String::deserialize(deserializer)?.trim().to_lowercase().replace('_', "-");
    T::deserialize(word.into_deserializer())
}
