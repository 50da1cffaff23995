//! What the frontmatter's entries mean, by the open specification.

use std::collections::BTreeMap;

use skilldock_protocol::Severity;

use super::{Field, Flags, Frontmatter};
use crate::finding::{Finding, FindingKind, Position};

const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1024;
const MAX_BORROWED_CHARS: usize = 400;

pub(super) fn interpret(
    fields: &[Field],
    id: &str,
    body: &str,
    warnings: &mut Vec<Finding>,
) -> Result<Frontmatter, Finding> {
    let by_key = last_of_each_key(fields, warnings)?;
    let get = |key: &str| by_key.get(key).copied();
    let mut description = description(get("description"), body, warnings)?;
    description.extend(text(get("when_to_use")).map(|when| format!(" {when}")));
    Ok(Frontmatter {
        description,
        name: name(get("name"), id, warnings),
        flags: Flags {
            disable_model_invocation: flag(get("disable-model-invocation"), false, warnings),
            user_invocable: flag(get("user-invocable"), true, warnings),
        },
    })
}

fn last_of_each_key<'a>(
    fields: &'a [Field],
    warnings: &mut Vec<Finding>,
) -> Result<BTreeMap<&'a str, &'a Field>, Finding> {
    let mut by_key = BTreeMap::new();
    for field in fields {
        let Some(earlier) = by_key.insert(field.key.as_str(), field) else {
            continue;
        };
        let repeated = format!("`{}` is also on line {}", field.key, earlier.position.line);
        if field.key == "description" && earlier.text.is_some() && earlier.text != field.text {
            let message = format!("{repeated}, with other text. Keep one of them.");
            return Err(Finding::error(FindingKind::DuplicateKey, message).at(field.position));
        }
        let message = format!("{repeated}. The last one counts.");
        warnings.push(Finding::warning(FindingKind::DuplicateKey, message).at(field.position));
    }
    Ok(by_key)
}

fn text(field: Option<&Field>) -> Option<&str> {
    Some(field?.text.as_ref()?.trim()).filter(|text| !text.is_empty())
}

fn position(field: Option<&Field>) -> Position {
    field.map_or(Position::line(1), |field| field.position)
}

/// What describes a skill that has no description: its first prose, or else its first heading.
pub(super) fn first_paragraph(body: &str) -> Option<String> {
    let lines = || body.lines().map(str::trim);
    let is_prose = |line: &&str| line.contains(char::is_alphanumeric) && !line.starts_with(['#', '<', '`']);
    let prose: Vec<&str> = lines().skip_while(|line| !is_prose(line)).take_while(is_prose).collect();
    let heading = || lines().find_map(|line| Some(line.strip_prefix('#')?.trim_start_matches('#').trim().to_owned()));
    let text = if prose.is_empty() { heading()? } else { prose.join(" ") };
    (!text.is_empty()).then(|| text.chars().take(MAX_BORROWED_CHARS).collect())
}

fn description(field: Option<&Field>, body: &str, warnings: &mut Vec<Finding>) -> Result<String, Finding> {
    let Some(description) = text(field) else {
        let message = "The frontmatter has no `description`. Add one that says when to use the skill.";
        let missing = Finding::error(FindingKind::MissingDescription, message).at(position(field));
        let Some(paragraph) = first_paragraph(body) else { return Err(missing) };
        warnings.push(Finding { severity: Severity::Warning, ..missing });
        return Ok(paragraph);
    };
    let length = description.chars().count();
    if length > MAX_DESCRIPTION_CHARS {
        let message = format!("The description has {length} characters. Other tools allow {MAX_DESCRIPTION_CHARS}.");
        warnings.push(Finding::warning(FindingKind::DescriptionTooLong, message).at(position(field)));
    }
    Ok(description.to_owned())
}

fn name(field: Option<&Field>, id: &str, warnings: &mut Vec<Finding>) -> String {
    let mut warn = |kind, message: String| {
        warnings.push(Finding::warning(kind, message).at(position(field)));
    };
    let Some(written) = text(field) else {
        let message = "The frontmatter has no `name`, so the folder's is used.";
        warn(FindingKind::MissingName, message.to_owned());
        return id.to_owned();
    };
    let name = written.split_whitespace().collect::<Vec<_>>().join(" ");
    if name != id {
        let message = format!("The name `{name:.80}` differs from the folder's, `{id}`.");
        warn(FindingKind::NameMismatch, message);
    }
    if !is_portable_name(&name) {
        let message = format!(
            "Other tools expect a name of up to {MAX_NAME_CHARS} lower-case letters, digits and \
             single inner hyphens."
        );
        warn(FindingKind::InvalidName, message);
    }
    name
}

fn is_portable_name(name: &str) -> bool {
    let is_word = |word: &str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    name.chars().count() <= MAX_NAME_CHARS && name.split('-').all(is_word)
}

fn flag(field: Option<&Field>, default: bool, warnings: &mut Vec<Finding>) -> bool {
    let (Some(field), Some(value)) = (field, text(field)) else {
        return default;
    };
    match value.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => true,
        "false" | "no" | "off" => false,
        _ => {
            let message = format!("`{}` is neither true nor false, so it is {default}.", field.key);
            warnings.push(Finding::warning(FindingKind::InvalidFlag, message).at(field.position));
            default
        }
    }
}
