//! Lists of skills for a model to read. Each skill gets one line, whatever its text holds.

use skilldock_base::text::one_line;

use super::served::ServedSkill;
use crate::output::plain;

/// A client sends the tool's description with every request to its model.
const OVERVIEW_BYTES: usize = 12_000;
pub const FULL_DESCRIPTION_CHARS: usize = 1024;
/// Tried in turn until every skill fits.
const SHORTER_DESCRIPTIONS: [usize; 3] = [FULL_DESCRIPTION_CHARS, 250, 80];

/// As much about `skills` as fits: descriptions are shortened first, then dropped, and only then are names.
pub fn overview(skills: &[&ServedSkill]) -> String {
    for length in SHORTER_DESCRIPTIONS {
        let lines = fitting(skills.iter().map(|served| entry(served, length)));
        if lines.len() == skills.len() {
            return lines.join("\n");
        }
    }
    let mut lines = fitting(skills.iter().map(|served| format!("- {}", quoted(&served.name))));
    if lines.len() < skills.len() {
        lines.push(format!("And {} more. Find them with list_skills.", skills.len() - lines.len()));
    }
    lines.join("\n")
}

pub fn entry(served: &ServedSkill, description_chars: usize) -> String {
    format!("- {}: {}", quoted(&served.name), shortened(&served.copy.skill.description, description_chars))
}

pub fn shortened(text: &str, max_chars: usize) -> String {
    let start: String = text.chars().take(max_chars).collect();
    let cut = if start.len() < text.len() { "…" } else { "" };
    one_line(&plain(&start)) + cut
}

/// A name or a path, which must stay exact: in quotes and escaped, unless it is plainly one word.
pub fn quoted(name: &str) -> String {
    let is_word = name.chars().all(|letter| letter.is_alphanumeric() || "-_.:/@".contains(letter));
    if is_word { name.to_owned() } else { format!("{name:?}") }
}

fn fitting(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut bytes = 0;
    let fits = |line: &String| {
        bytes += line.len() + 1;
        bytes <= OVERVIEW_BYTES
    };
    lines.take_while(fits).collect()
}
