//! An assertion as files have it.

use std::path::{Component, Path};

use regex::Regex;
use serde_json::{Value, json};
use skilldock_protocol::{Assertion, AssertionKind};

/// Other tools' names for a kind.
const ALIASES: [(&str, AssertionKind); 5] = [
    ("is_json", AssertionKind::ValidJson),
    ("json", AssertionKind::ValidJson),
    ("llm", AssertionKind::Sentence),
    ("llm_rubric", AssertionKind::Sentence),
    ("matches", AssertionKind::Regex),
];

/// The first of these fields that holds text or a number.
pub(crate) fn text_field(object: &Value, keys: &[&str]) -> Option<String> {
    let text = |value: &Value| value.as_str().map(str::to_owned).or_else(|| Some(value.as_number()?.to_string()));
    keys.iter().find_map(|key| text(&object[key]).filter(|text| !text.is_empty()))
}

pub(crate) fn read(written: &Value) -> Result<Assertion, String> {
    let sentence =
        written.as_str().map(str::to_owned).or_else(|| text_field(written, &["text", "description", "assertion"]));
    let name = written["type"].as_str().unwrap_or("sentence").to_lowercase().replace('-', "_");
    let mut known = AssertionKind::ALL.into_iter().map(|(kind, name, _)| (name, kind)).chain(ALIASES);
    let value = text_field(written, &["value", "pattern", "command", "tool"]);
    let kind = match known.find(|(known, _)| *known == name) {
        Some((_, kind)) => kind,
        // Such a `type` only sorts sentences into groups.
        None if value.is_none() && sentence.is_some() => AssertionKind::Sentence,
        None => {
            let names = AssertionKind::ALL.map(|(_, name, _)| name).join(", ");
            return Err(format!("it has an assertion of the type `{name}`, which is none of {names}"));
        }
    };
    let mut value = value.or(sentence.filter(|_| kind == AssertionKind::Sentence)).unwrap_or_default();
    let mut path = text_field(written, &["path", "file"]).unwrap_or_default();
    if kind == AssertionKind::FileExists && path.is_empty() {
        path = std::mem::take(&mut value);
    }
    let status = match &written["status"] {
        Value::Null => 0,
        status => status
            .to_string()
            .trim_matches('"')
            .parse()
            .map_err(|_| format!("its status, {status}, is not a whole number"))?,
    };
    let assertion = Assertion { kind, value, path, status };
    check(&assertion).map(|()| assertion)
}

pub(crate) fn check(Assertion { kind, value, path, .. }: &Assertion) -> Result<(), String> {
    let lacks_path = kind.needs_path() && path.is_empty();
    if lacks_path || kind.needs_value() && value.trim().is_empty() {
        let field = if lacks_path { "path" } else { "value" };
        return Err(format!("an assertion of the type `{}` has no `{field}`", kind.name()));
    }
    if !stays_inside(path) {
        return Err(format!("the path `{path}` leads out of the run's folder"));
    }
    match kind {
        AssertionKind::Regex => Regex::new(value).map(drop).map_err(|error| {
            format!("the regex `{value}` has an {}", error.to_string().lines().last().unwrap_or("error"))
        }),
        _ => Ok(()),
    }
}

pub(crate) fn stays_inside(path: &str) -> bool {
    Path::new(path).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

pub(crate) fn written(Assertion { kind, value, path, status }: &Assertion) -> Value {
    if *kind == AssertionKind::Sentence {
        return json!(value);
    }
    let fields =
        [("type", json!(kind.name())), ("path", json!(path)), ("value", json!(value)), ("status", json!(status))];
    fields.into_iter().filter(|(_, value)| *value != "" && *value != 0).collect()
}
