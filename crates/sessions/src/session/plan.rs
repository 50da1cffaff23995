//! From a session's attributes to the plain values that a turn runs on.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use skilldock_agent::{TurnPlan, TurnSkill};
use skilldock_protocol::{Attributes, SkillMode};
use skilldock_skills::{Library, read_skill};
use skilldock_tools::SessionTools;

use super::SessionTask;
use crate::{Result, blocking};

#[derive(Default)]
struct Selection {
    skills: Vec<TurnSkill>,
    missing_ids: Vec<String>,
}

impl SessionTask {
    /// All but the history, which is known once the turn's start is stored.
    pub(super) async fn plan(&self, attributes: &Attributes) -> Result<TurnPlan> {
        let agent = self.hub.agent(&attributes.agent_id)?;
        let (model_name, model) = agent.choose_model(attributes.model.as_deref()).await?;
        let selection = match agent.skills_unavailable() {
            Some(_) => Selection::default(),
            None => {
                let library = self.library.expecting(&attributes.selected_skill_ids).await?;
                let attributes = attributes.clone();
                blocking(move || read_selection(&library, &attributes)).await?
            }
        };
        Ok(TurnPlan {
            model,
            model_name,
            thinking: attributes.thinking_level,
            supports_tools: agent.chat.as_ref().and_then(|chat| chat.supports_tools).unwrap_or(true),
            system_prompt: agent.config.system_prompt.clone().unwrap_or_default(),
            toolbox: Arc::new(SessionTools { policy: agent.tool_policy(), skills: selection.skills.clone() }),
            skills: selection.skills,
            missing_skill_ids: selection.missing_ids,
            turns: Vec::new(),
        })
    }
}

/// Reads the files afresh, so that an edit made a moment ago is used.
fn read_selection(library: &Library, attributes: &Attributes) -> Selection {
    let pinned: HashSet<&str> =
        attributes.pinned_skill_ids.iter().filter_map(|id| Some(library.find(id)?.key.as_str())).collect();
    let (mut seen_keys, mut seen_ids) = (HashSet::new(), HashSet::new());
    let mut selection = Selection::default();
    for selected in &attributes.selected_skill_ids {
        let found = library.find(selected).and_then(|skill| Some((skill, read_skill(skill.skill_path.as_ref()).ok()?)));
        let Some((skill, file)) = found else {
            selection.missing_ids.push(selected.clone());
            continue;
        };
        if !seen_keys.insert(&skill.key) {
            continue;
        }
        selection.skills.push(TurnSkill {
            // With two copies of one skill selected, the second goes by its key.
            id: if seen_ids.insert(&skill.id) { skill.id.clone() } else { skill.key.clone() },
            description: file.description,
            path: PathBuf::from(&skill.skill_path),
            text: file.text,
            digest: file.digest,
            inline: attributes.skill_mode == SkillMode::Inline || pinned.contains(skill.key.as_str()),
        });
    }
    selection
}
