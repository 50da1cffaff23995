//! A choice of skills.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{Attributes, AttributesPatch, Skill, SkillId, SkillMode};

/// The skills that a chat, a preset or a job is narrowed to, and how the model gets them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase", default)]
pub struct SkillSelection {
    /// Ids or keys, in the order in which they were selected.
    pub skill_ids: Vec<SkillId>,
    /// Those that are inlined whatever the mode. Pinning a skill also selects it.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub pinned_skill_ids: Vec<SkillId>,
    pub skill_mode: SkillMode,
}

impl SkillSelection {
    /// Puts it in place of a chat's selection, pins and mode.
    pub fn patch(&self) -> AttributesPatch {
        let pinned: HashSet<&SkillId> = self.pinned_skill_ids.iter().collect();
        AttributesPatch {
            selected_skill_ids: Some(self.skill_ids.clone()),
            skill_mode: Some(self.skill_mode),
            pin_skill_ids: self.pinned_skill_ids.clone(),
            unpin_skill_ids: self.skill_ids.iter().filter(|id| !pinned.contains(id)).cloned().collect(),
            ..AttributesPatch::default()
        }
    }
}

impl Attributes {
    /// Whether `skill` is selected, by its id or by its key.
    pub fn selects(&self, skill: &Skill) -> bool {
        self.selected_skill_ids.iter().any(|entry| skill.is_named_by(entry))
    }

    /// The patch that removes every entry for `skill`, or selects it if there is none.
    pub fn toggle_skill(&self, skill: &Skill) -> AttributesPatch {
        let entries = self.selected_skill_ids.iter().filter(|entry| skill.is_named_by(entry));
        let remove_skill_ids: Vec<SkillId> = entries.map(|entry| entry.as_str().into()).collect();
        let add_skill_ids = if remove_skill_ids.is_empty() { vec![skill.id.as_str().into()] } else { Vec::new() };
        AttributesPatch { add_skill_ids, remove_skill_ids, ..AttributesPatch::default() }
    }
}
