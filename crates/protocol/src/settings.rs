//! What the Settings page reads and writes. In text fields, empty means left out.

use serde::{Deserialize, Serialize};

use crate::{ModelInfo, Provider, SearchedRoot, SkillProblem};

/// What the Settings page shows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Settings {
    pub config_file: String,
    pub data_dir: String,
    pub warnings: Vec<String>,
    /// The file of personal instructions, which need not exist.
    pub instructions_file: String,
    pub rules: Vec<(crate::Ruling, String)>,
    /// The first is the one that new chats get.
    pub agents: Vec<AgentSettings>,
    /// The config has no agents, so these were made from what the machine has. Saving writes them all down.
    pub detected: bool,
}

/// An agent as Settings shows and edits it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentSettings {
    pub agent_id: String,
    pub display_name: String,
    pub system_prompt: String,
    /// None for the default.
    pub max_steps: Option<u32>,
    pub working_dir: String,
    /// None stands for the standard roots.
    pub skills_roots: Option<Vec<String>>,
    /// None stands for the first connection found on the machine.
    pub connection: Option<ConnectionSettings>,
    /// Read only: where an external agent takes messages, without the path. Empty if it has no address.
    #[serde(default)]
    pub external: Option<String>,
}

/// How an agent reaches its service or program.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionSettings {
    pub provider: Provider,
    pub base_url: String,
    pub api_key_env: String,
    /// Read only: the key itself never comes back.
    pub has_stored_key: bool,
    /// Empty stands for all that the provider lists.
    pub models: Vec<String>,
    pub context_tokens: Option<u32>,
    /// For Codex and ACP: the program and its arguments, quoted as in a shell.
    #[serde(default)]
    pub command: String,
}

/// An agent as it stands in the form.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentDraft {
    /// A new agent has an empty id, and is given one made from its name. An id never changes.
    pub agent: AgentSettings,
    pub key: KeyChange,
    /// Puts it first, so that new chats get it.
    pub make_default: bool,
}

/// What a form does to an agent's stored key.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum KeyChange {
    #[default]
    Keep,
    /// Keeps it, though the address has changed.
    Carry,
    Set(String),
    Remove,
}

impl std::fmt::Debug for KeyChange {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Keep => "Keep",
            Self::Carry => "Carry",
            Self::Set(_) => "Set(..)",
            Self::Remove => "Remove",
        })
    }
}

/// What came of trying a connection.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ConnectionTest {
    Works {
        models: Vec<ModelInfo>,
    },
    /// An agent's program started and is ready. `message` says what was found.
    Ready {
        message: String,
    },
    WrongKey {
        message: String,
    },
    WrongAddress {
        message: String,
    },
    Failed {
        message: String,
    },
}

/// What a search of some roots finds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RootsPreview {
    /// For configured folders, one for each that was asked for, in that order.
    pub roots: Vec<SearchedRoot>,
    /// Without duplicates.
    pub skill_count: usize,
    pub problems: Vec<SkillProblem>,
}
