//! What the open specification and Codex ask of one skill.

use std::path::Path;

use skilldock_base::text::decode;
use skilldock_protocol::Severity;

use super::Diagnostic;
use super::entries::{Entries, Value};
use crate::copy::SkillCopy;
use crate::finding::{Finding, FindingKind, Position};
use crate::parse::split_frontmatter;
use crate::read::{ReadError, read_bytes, read_skill};
use crate::text::FileText;

const MAX_NAME_CHARS: usize = 64;
const MAX_COMPATIBILITY_CHARS: usize = 500;
const MAX_EARLY_CODEX_DESCRIPTION_CHARS: usize = 500;

pub(super) fn codex_reads(provider: &str, path: &Path) -> bool {
    matches!(provider, "codex" | "agents") || path.iter().any(|part| part == ".codex" || part == ".agents")
}

/// Weighs what a scan found. Loading forgives much that the specification does not.
pub(super) fn weigh(finding: &Finding, codex_reads: bool) -> Diagnostic {
    let is_refused = match finding.kind {
        FindingKind::ByteOrderMark => codex_reads,
        FindingKind::DanglingLink
        | FindingKind::FileName
        | FindingKind::Encoding
        | FindingKind::TextBeforeFrontmatter
        | FindingKind::Fence
        | FindingKind::InvalidYaml
        | FindingKind::DuplicateKey
        | FindingKind::NoFrontmatter
        | FindingKind::MissingDescription
        | FindingKind::MissingName
        | FindingKind::NameMismatch
        | FindingKind::InvalidName
        | FindingKind::DescriptionTooLong => true,
        _ => false,
    };
    let message = match finding.kind {
        FindingKind::MissingName => "The frontmatter has no `name`. Add one that equals the folder's.".to_owned(),
        FindingKind::InvalidName => {
            format!("The name must be 1 to {MAX_NAME_CHARS} lower-case letters, digits and single inner hyphens.")
        }
        _ => finding.message.clone(),
    };
    Diagnostic {
        position: finding.position.unwrap_or(Position::line(1)),
        severity: if is_refused { Severity::Error } else { finding.severity },
        message,
    }
}

/// The rules that a scan does not look at.
pub(super) fn check(copy: &SkillCopy, codex_reads: bool) -> Vec<Diagnostic> {
    let path = Path::new(&copy.skill.skill_path);
    let text = match read_skill(path) {
        Ok(read) => read.text,
        Err(ReadError::NotText { line, .. }) => {
            return vec![error(Position::line(line), "The file is not text. Save it as UTF-8.")];
        }
        Err(cause) => return vec![error(Position::line(1), cause.to_string())],
    };
    let entries = Entries::read(&text);
    let mut found = Vec::from_iter(compatibility(&entries));
    found.extend(metadata(&entries));
    found.extend(body_encoding(path));
    if codex_reads {
        found.extend(early_codex_values(copy, &entries));
        found.extend(link(copy, path));
    }
    found
}

fn compatibility(entries: &Entries) -> Option<Diagnostic> {
    let (position, value) = entries.get("compatibility")?;
    let length = match value {
        Value::Text(text) => text.trim().chars().count(),
        Value::Empty => 0,
        Value::Scalar => return None,
        Value::List | Value::Map(_) => return Some(error(position, "`compatibility` must be text.")),
    };
    let message =
        format!("`compatibility` has {length} characters. The specification allows 1 to {MAX_COMPATIBILITY_CHARS}.");
    (!(1..=MAX_COMPATIBILITY_CHARS).contains(&length)).then(|| error(position, message))
}

fn metadata(entries: &Entries) -> Option<Diagnostic> {
    match entries.get("metadata")? {
        (_, Value::Empty) => None,
        (position, Value::Map(members)) => {
            let (key, _) = members.iter().find(|(_, value)| matches!(value, Value::List | Value::Map(_)))?;
            let message = format!("`{key:.80}` in `metadata` is a list or a map. The specification expects text.");
            Some(warning(position, message))
        }
        (position, _) => Some(error(position, "`metadata` must be a map of keys to text.")),
    }
}

fn early_codex_values(copy: &SkillCopy, entries: &Entries) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let length = copy.skill.description.chars().count();
    if length > MAX_EARLY_CODEX_DESCRIPTION_CHARS {
        let message = format!(
            "The description has {length} characters. Early versions of Codex allow {MAX_EARLY_CODEX_DESCRIPTION_CHARS}."
        );
        found.push(warning(entries.position("description"), message));
    }
    for key in ["name", "description"] {
        if let Some((position, Value::Text(text))) = entries.get(key)
            && text.contains('\n')
        {
            let message = format!("The {key} is multi-line. Early versions of Codex expect a single line.");
            found.push(warning(position, message));
        }
    }
    found
}

fn link(copy: &SkillCopy, path: &Path) -> Option<Diagnostic> {
    let message = if copy.is_link {
        "The file is a symbolic link, which Codex ignores. Link its folder instead.".to_owned()
    } else {
        let link = path.ancestors().skip(1).take(copy.depth.max(1)).find(|folder| folder.is_symlink())?;
        let name = link.file_name().unwrap_or_default().display();
        format!("The folder `{name}` is a symbolic link, which early versions of Codex do not follow.")
    };
    Some(warning(Position::line(1), message))
}

fn error(position: Position, message: impl Into<String>) -> Diagnostic {
    Diagnostic { position, severity: Severity::Error, message: message.into() }
}

fn warning(position: Position, message: String) -> Diagnostic {
    Diagnostic { position, severity: Severity::Warning, message }
}

/// A body that is not UTF-8. A scan reports the encoding only if it shows in the frontmatter.
fn body_encoding(path: &Path) -> Option<Diagnostic> {
    let bytes = read_bytes(path).ok()?;
    let file = FileText::new(decode(&bytes));
    let line = file.guessed_line(file.text.len()).filter(|_| split_frontmatter(&file.text).0.is_ascii())?;
    Some(error(Position::line(line), file.encoding_message()))
}
