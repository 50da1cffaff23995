//! From a skill file's bytes to its frontmatter, plus whatever is wrong with it.

mod fences;
mod fields;
mod plain;
mod recover;
mod yaml;

use skilldock_base::text::{decode, decode_start};
use skilldock_protocol::Severity;

use crate::finding::{Finding, FindingKind, Position};
use crate::text::FileText;

/// The keys whose values are read. All others only have to be well formed.
const TEXT_KEYS: [&str; 5] = ["name", "description", "when_to_use", "disable-model-invocation", "user-invocable"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Frontmatter {
    pub name: String,
    pub description: String,
    pub flags: Flags,
}

/// Who may call on a skill.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Flags {
    pub disable_model_invocation: bool,
    pub user_invocable: bool,
}

impl Default for Flags {
    fn default() -> Self {
        Self { disable_model_invocation: false, user_invocable: true }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Parsed {
    /// Absent when the skill cannot be loaded. The last finding is then the error that says why.
    pub frontmatter: Option<Frontmatter>,
    pub findings: Vec<Finding>,
}

impl Parsed {
    pub(crate) fn skipped(reason: Finding) -> Self {
        Self { frontmatter: None, findings: vec![reason] }
    }
}

/// A top-level entry of the frontmatter.
#[derive(Debug, PartialEq)]
struct Field {
    key: String,
    /// The value, if the key is one of [`TEXT_KEYS`] and has one.
    text: Option<String>,
    position: Position,
}

/// Parses a whole skill file. `id` is the name of its folder.
pub fn parse_skill(bytes: &[u8], id: &str) -> Parsed {
    let decoded = FileText::new(decode(bytes));
    match fences::find(&decoded.text) {
        Ok(block) => parse_block(&decoded, block, id, split_frontmatter(&decoded.text).1),
        Err(reason) => match check_text(&decoded, decoded.text.len()) {
            Ok(()) => parse_body_alone(&decoded.text, id, reason),
            Err(unreadable) => Parsed::skipped(unreadable),
        },
    }
}

fn parse_body_alone(body: &str, id: &str, reason: Finding) -> Parsed {
    let description = fields::first_paragraph(body).filter(|_| reason.kind == FindingKind::NoFrontmatter);
    let Some(description) = description else { return Parsed::skipped(reason) };
    let frontmatter = Frontmatter { name: id.to_owned(), description, flags: Flags::default() };
    Parsed { frontmatter: Some(frontmatter), findings: vec![Finding { severity: Severity::Warning, ..reason }] }
}

/// A skill file's frontmatter, without its fences, and its body. Without fences, all of it is the body.
pub fn split_frontmatter(text: &str) -> (&str, &str) {
    match fences::find(text) {
        Ok(block) => (block.yaml, text[block.end..].split_once('\n').map_or("", |(_, body)| body)),
        Err(_) => ("", text),
    }
}

/// Parses the start of a file, or returns `None` if the rest is needed too.
/// An encoding is guessed from the whole file alone, so that a scan and a turn read the same text.
pub(crate) fn parse_head(bytes: &[u8], id: &str) -> Option<Parsed> {
    let decoded = FileText::new(decode_start(bytes));
    if decoded.is_guessed {
        return None;
    }
    let whole_lines = &decoded.text[..=decoded.text.rfind('\n')?];
    let block = fences::find(whole_lines).ok()?;
    let parsed = parse_block(&decoded, block, id, "");
    parsed.findings.iter().all(|finding| finding.kind != FindingKind::MissingDescription).then_some(parsed)
}

fn parse_block(decoded: &FileText, block: fences::Block, id: &str, body: &str) -> Parsed {
    let mut findings = Vec::from_iter(encoding_warning(decoded, block.end));
    findings.extend(block.warnings);
    let outcome = check_text(decoded, block.end)
        .and_then(|()| read_fields(block.yaml, block.first_line, &mut findings))
        .and_then(|fields| fields::interpret(&fields, id, body, &mut findings));
    let frontmatter = outcome.map_err(|reason| findings.push(reason)).ok();
    Parsed { frontmatter, findings }
}

fn read_fields(source: &str, first_line: usize, warnings: &mut Vec<Finding>) -> Result<Vec<Field>, Finding> {
    if let Some(fields) = plain::fields(source, first_line) {
        return Ok(fields);
    }
    yaml::fields(source, first_line).or_else(|fault| match fault.kind {
        FindingKind::YamlTooComplex => Err(fault),
        _ => recover::fields(source, first_line, fault, warnings),
    })
}

fn check_text(decoded: &FileText, end: usize) -> Result<(), Finding> {
    decoded.unreadable_line(end).map_or(Ok(()), |line| {
        let message = "The file is not text. Save it as UTF-8.";
        Err(Finding::error(FindingKind::Encoding, message).at(Position::line(line)))
    })
}

fn encoding_warning(decoded: &FileText, end: usize) -> Option<Finding> {
    let line = if decoded.encoding.has_bom { 1 } else { decoded.guessed_line(end)? };
    let warning = if decoded.encoding.name == "UTF-8" {
        Finding::warning(FindingKind::ByteOrderMark, "The file starts with a byte order mark, which Codex refuses.")
    } else {
        Finding::warning(FindingKind::Encoding, decoded.encoding_message())
    };
    Some(warning.at(Position::line(line)))
}

/// Splits `key: rest` at the colon, if the line starts with a simple key.
fn split_key(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let simple = key.starts_with(|first: char| first.is_ascii_alphabetic())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    simple.then_some((key, rest))
}
