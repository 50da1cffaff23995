//! A choice of skills.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::{AttributesPatch, SkillId, SkillMode};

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
