//! The input is a skill file.

use serde::de::IgnoredAny;
use serde_json::Value;
use skilldock_protocol::Severity;
use skilldock_skills::{Finding, FindingKind, Parsed, Position, parse_skill, split_frontmatter};

const TEXT_KEYS: [&str; 4] = ["name", "description", "disable-model-invocation", "user-invocable"];

pub fn check(input: &[u8]) {
    let parsed = parse(input);
    gives_a_skill_or_one_error(&parsed);
    let Ok(text) = str::from_utf8(input) else { return };
    let text = text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n");
    positions_lie_within(&text, &parsed);
    the_way_of_saving_changes_nothing(&text, &parsed);
    if !has(&parsed, FindingKind::YamlTooComplex) && !has(&parsed, FindingKind::Encoding) {
        agrees_with_yaml(split_frontmatter(&text).0, &parsed);
    }
}

fn parse(bytes: &[u8]) -> Parsed {
    parse_skill(bytes, "oars")
}

fn has(parsed: &Parsed, kind: FindingKind) -> bool {
    parsed.findings.iter().any(|finding| finding.kind == kind)
}

fn gives_a_skill_or_one_error(parsed: &Parsed) {
    let first_error = parsed.findings.iter().position(|finding| finding.severity == Severity::Error);
    match &parsed.frontmatter {
        None => assert_eq!(first_error, Some(parsed.findings.len() - 1), "{parsed:?}"),
        Some(skill) => {
            assert_eq!(first_error, None, "{parsed:?}");
            assert!(!skill.name.is_empty() && !skill.name.contains('\n'), "{parsed:?}");
            assert!(!skill.description.trim().is_empty(), "{parsed:?}");
        }
    }
}

fn positions_lie_within(text: &str, parsed: &Parsed) {
    let widths: Vec<usize> = text.lines().map(|line| line.chars().count()).collect();
    for Position { line, column } in parsed.findings.iter().filter_map(|finding| finding.position) {
        let is_within = widths.get(line - 1).is_some_and(|width| (1..=width + 1).contains(&column));
        assert!(is_within, "a position is outside the file: {parsed:?}");
    }
}

fn the_way_of_saving_changes_nothing(text: &str, parsed: &Parsed) {
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let again = match text.len() % 2 {
        0 => parse(saved.as_bytes()),
        _ => parse(&saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
    };
    let of_content = |parsed: &Parsed| -> Vec<Finding> {
        let is_of_saving = |finding: &Finding| {
            finding.severity == Severity::Warning
                && matches!(finding.kind, FindingKind::ByteOrderMark | FindingKind::Encoding)
        };
        parsed.findings.iter().filter(|finding| !is_of_saving(finding)).cloned().collect()
    };
    assert_eq!((&parsed.frontmatter, of_content(parsed)), (&again.frontmatter, of_content(&again)));
}

/// The YAML library, asked for a plain value, is the judge of the fast path and of repair.
fn agrees_with_yaml(yaml: &str, parsed: &Parsed) {
    let options = || serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    let Ok(value) = serde_saphyr::from_str_with_options::<Value>(yaml, options()) else {
        let is_valid = || serde_saphyr::from_str_with_options::<IgnoredAny>(yaml, options()).is_ok();
        assert!(!parsed.findings.is_empty() || is_valid(), "invalid YAML was read with no warning");
        return;
    };
    let holds_text = |key: &&str| !value[key].is_array() && !value[key].is_object();
    let Some(description) = value["description"].as_str().map(str::trim).filter(|text| !text.is_empty()) else {
        return;
    };
    // The library drops a tag such as `!x`. Where it leaves no text, we warn and keep what was written.
    let may_have_tag = yaml.split_whitespace().any(|word| word.starts_with('!'));
    if TEXT_KEYS.iter().all(holds_text) && !may_have_tag {
        assert!(!has(parsed, FindingKind::InvalidYaml), "valid YAML was repaired: {parsed:?}");
        assert_eq!(parsed.frontmatter.as_ref().map(|skill| &*skill.description), Some(description), "{parsed:?}");
        a_fault_elsewhere_changes_no_value(yaml, parsed);
    }
}

/// The skill may be refused, or its own value be named in a warning, but it never differs in silence.
fn a_fault_elsewhere_changes_no_value(yaml: &str, sound: &Parsed) {
    let fault = "fuzz-hint: [a] [b]\n";
    // Above an indented entry, the fault would become its parent.
    let goes_first =
        yaml.len().is_multiple_of(2) && yaml.starts_with(|first: char| first.is_ascii_graphic() && first != '#');
    let [first, second] = if goes_first { [fault, yaml] } else { [yaml, fault] };
    let repaired = parse(format!("---\n{first}{second}---\n").as_bytes());
    let names_a_text_key =
        |finding: &Finding| TEXT_KEYS.iter().any(|key| finding.message.starts_with(&format!("The value of `{key}`")));
    if repaired.frontmatter.is_some() && !repaired.findings.iter().any(names_a_text_key) {
        assert_eq!(repaired.frontmatter, sound.frontmatter, "repair changed a valid value: {repaired:?}");
    }
}
