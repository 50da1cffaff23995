use serde::{Deserialize, Serialize};

use crate::{AgentId, PathText, SkillMode, SkillSelection};

/// A selection of skills, with its modes, kept under a name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Preset {
    pub name: String,
    #[serde(default)]
    pub skill_mode: SkillMode,
    pub skills: Vec<PresetSkill>,
    /// The agents whose new chats start with it.
    #[serde(default)]
    pub default_for: Vec<String>,
}

/// One copy of a skill. Another with the same id never stands in for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct PresetSkill {
    pub key: String,
    /// Finds the copy where it has another key, as it does beneath an agent's own folders.
    pub skill_path: String,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub plugin: Option<String>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub pinned: bool,
}

impl PresetSkill {
    /// The middle of its key.
    pub fn id(&self) -> &str {
        let id = || Some(self.key.split_once(':')?.1.rsplit_once(':')?.0);
        id().unwrap_or(&self.key)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct PresetDraft {
    pub name: String,
    /// Its skills are as `agentId` offers them in `workingDir`. They are stored as keys.
    #[serde(flatten)]
    pub selection: SkillSelection,
    /// Null stands for the first agent.
    pub agent_id: Option<AgentId>,
    /// Null stands for the agent's.
    pub working_dir: Option<PathText>,
    /// Without it, a name that is taken is a conflict.
    pub replace: bool,
}

/// What a preset comes to for one agent in one project folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PresetChoice {
    pub name: String,
    /// By key.
    pub selection: SkillSelection,
    /// Gone, disabled or out of the agent's reach.
    pub missing: Vec<PresetSkill>,
    pub is_default: bool,
}

/// The presets, or why there are none. A broken file is an ordinary thing to show, so it is no failure of the call.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PresetChoices {
    pub presets: Vec<PresetChoice>,
    pub problem: Option<String>,
}

/// A preset's name as it is kept.
pub fn tidy_preset_name(written: &str) -> String {
    written.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether two names mean one preset. Case and spacing do not tell presets apart.
pub fn same_preset_name(one: &str, other: &str) -> bool {
    tidy_preset_name(one).to_lowercase() == tidy_preset_name(other).to_lowercase()
}

impl Preset {
    /// Whether this agent's new chats start with the preset.
    pub fn is_default_for(&self, agent_id: &str) -> bool {
        self.default_for.iter().any(|id| id == agent_id)
    }
}

/// A change that the page makes to the presets.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum PresetEdit {
    Save(PresetDraft),
    Delete(String),
    Default { agent_id: String, name: Option<String> },
}
