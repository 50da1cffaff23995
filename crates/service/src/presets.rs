//! Selections of skills that are saved under a name.

use std::collections::HashSet;
use std::path::Path;

use skilldock_config::{PresetFinder, SharedPreset, find_preset};
use skilldock_protocol::limits::{MAX_PRESET_NAME_CHARS, MAX_PRESET_SKILLS};
use skilldock_protocol::{
    ApiError, Attributes, ErrorCode, LiveMessage, Preset, PresetChoice, PresetChoices, PresetDraft, PresetEdit,
    PresetSkill, SkillId, tidy_preset_name,
};
use skilldock_sessions::{Resources, Sessions, require_skills};

use crate::{Result, agent_and_folder, blocking};

/// The use cases of presets.
pub struct PresetService {
    resources: Resources,
    sessions: Sessions,
}

impl PresetService {
    pub(crate) fn new(resources: Resources, sessions: Sessions) -> Self {
        Self { resources, sessions }
    }

    /// Lists the presets as they are saved.
    pub async fn list(&self) -> Result<Vec<Preset>> {
        self.resources.presets().await
    }

    /// Lists the presets as a chat with this agent and folder could use them.
    pub async fn choices(&self, agent_id: &str, folder: &str) -> Result<PresetChoices> {
        let presets = match self.list().await {
            Ok(presets) => presets,
            Err(error) => return Ok(PresetChoices { presets: Vec::new(), problem: Some(error.message) }),
        };
        // A chat whose agent has left the config still opens.
        let Ok(agent) = self.resources.agent_registry.agent(Some(agent_id)) else {
            return Ok(PresetChoices::default());
        };
        let library = self.resources.library(&agent, Path::new(folder)).await?;
        blocking(move || {
            let finder = PresetFinder::new(&library);
            let choice = |preset: &Preset| PresetChoice {
                is_default: preset.is_default_for(agent.id()),
                ..finder.choice(preset)
            };
            PresetChoices { presets: presets.iter().map(choice).collect(), problem: None }
        })
        .await
    }

    /// Makes one of the page's changes.
    pub async fn edit(&self, edit: PresetEdit) -> Result<()> {
        match edit {
            PresetEdit::Save(draft) => self.save(draft).await.map(drop),
            PresetEdit::Delete(name) => self.delete(name).await,
            PresetEdit::Default { agent_id, name } => self.set_default(&agent_id, name).await,
        }
    }

    /// Saves a preset. A name that is taken is refused, unless the draft says to replace it.
    pub async fn save(&self, draft: PresetDraft) -> Result<Preset> {
        let mut preset = Preset {
            name: checked_name(&draft.name)?,
            skill_mode: draft.selection.skill_mode,
            skills: self.skills_of(&draft).await?,
            default_for: Vec::new(),
        };
        self.edit_file(move |presets| {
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

    /// Gives a preset in the form that another machine can import.
    pub async fn export(&self, name: &str) -> Result<SharedPreset> {
        let presets = self.list().await?;
        let index = find_preset(&presets, name)?;
        blocking(move || SharedPreset::of(&presets[index])).await
    }

    /// Saves an exported preset. `place` gives the agent and the folder in whose skills its own are sought.
    pub async fn import(&self, file: &[u8], place: PresetDraft) -> Result<Preset> {
        let shared = SharedPreset::parse(file)?;
        let (agent, folder) =
            agent_and_folder(&self.resources, place.agent_id.as_deref(), place.working_dir.as_deref())?;
        // A sync may have ended a moment ago.
        let library = self.resources.libraries.get(self.resources.skill_sources(&agent, &folder)).rescan().await?;
        let PresetDraft { name, selection, .. } = blocking(move || shared.draft(&library)).await??;
        self.save(PresetDraft { name, selection, ..place }).await
    }

    /// Deletes a preset. Chats keep their skills.
    pub async fn delete(&self, name: String) -> Result<()> {
        self.edit_file(move |presets| find_preset(presets, &name).map(|index| drop(presets.remove(index)))).await
    }

    /// Chooses the preset for an agent's new chats. Given no name, the agent goes back to its `defaultSkillIds`.
    pub async fn set_default(&self, agent_id: &str, name: Option<String>) -> Result<()> {
        let agent = self.resources.agent_registry.agent(Some(agent_id))?;
        if name.is_some() {
            require_skills(&agent)?;
        }
        self.edit_file(move |presets| {
            let chosen = name.map(|name| find_preset(presets, &name)).transpose()?;
            for (index, preset) in presets.iter_mut().enumerate() {
                preset.default_for.retain(|id| id != agent.id());
                preset.default_for.extend((chosen == Some(index)).then(|| agent.id().to_owned()));
            }
            Ok(())
        })
        .await
    }

    async fn skills_of(&self, draft: &PresetDraft) -> Result<Vec<PresetSkill>> {
        let mut seen = HashSet::new();
        let ids = draft.selection.skill_ids.iter().chain(&draft.selection.pinned_skill_ids);
        let ids: Vec<SkillId> = ids.filter(|id| seen.insert(*id)).cloned().collect();
        if !(1..=MAX_PRESET_SKILLS).contains(&ids.len()) {
            return Err(ApiError::invalid(format!("A preset has 1 to {MAX_PRESET_SKILLS} skills, not {}.", ids.len())));
        }
        let (agent, folder) =
            agent_and_folder(&self.resources, draft.agent_id.as_deref(), draft.working_dir.as_deref())?;
        let working_dir = folder.to_string_lossy().into_owned();
        let place = Attributes { agent_id: agent.id().to_owned(), working_dir, ..Attributes::default() };
        self.sessions.check_skills(&place, &ids).await?;
        let library = self.resources.library(&agent, &folder).await?;
        let pinned: HashSet<&String> =
            draft.selection.pinned_skill_ids.iter().filter_map(|id| Some(&library.find(id)?.key)).collect();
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

    async fn edit_file<T: Send + 'static>(
        &self,
        change: impl FnOnce(&mut Vec<Preset>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let file = self.resources.preset_file();
        let outcome = blocking(move || file.edit(change)).await??;
        self.resources.announcer.send(LiveMessage::PresetsChanged);
        Ok(outcome)
    }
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
