//! The keys of config.json. None may be skipped in serialising: that is how known keys are told from others.
//!
//! The fields' comments are copied into `docs/reference/configuration.md`.

use std::collections::BTreeMap;

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use skilldock_protocol::{IntentPermission, Prices, Provider};
use skilldock_skills::{Filter, State};

use crate::McpServerConfig;
use crate::document::ANY_NAME;

/// The whole of config.json.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct Config {
    /// The agents. New chats get the first.
    pub agents: Vec<AgentConfig>,
    /// The MCP servers, by name.
    pub mcp_servers: BTreeMap<String, McpServerConfig>,
    /// The rules for every chat, as the lists `allow`, `ask` and `deny`.
    pub permissions: crate::Rules,
    /// One more address at which the server is reached, such as a proxy's.
    pub public_url: Option<String>,
    /// Hosts beside loopback, each with an optional port, on which a panel's service may be.
    pub panel_hosts: Vec<String>,
    /// More variables that commands get, such as `MYAPP_*`. A command can print them to the model.
    pub command_variables: Vec<String>,
}

/// An entry of `agents`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct AgentConfig {
    /// Its id, which is required.
    pub agent_id: String,
    /// Its name in the page.
    pub display_name: Option<String>,
    /// `chat`, or `external` for an agent that runs elsewhere.
    #[serde(rename = "type", deserialize_with = "in_any_case")]
    pub kind: AgentKind,
    /// Text that comes before the project's instructions and the skills.
    pub system_prompt: Option<String>,
    /// `mixed` by default. `skills` offers only the tools for skills, and `tools` offers no skills.
    #[serde(deserialize_with = "in_any_case")]
    pub tool_exposure: ToolExposure,
    /// The only folders that are searched for skills, in place of the standard ones.
    pub skills_roots: Option<Vec<String>>,
    /// Filter tokens; `auto` by default. The key may also be `include`.
    pub skills_include: Vec<String>,
    /// Filter tokens to leave out. The key may also be `exclude`.
    pub skills_exclude: Vec<String>,
    /// The selection of a new chat, unless the agent has a default preset.
    pub default_skill_ids: Vec<String>,
    /// Whether a new chat starts in Auto. By default it does, unless there are default skills.
    pub auto_skills: Option<bool>,
    /// How many requests to the model one turn may make; 50 by default.
    pub max_steps: Option<std::num::NonZeroU32>,
    /// The only tools that exist, by name, with `*` and `?`.
    pub tool_allowlist: Option<Vec<String>>,
    /// Tools that do not exist. It wins over the other list, and no skill can change either.
    pub tool_denylist: Vec<String>,
    /// `read` refuses the panels' `write` commands, except from the dock's buttons.
    #[serde(deserialize_with = "in_any_case")]
    pub panel_permission: IntentPermission,
    /// A new chat's project. By default it is the folder in which Skilldock was started, unless that is your home or
    /// `/`.
    pub working_dir: Option<String>,
    /// The service or program that answers. By default it is the first that is found on the machine.
    pub chat: Option<ChatConfig>,
    /// For an external agent, `inputUrl` is where its messages are posted.
    pub external: Option<crate::ExternalConfig>,
}

/// Whether an agent's turns run here or elsewhere.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AgentKind {
    #[default]
    Chat,
    /// Runs elsewhere, and has no local tools.
    External,
}

/// Whether an agent is offered skills, the other tools, or both.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ToolExposure {
    #[default]
    Mixed,
    Skills,
    Tools,
}

/// An agent's `chat`: the service or program that answers.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default, expecting = "an object")]
pub struct ChatConfig {
    /// The kind of service: `openai-compatible` (the default), `openai`, `anthropic`, `gemini`, `ollama`, `builtin`,
    /// `codex` or `acp`.
    #[serde(deserialize_with = "in_any_case")]
    pub provider: Provider,
    /// Its address, which `openai-compatible` needs. `/v1` is added to a path with no version.
    pub base_url: Option<String>,
    /// The variable that holds the key. A vendor's usual variable is the default at its own address alone.
    pub api_key_env: Option<String>,
    /// A file that holds the key. It comes before the variable.
    pub api_key_file: Option<String>,
    /// More headers for every request. Their values may hold `${VAR}`, and are kept as secret as keys.
    #[serde(deserialize_with = "crate::mcp::text_map")]
    pub headers: BTreeMap<String, String>,
    /// `input`, `output`, and optionally `cachedInput` and `cacheWrite`, in US dollars for a million tokens.
    pub prices: Option<Prices>,
    /// The models on offer, the default first. Without it, all that the service lists are.
    pub models: Vec<String>,
    /// The context's size. For Ollama, it is also the most that is allocated.
    pub context_tokens: Option<u32>,
    /// The longest answer. A Claude whose limit is not known gets 32,000.
    pub max_output_tokens: Option<u32>,
    /// `false` inlines skills without trying tools.
    pub supports_tools: Option<bool>,
    /// How long it may be silent: 600 by default, 1,800 for a local server and 180 for a program.
    pub stall_timeout_seconds: Option<u32>,
    /// For `codex` and `acp`, the program, as a line quoted as in a shell or as a list of words. No shell runs it.
    #[serde(deserialize_with = "crate::command::line_or_words")]
    pub command: Option<String>,
    /// More arguments for the program.
    pub args: Vec<String>,
    /// More variables for the program. These, the command and its arguments may hold `${VAR}`.
    pub env: BTreeMap<String, String>,
    /// ACP's permission mode, or Codex's sandbox: `read-only`, `workspace-write` or `danger-full-access`.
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
