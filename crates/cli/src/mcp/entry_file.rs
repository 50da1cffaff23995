//! A skill's SKILL.md as a resource.
//!
//! A host parses the text that it is served, strictly, and compares it with the listing. So a file that only
//! Skilldock's tolerant parser can read is served with its frontmatter written out again.

use std::collections::BTreeMap;

use rmcp::model::{JsonObject, SkillFrontmatter};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_saphyr::MergeKeyPolicy;
use skilldock_skills::{ReadError, read_skill};

use super::served::ServedSkill;

const FENCE: &str = "---";

pub struct EntryFile {
    pub text: String,
    /// What a strict parser reads from `text`, if it can.
    pub frontmatter: Option<SkillFrontmatter>,
}

pub fn read(served: &ServedSkill) -> Result<EntryFile, ReadError> {
    let decoded = read_skill(served.skill_path())?;
    let name = &served.copy.skill.name;
    let conforming = |text: String| {
        let frontmatter = strict_frontmatter(&text).filter(|frontmatter| &frontmatter.name == name)?;
        Some(EntryFile { text, frontmatter: Some(frontmatter) })
    };
    // The file's own bytes come first, so that the digest is that of the file on disk wherever it can be.
    let entry = (std::fs::read_to_string(served.skill_path()).ok().and_then(conforming))
        .or_else(|| conforming(decoded.text.clone()))
        .or_else(|| rewrite(&decoded.text, name, &decoded.description).and_then(conforming));
    Ok(entry.unwrap_or(EntryFile { text: decoded.text, frontmatter: None }))
}

fn strict_frontmatter(text: &str) -> Option<SkillFrontmatter> {
    let fields: JsonObject = strict_yaml(split(text)?.0)?;
    let is_typed = fields.iter().all(|(key, value)| typed(key, value.clone()).as_ref() == Some(value));
    serde_json::from_value(fields.into()).ok().filter(|_| is_typed)
}

/// `value` with the type that the specification gives `key`, or nothing if it says nothing. The official client
/// refuses a whole listing over one number in a skill's `metadata`.
fn typed(key: &str, value: Value) -> Option<Value> {
    let as_text = |value: Value| if value.is_string() { value } else { value.to_string().into() };
    match (key, value) {
        ("metadata" | "compatibility", value) if value.is_null() || value == "" => None,
        ("metadata", Value::Object(fields)) => {
            Some(fields.into_iter().map(|(key, value)| (key, as_text(value))).collect())
        }
        ("compatibility", value) => Some(as_text(value)),
        (_, value) => Some(value),
    }
}

/// The YAML between the fences, and the body.
fn split(text: &str) -> Option<(&str, &str)> {
    let (_, rest) = text.split_once('\n').filter(|(opening, _)| opening.trim_ascii_end() == FENCE)?;
    let mut length = 0;
    for line in rest.split_inclusive('\n') {
        if line.trim_ascii_end() == FENCE {
            return Some((&rest[..length], &rest[length + line.len()..]));
        }
        length += line.len();
    }
    None
}

/// Reads by YAML 1.2's core schema, as hosts do.
fn strict_yaml<Fields: DeserializeOwned>(yaml: &str) -> Option<Fields> {
    let options = serde_saphyr::options! {
        allow_numeric_underscores: false,
        lowercase_radix_prefixes_only: true,
        merge_keys: MergeKeyPolicy::AsOrdinary,
        strict_booleans: true,
        strict_indentation: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(yaml, options).ok()
}

/// Fails rather than drop a field, since one such as `allowed-tools` may limit what the skill does.
fn rewrite(text: &str, name: &str, description: &str) -> Option<String> {
    let (yaml, body) = split(text.trim_start())?;
    let mut others = JsonObject::new();
    for entry in top_level_entries(yaml) {
        let (key, value) = entry.split_once(':')?;
        if matches!(key.trim(), "name" | "description") {
            continue;
        }
        // Asking for strings keeps `1.10` and `007` as they are written.
        if key == "metadata"
            && let Some(fields) = strict_yaml::<BTreeMap<String, BTreeMap<String, String>>>(&entry)
        {
            others.extend(fields.into_iter().map(|(key, texts)| (key, Value::from_iter(texts))));
            continue;
        }
        match strict_yaml::<JsonObject>(&entry) {
            Some(fields) => others.extend(fields),
            None if value.trim_end().contains('\n') => return None,
            None => drop(others.insert(key.trim().to_owned(), value.trim().into())),
        }
    }
    others.retain(|key, _| key != "name" && key != "description");
    let others = others.into_iter().filter_map(|(key, value)| Some((typed(&key, value)?, key)));
    // A JSON value is also a YAML value.
    let others: String = others.map(|(value, key)| format!("{}: {value}\n", Value::from(key))).collect();
    let (name, description) = (Value::from(name), Value::from(description));
    Some(format!("{FENCE}\nname: {name}\ndescription: {description}\n{others}{FENCE}\n{body}"))
}

/// Each `key:` line, with the lines that continue it.
fn top_level_entries(yaml: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    for line in yaml.split_inclusive('\n').filter(|line| !line.starts_with('#')) {
        let starts_entry = line.split_once(':').is_some_and(|(key, _)| {
            !key.starts_with([' ', '\t', '-']) && !key.trim_end().contains(char::is_whitespace)
        });
        match entries.last_mut() {
            Some(entry) if !starts_entry => entry.push_str(line),
            _ if line.trim().is_empty() => {}
            _ => entries.push(line.to_owned()),
        }
    }
    entries
}
