//! Skills in the system prompt, and what each adds to it.

use std::path::{Path, PathBuf};

use skilldock_protocol::{Receipt, SkillReceipt, SkillUse, estimate_tokens};

const HEADING: &str = "Available skills:";
const READING_HINT: &str = "Read the SKILL.md file for instructions on how to use each skill.";
const TAG: &str = "skill";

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
pub fn planned_receipt(skills: &[TurnSkill], missing_skill_ids: &[String]) -> Receipt {
    let skills = by_id(skills).into_iter().map(|skill| {
        let (used, bytes) = if skill.inline {
            (SkillUse::Inlined, block(skill).len() + folder_line(skill).len())
        } else {
            (SkillUse::Unread, list_line(skill).len())
        };
        SkillReceipt { id: skill.id.clone(), used, tokens: estimate_tokens(bytes as u64), digest: skill.digest.clone() }
    });
    Receipt { skills: skills.collect(), missing_skill_ids: missing_skill_ids.to_vec(), ..Receipt::default() }
}

pub(crate) fn system_prompt(base: &str, skills: &[TurnSkill]) -> String {
    let (inlined, referenced): (Vec<_>, Vec<_>) = by_id(skills).into_iter().partition(|skill| skill.inline);
    let lines = |skills: &[&TurnSkill], line: fn(&TurnSkill) -> String| {
        skills.iter().map(|skill| line(skill)).collect::<Vec<_>>().join("\n")
    };
    let mut paragraphs = Vec::new();
    if !base.trim().is_empty() {
        paragraphs.push(base.to_owned());
    }
    if !skills.is_empty() {
        paragraphs.push(HEADING.to_owned());
    }
    if !referenced.is_empty() {
        paragraphs.push(format!("{READING_HINT}\n{}", lines(&referenced, list_line)));
    }
    if !inlined.is_empty() {
        paragraphs.extend(inlined.iter().map(|skill| block(skill)));
        paragraphs.push(lines(&inlined, folder_line));
    }
    paragraphs.join("\n\n")
}

fn by_id(skills: &[TurnSkill]) -> Vec<&TurnSkill> {
    let mut sorted: Vec<_> = skills.iter().collect();
    sorted.sort_by_key(|skill| &skill.id);
    sorted
}

fn list_line(skill: &TurnSkill) -> String {
    let words = skill.description.split(|c: char| c.is_whitespace() || c.is_control());
    let description = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    one_line(&format!("- {}: {description} (SKILL: {})", skill.id, skill.path.display()))
}

fn block(skill: &TurnSkill) -> String {
    let text = escape_tags(&skill.text, starts_closing_tag);
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    format!("<{TAG} name=\"{}\">\n{text}{line_end}</{TAG}>", attribute(&skill.id))
}

fn folder_line(skill: &TurnSkill) -> String {
    let folder = skill.path.parent().unwrap_or(Path::new("."));
    one_line(&format!("Relative paths in the skill \"{}\" start from {}", attribute(&skill.id), folder.display()))
}

fn attribute(text: &str) -> String {
    one_line(&text.replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;"))
}

/// Spells out whatever could end the line, or open or close a block.
fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    escape_tags(&line, |rest| starts_closing_tag(rest) || starts_tag_name(rest))
}

/// Escapes each `<` whose following text `is_tag`.
fn escape_tags(text: &str, is_tag: impl Fn(&str) -> bool) -> String {
    let mut pieces = text.split('<');
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        escaped.push_str(if is_tag(piece) { "&lt;" } else { "<" });
        escaped.push_str(piece);
    }
    escaped
}

fn starts_closing_tag(text: &str) -> bool {
    text.trim_start_matches(is_unseen).strip_prefix('/').is_some_and(starts_tag_name)
}

/// A longer name, as in `</skills>`, is another tag.
fn starts_tag_name(text: &str) -> bool {
    text.trim_start_matches(is_unseen).split_at_checked(TAG.len()).is_some_and(|(name, rest)| {
        name.eq_ignore_ascii_case(TAG) && !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_')
    })
}

fn is_unseen(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}
