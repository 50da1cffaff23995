//! The skills of one turn.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use skilldock_agent::TurnSkill;
use skilldock_protocol::{Attributes, InputItem, Skill, SkillMode};
use skilldock_skills::{Library, read_skill};

use super::items::find_skill;

#[derive(Default)]
pub(super) struct Skills {
    pub selected: Vec<TurnSkill>,
    pub invoked: Vec<TurnSkill>,
    pub missing_ids: Vec<String>,
    /// Selected, but their frontmatter keeps them from the model.
    pub withheld_ids: Vec<String>,
}

impl Skills {
    pub fn all(&self) -> impl Iterator<Item = &TurnSkill> {
        self.selected.iter().chain(&self.invoked)
    }
}

/// Reads the files afresh, so that an edit made a moment ago is used.
pub(super) fn read_skills(library: &Library, attributes: &Attributes, items: &[InputItem]) -> Skills {
    let pinned: HashSet<&str> =
        attributes.pinned_skill_ids.iter().filter_map(|id| Some(library.find(id)?.key.as_str())).collect();
    let mut key_by_id: HashMap<String, String> = HashMap::new();
    let mut read = |skill: &Skill, inline: bool| {
        let file = read_skill(skill.skill_path.as_ref()).ok()?;
        // With two copies of one skill in a turn, the second goes by its key.
        let is_first = *key_by_id.entry(skill.id.clone()).or_insert_with(|| skill.key.clone()) == skill.key;
        let id = if is_first { skill.id.clone() } else { skill.key.clone() };
        let path = PathBuf::from(&skill.skill_path);
        Some(TurnSkill { id, description: file.description, path, text: file.text, digest: file.digest, inline })
    };
    let (mut skills, mut seen_keys) = (Skills::default(), HashSet::new());
    for id in &attributes.selected_skill_ids {
        let Some(skill) = library.find(id) else {
            skills.missing_ids.push(id.clone());
            continue;
        };
        let inline = attributes.skill_mode == SkillMode::Inline || pinned.contains(skill.key.as_str());
        if !seen_keys.insert(&skill.key) {
            continue;
        }
        if skill.disable_model_invocation && !inline {
            skills.withheld_ids.push(skill.id.clone());
        } else {
            match read(skill, inline) {
                Some(skill) => skills.selected.push(skill),
                None => skills.missing_ids.push(id.clone()),
            }
        }
    }
    for item in items {
        let InputItem::Skill { name, path } = item else { continue };
        match find_skill(library, name, path.as_deref()).and_then(|skill| read(skill, true)) {
            Some(skill) => skills.invoked.push(skill),
            None => skills.missing_ids.push(name.clone()),
        }
        skills.withheld_ids.retain(|id| id != name);
    }
    skills
}
