//! The skills with which a new session starts.

use std::path::Path;

use skilldock_agent_registry::Agent;
use skilldock_config::{PresetFinder, find_preset};
use skilldock_protocol::{ApiError, AttributesPatch, ErrorCode, PresetSkill, SkillId, all_into};

use crate::{Result, Sessions, blocking};

impl Sessions {
    /// Gives a new chat the preset that is named, or else its agent's default one, or else its `defaultSkillIds` or Auto.
    pub(crate) async fn first_skills(
        &self,
        agent: &Agent,
        folder: &str,
        named: Option<&str>,
    ) -> Result<AttributesPatch> {
        let preset = match named {
            Some(name) => {
                let mut presets = self.resources.presets().await?;
                let index = find_preset(&presets, name)?;
                require_skills(agent)?;
                Some(presets.swap_remove(index))
            }
            None if agent.skills_unavailable().is_some() => None,
            None => {
                // A broken file must not keep anyone from chatting, and the dropdown shows the problem.
                let presets = self.resources.presets().await.inspect_err(|error| tracing::warn!("{error}"));
                presets.unwrap_or_default().into_iter().find(|preset| preset.is_default_for(agent.id()))
            }
        };
        let Some(preset) = preset else {
            return Ok(AttributesPatch {
                selected_skill_ids: Some(all_into(agent.default_skill_ids())),
                auto_skills: Some(agent.starts_in_auto()),
                ..Default::default()
            });
        };
        let library = self.resources.library(agent, Path::new(folder)).await?;
        let mut choice = blocking(move || PresetFinder::new(&library).choice(&preset)).await?;
        // They stay selected, so that the dropdown and each receipt name them.
        for PresetSkill { key, pinned, .. } in std::mem::take(&mut choice.missing) {
            // A bare id, written by hand, would select whichever copy has it.
            let key = SkillId::from(if key.contains(':') { key } else { format!("missing:{key}") });
            choice.selection.pinned_skill_ids.extend(pinned.then(|| key.clone()));
            choice.selection.skill_ids.push(key);
        }
        Ok(choice.selection.patch())
    }
}

/// Refuses an agent that takes no skills.
pub fn require_skills(agent: &Agent) -> Result<()> {
    agent.skills_unavailable().map_or(Ok(()), |reason| Err(ApiError::new(ErrorCode::SkillsUnavailable, reason)))
}
