//! One skill in full: its files, its findings and its record. Also what a new skill is made from.

use serde::{Deserialize, Serialize};

use crate::{SessionId, Severity, Skill, SkillLocation};

pub const RECORD_PAGE_TURNS: u32 = 10;
const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1024;

/// What a skill's page shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillDetail {
    pub skill: Skill,
    /// False when the file cannot be loaded. The findings then say why.
    pub loads: bool,
    /// Why it cannot be changed here.
    pub locked: Option<String>,
    pub frontmatter: String,
    pub body: String,
    /// The skill file first.
    pub files: Vec<SkillFile>,
    pub findings: Vec<SkillFinding>,
    /// What it needs that is missing here, a sentence each.
    pub needs: Vec<String>,
}

/// A file in a skill's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillFile {
    /// Within the skill's folder.
    pub path: String,
    pub bytes: u64,
    pub is_script: bool,
}

/// Something wrong with a skill, and the line where it is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillFinding {
    pub severity: Severity,
    pub message: String,
    pub line: usize,
    /// The start of that line.
    pub excerpt: String,
}

/// How chats have used a skill.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillRecord {
    /// Every turn that had the skill, whatever came of it.
    pub offered: u32,
    pub read: u32,
    pub inlined: u32,
    pub unseen: u32,
    /// One page.
    pub turns: Vec<RecordedTurn>,
}

/// A turn in a skill's record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecordedTurn {
    pub session_id: SessionId,
    pub title: String,
    /// An event of the turn.
    pub seq: u64,
    pub at: i64,
    /// The start of what the person wrote.
    pub message: String,
    pub used: RecordedUse,
    pub is_older_version: bool,
}

/// What a turn did with a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RecordedUse {
    Inlined,
    Read,
    Unread,
    /// Another program ran the turn, and may have read the skill without telling.
    Unseen,
}

/// A root in which a skill can be made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillHome {
    pub path: String,
    pub provider: String,
    pub location: SkillLocation,
    pub skill_count: usize,
}

/// What a new skill starts from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum SkillTemplate {
    Instructions,
    Checklist,
    Script,
}

/// A skill as it stands in the form that makes one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NewSkill {
    pub name: String,
    pub description: String,
    pub template: SkillTemplate,
    /// The path of a [`SkillHome`].
    pub home: String,
}

/// What keeps `name` from being one that the specification allows.
pub fn skill_name_fault(name: &str) -> Option<String> {
    let stray = name.chars().find(|&c| c != '-' && !c.is_alphanumeric());
    Some(match stray {
        _ if name.is_empty() => "Give the skill a name.".to_owned(),
        Some(c) if c.is_whitespace() => "Put hyphens in place of spaces.".to_owned(),
        Some(c) => format!("A name cannot hold “{c}”. Use lower-case letters, digits and hyphens."),
        None if name.chars().any(char::is_uppercase) => "Use lower-case letters.".to_owned(),
        None if name.chars().count() > MAX_NAME_CHARS => format!("A name has at most {MAX_NAME_CHARS} characters."),
        None if name.split('-').any(str::is_empty) => "A hyphen goes between two words, one at a time.".to_owned(),
        None => return None,
    })
}

/// The description as it is written to the file: on one line, without what YAML cannot hold.
pub fn skill_description_line(description: &str) -> Result<String, String> {
    let is_gap = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let line = description.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    match line.chars().count() {
        0 => Err("Say what the skill does and when to use it.".to_owned()),
        1..=MAX_DESCRIPTION_CHARS => Ok(line),
        length => Err(format!("A description has at most {MAX_DESCRIPTION_CHARS} characters, and this has {length}.")),
    }
}
