//! Skills in the prompt, and what each adds to it.

use std::path::{Path, PathBuf};

use skilldock_protocol::{Receipt, SkillReceipt, SkillUse, estimate_tokens};

use crate::markup::{self, SKILL_TAG, attribute, escape_line};

const HEADING: &str = "Available skills:";
const READING_HINT: &str = "Read the SKILL.md file for instructions on how to use each skill.";

#[derive(Debug, Clone, PartialEq)]
pub struct TurnSkill {
    pub id: String,
    pub description: String,
    /// Its SKILL.md.
    pub path: PathBuf,
    pub text: String,
    pub digest: String,
    pub inline: bool,
}

/// What is known of a turn's receipt before the model answers.
pub fn planned_receipt(skills: &[TurnSkill], invoked_skills: &[TurnSkill], missing_skill_ids: &[String]) -> Receipt {
    let receipts = by_id(skills.iter().chain(invoked_skills)).into_iter().map(|skill| {
        let is_listed = skills.iter().any(|selected| selected.id == skill.id && !selected.inline);
        let is_inlined = !is_listed || invoked_skills.iter().any(|invoked| invoked.id == skill.id);
        let listed_bytes = if is_listed { list_line(skill).len() } else { 0 };
        let inlined_bytes = if is_inlined { inlined_bytes(skill) } else { 0 };
        SkillReceipt {
            id: skill.id.clone(),
            used: if is_inlined { SkillUse::Inlined } else { SkillUse::Unread },
            tokens: estimate_tokens((listed_bytes + inlined_bytes) as u64),
            digest: skill.digest.clone(),
            path: skill.path.display().to_string(),
            delivery: None,
        }
    });
    Receipt { skills: receipts.collect(), missing_skill_ids: missing_skill_ids.to_vec(), ..Receipt::default() }
}

pub fn missing_skills_notice(missing_skill_ids: &[String]) -> Option<String> {
    let missing = missing_skill_ids.join(", ");
    match missing_skill_ids.len() {
        0 => None,
        1 => Some(format!("This turn ran without the skill {missing}, which is no longer on disk.")),
        _ => Some(format!("This turn ran without the skills {missing}, which are no longer on disk.")),
    }
}

pub fn system_prompt(base: &str, sections: Vec<String>, skills: &[TurnSkill]) -> String {
    let (whole, referenced): (Vec<_>, Vec<_>) = by_id(skills).into_iter().partition(|skill| skill.inline);
    let mut paragraphs = Vec::new();
    if !base.trim().is_empty() {
        paragraphs.push(base.to_owned());
    }
    paragraphs.extend(sections);
    if !skills.is_empty() {
        paragraphs.push(HEADING.to_owned());
    }
    if !referenced.is_empty() {
        paragraphs.push(format!("{READING_HINT}\n{}", lines(&referenced, list_line)));
    }
    if !whole.is_empty() {
        paragraphs.push(inlined(&whole));
    }
    paragraphs.join("\n\n")
}

/// Each skill's text in a block, and then where their folders are.
pub fn inlined(skills: &[&TurnSkill]) -> String {
    let blocks = skills.iter().map(|skill| block(skill));
    blocks.chain([lines(skills, folder_line)]).collect::<Vec<_>>().join("\n\n")
}

pub(crate) fn inlined_bytes(skill: &TurnSkill) -> usize {
    block(skill).len() + folder_line(skill).len()
}

/// The first of each id, in the order of the ids.
pub fn by_id<'a>(skills: impl IntoIterator<Item = &'a TurnSkill>) -> Vec<&'a TurnSkill> {
    let mut sorted: Vec<_> = skills.into_iter().collect();
    sorted.sort_by_key(|skill| &skill.id);
    sorted.dedup_by(|one, other| one.id == other.id);
    sorted
}

fn lines(skills: &[&TurnSkill], line: fn(&TurnSkill) -> String) -> String {
    skills.iter().map(|skill| line(skill)).collect::<Vec<_>>().join("\n")
}

fn list_line(skill: &TurnSkill) -> String {
    let description = skilldock_base::text::one_line(&skill.description);
    escape_line(&format!("- {}: {description} (SKILL: {})", skill.id, skill.path.display()))
}

fn block(skill: &TurnSkill) -> String {
    markup::block(SKILL_TAG, &skill.id, &skill.text)
}

fn folder_line(skill: &TurnSkill) -> String {
    let folder = skill.path.parent().unwrap_or(Path::new("."));
    escape_line(&format!("Relative paths in the skill \"{}\" start from {}", attribute(&skill.id), folder.display()))
}
