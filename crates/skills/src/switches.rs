//! What the person has told other tools about a skill: that it is off, or only for them to invoke.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::copy::{FoundSkill, SkillCopy};
use crate::finding::{Finding, FindingKind};
use crate::plugins::read_settings;
use crate::read::read_text_if_any;
use crate::sources::Search;

/// Codex's settings for one skill, within its folder.
pub(crate) const CODEX_POLICY_FILE: &str = "agents/openai.yaml";

#[derive(Clone, Copy, PartialEq)]
enum Switch {
    On,
    ExplicitOnly,
    Off,
}

/// Each with the file that sets it.
#[derive(Default)]
pub(crate) struct Switches {
    claude: HashMap<String, (Switch, PathBuf)>,
    codex: Vec<(CodexSkill, PathBuf)>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct CodexConfig {
    skills: CodexSkills,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct CodexSkills {
    config: Vec<CodexSkill>,
}

#[derive(Deserialize)]
struct CodexSkill {
    path: Option<PathBuf>,
    name: Option<String>,
    enabled: Option<bool>,
}

impl Switches {
    /// `claude_settings` has the weakest first.
    pub fn read(claude_settings: &[PathBuf], codex_config: Option<PathBuf>, search: &mut Search) -> Self {
        let mut switches = Self::default();
        for file in claude_settings {
            let settings = read_settings(file, search).unwrap_or_default();
            for (name, value) in settings["skillOverrides"].as_object().into_iter().flatten() {
                let switch = match value.as_str() {
                    Some("off") => Switch::Off,
                    Some("user-invocable-only") => Switch::ExplicitOnly,
                    _ => Switch::On,
                };
                switches.claude.insert(name.clone(), (switch, file.clone()));
            }
        }
        if let Some(file) = codex_config {
            match read_codex(&file) {
                Ok(config) => {
                    let off = config.skills.config.into_iter().filter(|skill| skill.enabled == Some(false));
                    switches.codex = off.map(|skill| (skill, file.clone())).collect();
                }
                Err(cause) => {
                    let message = format!("Skills that this file switches off stay on. {cause}");
                    search.problems.push(Finding::warning(FindingKind::Plugin, message).about(&file));
                }
            }
            search.inputs.push(file);
        }
        switches
    }

    /// A switch holds for every path to the file, since tools share a skill by linking to it.
    pub fn apply(&self, copies: &mut [SkillCopy]) {
        let mut by_file: HashMap<PathBuf, (Switch, &Path)> = HashMap::new();
        for FoundSkill { skill, real_path, .. } in copies.iter().map(|copy| &**copy) {
            let in_claude = self.claude.get(&skill.id).or_else(|| self.claude.get(&skill.name));
            if let Some((switch, file)) = in_claude.filter(|_| skill.provider == "claude" && skill.plugin.is_none()) {
                by_file.insert(real_path.clone(), (*switch, file));
            }
        }
        for (CodexSkill { path, name, .. }, file) in &self.codex {
            let real = path.as_ref().and_then(|path| path.canonicalize().ok());
            let is_meant = |copy: &&SkillCopy| match &real {
                Some(real) => copy.real_path == *real || copy.real_path.parent() == Some(real),
                None => name.as_ref() == Some(&copy.skill.name) && matches!(&*copy.skill.provider, "codex" | "agents"),
            };
            by_file.extend(copies.iter().filter(is_meant).map(|copy| (copy.real_path.clone(), (Switch::Off, &**file))));
        }
        for copy in copies.iter_mut().filter(|_| !by_file.is_empty()) {
            match by_file.get(&copy.real_path) {
                Some((Switch::Off, file)) => {
                    let found = copy.edit();
                    (found.skill.disabled, found.switched_off_in) = (true, Some(file.into()));
                }
                Some((Switch::ExplicitOnly, _)) => copy.edit().skill.disable_model_invocation = true,
                _ => {}
            }
        }
    }
}

fn read_codex(file: &Path) -> Result<CodexConfig, String> {
    let Some(text) = read_text_if_any(file)? else { return Ok(CodexConfig::default()) };
    toml::from_str(&text).map_err(|error| format!("It is not valid: {}.", error.message()))
}

/// Whether the skill in `folder` tells Codex not to use it unasked.
pub(crate) fn is_explicit_only(folder: &Path) -> bool {
    #[derive(Deserialize)]
    struct File {
        policy: Policy,
    }
    #[derive(Deserialize)]
    struct Policy {
        allow_implicit_invocation: bool,
    }
    let Ok(Some(text)) = read_text_if_any(&folder.join(CODEX_POLICY_FILE)) else { return false };
    text.contains("allow_implicit_invocation")
        && serde_saphyr::from_str::<File>(&text).is_ok_and(|file| !file.policy.allow_implicit_invocation)
}
