//! A session's selection as the catalogue sees it, and the patches that change it.
//!
//! Patches only add and remove, so that they never undo what another tab did meanwhile.

use std::collections::{HashMap, HashSet};

use skilldock_protocol::{
    Attributes, AttributesPatch, PresetChoice, Skill, SkillId, SkillMode, SkillSelection, all_into, copy_of,
    estimate_tokens,
};

use super::Picker;

/// The state of a row's checkbox.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Checked {
    None,
    Some,
    All,
}

/// A session's selected and pinned skills, as one catalogue knows them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// By the skill's key.
    chosen: HashMap<String, Choice>,
    /// By the skill's number.
    pub(super) flags: Vec<bool>,
    missing: Vec<String>,
    tokens: u64,
}

#[derive(Debug, Clone, Default, PartialEq)]
struct Choice {
    /// What the session calls the skill: its id, its key, or both.
    entries: Vec<String>,
    pinned: bool,
}

/// What a skill costs while the prompt only lists it.
pub fn reference_tokens(skill: &Skill) -> u32 {
    let line = "- :  (SKILL: )\n".len() + skill.id.len() + skill.description.len() + skill.skill_path.len();
    estimate_tokens(line as u64)
}

impl Picker {
    pub fn selection(&self, attributes: &Attributes) -> Selection {
        let pinned: HashSet<&String> = attributes.pinned_skill_ids.iter().collect();
        let mut selection = Selection { flags: vec![false; self.len()], ..Selection::default() };
        for entry in &attributes.selected_skill_ids {
            let Some(&number) = self.numbers.get(copy_of(entry).unwrap_or(entry)) else {
                selection.missing.push(entry.clone());
                continue;
            };
            selection.flags[number] = true;
            let choice = selection.chosen.entry(self.skill(number).key.clone()).or_default();
            choice.entries.push(entry.clone());
            choice.pinned |= pinned.contains(entry);
        }
        let inline = attributes.skill_mode == SkillMode::Inline;
        let cost =
            |skill: &Skill| if inline || selection.is_pinned(skill) { skill.tokens } else { reference_tokens(skill) };
        let selected = self.skills().zip(&selection.flags).filter(|(_, selected)| **selected);
        selection.tokens = selected.map(|(skill, _)| u64::from(cost(skill))).sum();
        selection
    }
}

impl Selection {
    /// How many skills are selected, the vanished ones too.
    pub fn count(&self) -> usize {
        self.chosen.len() + self.missing.len()
    }

    /// An estimate of what the selection adds to the prompt.
    pub fn tokens(&self) -> u64 {
        self.tokens
    }

    /// Selected ids and keys that the catalogue no longer offers.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    pub fn is_selected(&self, skill: &Skill) -> bool {
        self.chosen.contains_key(&skill.key)
    }

    pub fn is_pinned(&self, skill: &Skill) -> bool {
        self.chosen.get(&skill.key).is_some_and(|choice| choice.pinned)
    }

    /// Whether it has the preset's skills and pins and no others, in any order, and the chat has the preset's mode.
    ///
    /// `mode` is None where it does not count, as for a model that gets every skill inline.
    pub fn is_preset(&self, preset: &PresetChoice, mode: Option<SkillMode>) -> bool {
        let SkillSelection { skill_ids, pinned_skill_ids, skill_mode } = &preset.selection;
        let agrees = |key: &SkillId| {
            self.chosen.get(key.as_str()).is_some_and(|choice| choice.pinned == pinned_skill_ids.contains(key))
        };
        mode.is_none_or(|mode| mode == *skill_mode)
            && self.chosen.len() == skill_ids.len()
            && skill_ids.iter().all(agrees)
            && self.missing.iter().all(|entry| preset.missing.iter().any(|skill| skill.key == *entry))
    }

    /// Unselects `skills` if all are selected, and otherwise selects the rest.
    pub(super) fn toggle(&self, skills: &[&Skill]) -> AttributesPatch {
        let unselected = skills.iter().filter(|skill| !self.is_selected(skill));
        let add_skill_ids: Vec<SkillId> = unselected.map(|skill| skill.id.clone().into()).collect();
        if add_skill_ids.is_empty() {
            removal(skills.iter().flat_map(|skill| self.entries(skill)).collect())
        } else {
            AttributesPatch { add_skill_ids, ..AttributesPatch::default() }
        }
    }

    pub fn toggle_pin(&self, skill: &Skill) -> AttributesPatch {
        let entries = self.entries(skill);
        if self.is_pinned(skill) {
            AttributesPatch { unpin_skill_ids: all_into(entries), ..AttributesPatch::default() }
        } else {
            let entry = entries.into_iter().next().unwrap_or_else(|| skill.id.clone());
            AttributesPatch { pin_skill_ids: vec![entry.into()], ..AttributesPatch::default() }
        }
    }

    pub fn clear(&self) -> AttributesPatch {
        removal(self.chosen.values().flat_map(|choice| &choice.entries).chain(&self.missing).cloned().collect())
    }

    fn entries(&self, skill: &Skill) -> Vec<String> {
        self.chosen.get(&skill.key).map(|choice| choice.entries.clone()).unwrap_or_default()
    }
}

pub(super) fn removal(remove_skill_ids: Vec<String>) -> AttributesPatch {
    AttributesPatch { remove_skill_ids: all_into(remove_skill_ids), ..AttributesPatch::default() }
}
