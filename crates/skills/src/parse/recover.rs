//! Reads frontmatter that is not valid YAML but is plain in meaning. Each top-level entry is
//! parsed alone, and one that still fails is taken as the text that it shows.

use skilldock_protocol::Severity;

use super::{Field, TEXT_KEYS, split_key, yaml};
use crate::finding::{Finding, FindingKind, Position};

/// Each entry starts the YAML parser anew, with a fresh budget.
const MAX_ENTRIES: usize = 200;
/// Entries with anchors are parsed again for each later one that may refer to them.
const MAX_ANCHORED_BYTES: usize = 8 * 1024;

struct Entry<'a> {
    key: &'a str,
    line: usize,
    /// What follows the colon, then each further line.
    value: Vec<&'a str>,
}

/// `fault` is what the YAML parser made of the whole, and the answer if the meaning is not plain.
pub(super) fn fields(
    source: &str,
    first_line: usize,
    fault: Finding,
    warnings: &mut Vec<Finding>,
) -> Result<Vec<Field>, Finding> {
    let Some(entries) = split_entries(source, first_line) else {
        return Err(fault);
    };
    let earlier_warnings = warnings.len();
    let mut fields = Vec::new();
    let mut anchored = String::new();
    for entry in entries {
        let alone = format!("{}:{}\n", entry.key, entry.value.join("\n"));
        match yaml::fields(&alone, entry.line).or_else(|fault| after(&anchored, &alone, entry.line).ok_or(fault)) {
            Ok(parsed) => {
                fields.extend(parsed);
                if alone.contains('&') && anchored.len() + alone.len() <= MAX_ANCHORED_BYTES {
                    anchored.push_str(&alone);
                }
            }
            Err(fault) if fault.kind == FindingKind::YamlTooComplex => return Err(fault),
            Err(fault) => fields.push(take_as_written(&entry, fault, warnings)?),
        }
    }
    // A repeated top-level key gets its own finding once the fields are interpreted.
    if warnings.len() == earlier_warnings && fault.kind != FindingKind::DuplicateKey {
        warnings.push(Finding { severity: Severity::Warning, ..fault });
    }
    Ok(fields)
}

/// Parses an entry whose aliases need the `anchored` entries before it.
fn after(anchored: &str, entry: &str, line: usize) -> Option<Vec<Field>> {
    if anchored.is_empty() || !entry.contains('*') {
        return None;
    }
    let mut fields = yaml::fields(&[anchored, entry].concat(), line - anchored.lines().count()).ok()?;
    fields.retain(|field| field.position.line >= line);
    Some(fields)
}

fn split_entries(source: &str, first_line: usize) -> Option<Vec<Entry<'_>>> {
    let first = source.lines().find(|line| !line.trim().is_empty())?;
    let margin = &first[..first.len() - first.trim_start_matches([' ', '\t']).len()];
    let mut entries: Vec<Entry> = Vec::new();
    let mut after_gap = false;
    for (line, number) in source.lines().zip(first_line..) {
        let line = line.strip_prefix(margin).unwrap_or(line);
        let is_gap = line.trim().is_empty() || line.starts_with('#');
        match (entry_start(line), entries.last_mut()) {
            (Some((key, rest)), _) => entries.push(Entry { key, line: number, value: vec![rest] }),
            (None, _) if may_hide_a_text_key(line) => return None,
            (None, Some(entry)) if is_gap || !after_gap || line.starts_with([' ', '\t', '-']) => {
                entry.value.push(line);
            }
            (None, None) if is_gap => {}
            // Prose that belongs to no key: most likely the closing fence is missing.
            (None, _) => return None,
        }
        after_gap = is_gap;
    }
    (entries.len() <= MAX_ENTRIES).then_some(entries)
}

/// The key and what follows its colon. A key that is read may be quoted, and spaced in any way.
fn entry_start(line: &str) -> Option<(&str, &str)> {
    let (written, rest) = line.split_once(':')?;
    let written = written.trim_end_matches([' ', '\t']);
    let key = unquote(written).unwrap_or(written);
    if TEXT_KEYS.contains(&key) {
        return Some((key, rest));
    }
    split_key(line).filter(|_| rest.is_empty() || rest.starts_with([' ', '\t']))
}

/// A merge, or a key with YAML's marks before it, would be lost in the text of the entry above.
fn may_hide_a_text_key(line: &str) -> bool {
    let is_marked = line.starts_with(['?', '&', '!']) && TEXT_KEYS.iter().any(|key| line.contains(key));
    is_marked || line.strip_prefix("<<").is_some_and(|rest| rest.trim_start().starts_with(':'))
}

fn take_as_written(entry: &Entry, fault: Finding, warnings: &mut Vec<Finding>) -> Result<Field, Finding> {
    let Entry { key, line, value } = entry;
    let position = Position::line(*line);
    let wanted = TEXT_KEYS.contains(key);
    let text = written_text(value);
    if *key == "description" && value[0].trim().is_empty() && text.starts_with("- ") {
        let message = "`description` is a list. Write it as text.";
        return Err(Finding::error(FindingKind::MissingDescription, message).at(position));
    }
    let message = match fault.kind {
        FindingKind::DuplicateKey => format!("A key is repeated within `{key}`."),
        _ if wanted => format!(
            "The value of `{key}` is not valid YAML text, so it was read as written. Put it in \
             quotes for other tools."
        ),
        _ => format!("The value of `{key}` is not valid YAML. Other tools may refuse the skill."),
    };
    warnings.push(Finding::warning(fault.kind, message).at(fault.position.unwrap_or(position)));
    Ok(Field { key: (*key).to_owned(), text: wanted.then_some(text), position })
}

fn written_text(value: &[&str]) -> String {
    let has_block_mark = matches!(value[0].trim(), "|" | "|-" | "|+" | ">" | ">-" | ">+");
    let lines: Vec<&str> = value[usize::from(has_block_mark)..]
        .iter()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.trim())
        .filter(|line| !line.is_empty())
        .collect();
    let text = lines.join(" ");
    unquote(&text).unwrap_or(&text).to_owned()
}

/// Takes the quotes off `"a "b" c"`, but not off `"a" or "b"`.
fn unquote(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inside = text[1..].strip_suffix(quote)?;
    let closes_early = inside.split_once(quote).is_some_and(|(before, after)| {
        !before.ends_with(' ') && after.starts_with([' ', ',']) && after.contains(quote)
    });
    (!closes_early).then_some(inside)
}
