//! Skills in the prompt.

use skilldock_protocol::Turn;

use crate::markup::{self, SKILL_TAG, attribute, escape_line};
use crate::{AutoSkills, FIND_SKILLS, ListedSkill, TurnSkill, by_id};

const HEADING: &str = "Available skills:";
const READING_HINT: &str = "Read the SKILL.md file for instructions on how to use each skill.";
const AUTO_HINT: &str = "When a skill fits the task, read it before you begin, and follow it.";

impl ListedSkill {
    pub fn line(&self) -> String {
        let description = skilldock_base::text::one_line(&self.description);
        escape_line(&format!("- {}: {description} (SKILL: {})", self.id, self.path.display()))
    }

    pub fn lines(skills: &[Self]) -> String {
        skills.iter().map(Self::line).collect::<Vec<_>>().join("\n")
    }
}

pub fn system_prompt(base: &str, sections: Vec<String>, skills: &[TurnSkill], auto: &AutoSkills) -> String {
    let (whole, referenced): (Vec<_>, Vec<_>) = by_id(skills).into_iter().partition(|skill| skill.inline);
    let mut listed: Vec<_> = referenced.into_iter().map(TurnSkill::listed).chain(auto.listed.iter().cloned()).collect();
    listed.sort_by(|one, other| one.id.cmp(&other.id));
    let mut paragraphs = Vec::new();
    if !base.trim().is_empty() {
        paragraphs.push(base.to_owned());
    }
    paragraphs.extend(sections);
    if !auto.listed.is_empty() {
        paragraphs.push(AUTO_HINT.to_owned());
    } else if auto.others > 0 {
        let more = format!("The best matches come with each message, and {FIND_SKILLS} searches the rest.");
        paragraphs.push(format!("The user has more skills than can be listed. {more} {AUTO_HINT}"));
    }
    if !listed.is_empty() || !whole.is_empty() {
        paragraphs.push(HEADING.to_owned());
    }
    if !listed.is_empty() {
        paragraphs.push(format!("{READING_HINT}\n{}", ListedSkill::lines(&listed)));
    }
    if !whole.is_empty() {
        paragraphs.push(inlined(&whole, None));
    }
    paragraphs.join("\n\n")
}

/// What goes before a message for which these skills are the best matches.
pub fn matches_note(matches: &[ListedSkill]) -> Option<String> {
    (!matches.is_empty()).then(|| format!("[These skills may fit this message.]\n{}", ListedSkill::lines(matches)))
}

/// Each skill's text in a block, and then where their folders are. `invoked_in` gives the arguments.
pub fn inlined(skills: &[&TurnSkill], invoked_in: Option<&Turn>) -> String {
    let blocks = skills.iter().map(|skill| markup::block(SKILL_TAG, &skill.id, &skill.as_invoked(invoked_in)));
    let folders: Vec<String> = skills.iter().map(|skill| folder_line(skill)).collect();
    blocks.chain([folders.join("\n")]).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn inlined_bytes(skill: &TurnSkill) -> usize {
    markup::block(SKILL_TAG, &skill.id, &skill.text).len() + folder_line(skill).len()
}

pub(crate) fn folder_line(skill: &TurnSkill) -> String {
    let (id, folder) = (attribute(&skill.id), skill.folder().display());
    escape_line(&format!("Relative paths in the skill \"{id}\" start from {folder}"))
}
