//! Presets, and the skills with which a new chat starts.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use skilldock_config::{PresetFile, PresetFinder, find_preset};
use skilldock_protocol::limits::{MAX_PRESET_NAME_CHARS, MAX_PRESET_SKILLS};
use skilldock_protocol::{
    ApiError, Attributes, AttributesPatch, ErrorCode, LiveMessage, Preset, PresetChoice, PresetChoices, PresetDraft,
    PresetSkill, tidy_preset_name,
};
use skilldock_roster::Agent;
use skilldock_skills::Library;

use crate::session::{check_skills, working_dir};
use crate::{Hub, Result, blocking};

impl Hub {
    pub async fn presets(&self) -> Result<Vec<Preset>> {
        let file = self.preset_file();
        blocking(move || file.read()).await?
    }

    /// The presets as a chat with this agent and folder could use them.
    pub async fn preset_choices(&self, agent_id: &str, folder: &str) -> Result<PresetChoices> {
        let presets = match self.presets().await {
            Ok(presets) => presets,
            Err(error) => return Ok(PresetChoices { presets: Vec::new(), problem: Some(error.message) }),
        };
        // A chat whose agent has left the config still opens.
        let Ok(agent) = self.agent(agent_id) else { return Ok(PresetChoices::default()) };
        let library = self.library_in(&agent, folder).await?;
        blocking(move || {
            let finder = PresetFinder::new(&library);
            let choice = |preset| PresetChoice { is_default: is_default(preset, &agent), ..finder.choice(preset) };
            PresetChoices { presets: presets.iter().map(choice).collect(), problem: None }
        })
        .await
    }

    pub async fn save_preset(&self, draft: PresetDraft) -> Result<Preset> {
        let mut preset = Preset {
            name: checked_name(&draft.name)?,
            skill_mode: draft.skill_mode,
            skills: self.skills_of(&draft).await?,
            default_for: Vec::new(),
        };
        self.edit_presets(move |presets| {
            if let Ok(index) = find_preset(presets, &preset.name) {
                if !draft.replace {
                    let message = format!("There is already a preset called `{}`.", presets[index].name);
                    return Err(ApiError::new(ErrorCode::Conflict, message));
                }
                preset.default_for = presets.remove(index).default_for;
            }
            presets.push(preset.clone());
            Ok(preset)
        })
        .await
    }

    pub async fn delete_preset(&self, name: String) -> Result<()> {
        self.edit_presets(move |presets| find_preset(presets, &name).map(|index| drop(presets.remove(index)))).await
    }

    /// Given no name, the agent goes back to its `defaultSkillIds`.
    pub async fn set_default_preset(&self, agent_id: &str, name: Option<String>) -> Result<()> {
        let agent = self.agent(agent_id)?;
        if name.is_some() {
            takes_skills(&agent)?;
        }
        self.edit_presets(move |presets| {
            let chosen = name.map(|name| find_preset(presets, &name)).transpose()?;
            for (index, preset) in presets.iter_mut().enumerate() {
                preset.default_for.retain(|id| id != agent.id());
                preset.default_for.extend((chosen == Some(index)).then(|| agent.id().to_owned()));
            }
            Ok(())
        })
        .await
    }

    /// Gives a new chat the preset that is named, or else its agent's default one, or else its `defaultSkillIds`.
    pub(crate) async fn first_skills(
        &self,
        agent: &Agent,
        folder: &str,
        named: Option<&str>,
    ) -> Result<AttributesPatch> {
        let preset = match named {
            Some(name) => {
                let mut presets = self.presets().await?;
                let index = find_preset(&presets, name)?;
                takes_skills(agent)?;
                Some(presets.swap_remove(index))
            }
            None if agent.skills_unavailable().is_some() => None,
            None => {
                // A broken file must not keep anyone from chatting, and the dropdown shows the problem.
                let presets = self.presets().await.inspect_err(|error| tracing::warn!("{error}"));
                presets.unwrap_or_default().into_iter().find(|preset| is_default(preset, agent))
            }
        };
        let Some(preset) = preset else {
            return Ok(AttributesPatch { selected_skill_ids: Some(agent.default_skill_ids()), ..Default::default() });
        };
        let library = self.library_in(agent, folder).await?;
        let mut choice = blocking(move || PresetFinder::new(&library).choice(&preset)).await?;
        // They stay selected, so that the dropdown and each receipt name them.
        for PresetSkill { key, pinned, .. } in std::mem::take(&mut choice.missing) {
            // A bare id, written by hand, would select whichever copy has it.
            let key = if key.contains(':') { key } else { format!("missing:{key}") };
            choice.pinned_keys.extend(pinned.then(|| key.clone()));
            choice.keys.push(key);
        }
        Ok(choice.patch())
    }

    async fn skills_of(&self, draft: &PresetDraft) -> Result<Vec<PresetSkill>> {
        let mut seen = HashSet::new();
        let ids = draft.skill_ids.iter().chain(&draft.pinned_skill_ids);
        let ids: Vec<String> = ids.filter(|id| seen.insert(*id)).cloned().collect();
        if !(1..=MAX_PRESET_SKILLS).contains(&ids.len()) {
            return Err(ApiError::invalid(format!("A preset has 1 to {MAX_PRESET_SKILLS} skills, not {}.", ids.len())));
        }
        let agent = self.roster().agent(draft.agent_id.as_deref())?;
        let folder = match &draft.working_dir {
            Some(written) => working_dir(written)?,
            None => agent.working_dir().to_string_lossy().into_owned(),
        };
        let place = Attributes { agent_id: agent.id().to_owned(), working_dir: folder, ..Attributes::default() };
        check_skills(self, &place, &ids).await?;
        let library = self.library_in(&agent, &place.working_dir).await?;
        let pinned: HashSet<&String> =
            draft.pinned_skill_ids.iter().filter_map(|id| Some(&library.find(id)?.key)).collect();
        let mut seen = HashSet::new();
        let skills = ids.iter().filter_map(|id| library.find(id)).filter(|skill| seen.insert(skill.key.clone()));
        Ok(skills
            .map(|skill| PresetSkill {
                key: skill.key.clone(),
                skill_path: skill.skill_path.clone(),
                plugin: skill.plugin.clone(),
                pinned: pinned.contains(&skill.key),
            })
            .collect())
    }

    async fn library_in(&self, agent: &Agent, folder: &str) -> Result<Arc<Library>> {
        self.libraries.get(agent.skill_sources(Path::new(folder))).current().await
    }

    async fn edit_presets<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Vec<Preset>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let file = self.preset_file();
        let outcome = blocking(move || file.edit(change)).await??;
        self.announce(LiveMessage::PresetsChanged);
        Ok(outcome)
    }

    fn preset_file(&self) -> PresetFile {
        PresetFile::in_folder(&self.roster().paths().data_dir)
    }
}

fn is_default(preset: &Preset, agent: &Agent) -> bool {
    preset.default_for.iter().any(|id| id == agent.id())
}

fn takes_skills(agent: &Agent) -> Result<()> {
    agent.skills_unavailable().map_or(Ok(()), |reason| Err(ApiError::new(ErrorCode::SkillsUnavailable, reason)))
}

fn checked_name(written: &str) -> Result<String> {
    let name = tidy_preset_name(written);
    if !(1..=MAX_PRESET_NAME_CHARS).contains(&name.chars().count()) {
        return Err(ApiError::invalid(format!("A preset's name has 1 to {MAX_PRESET_NAME_CHARS} characters.")));
    }
    // `.` and `..` cannot be part of an address.
    if name.chars().any(char::is_control) || matches!(name.as_str(), "." | "..") {
        return Err(ApiError::invalid("A preset's name cannot be `.` or `..`, or hold control characters."));
    }
    Ok(name)
}
