//! Changes config.json in place, so that comments, layout and unknown keys stay as the person wrote them.

use std::path::Path;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::{Map, Value};

use crate::document::plain_spelling;
use crate::load::read_text;
use crate::private_file::replace_private_file;
use crate::{AgentConfig, ChatConfig, Config, ConfigProblem, MAX_CONFIG_BYTES, load, parse};

/// The order in which new keys are written.
const LEADING_KEYS: [&str; 4] = ["agentId", "displayName", "provider", "baseUrl"];

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    /// The file is broken as it stands, or cannot be written.
    #[error("{0}")]
    File(ConfigProblem),
    /// The change would have broken it.
    #[error("{}: {}", .0.key.rsplit('.').next().unwrap_or_default(), .0.message)]
    Invalid(ConfigProblem),
}

/// Reads the agents again, lets `change` alter them, and writes only what differs.
pub fn edit_agents(file: &Path, change: impl FnOnce(&mut Vec<AgentConfig>)) -> Result<(), EditError> {
    let before = load(file).map_err(EditError::File)?.config.agents;
    let mut after = before.clone();
    change(&mut after);
    edit_checked(file, |top| rewrite(&list_at(top, "agents"), &before, &after), |config| config.agents == after)
}

pub(crate) fn edit_file(file: &Path, change: impl FnOnce(&CstObject)) -> Result<(), EditError> {
    edit_checked(file, change, |_| true)
}

/// Nothing is written unless the result loads and `is_meant`.
fn edit_checked(
    file: &Path,
    change: impl FnOnce(&CstObject),
    is_meant: impl FnOnce(Config) -> bool,
) -> Result<(), EditError> {
    let file_problem = |message: String| EditError::File(ConfigProblem::of_file(file, message));
    let text = read_text(file).map_err(EditError::File)?;
    parse(file, &text).map_err(EditError::File)?;
    let text = if text.trim().is_empty() { "{\n}\n" } else { &text };
    let root = CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| file_problem(error.to_string()))?;
    change(&root.object_value_or_set());

    let text = root.to_string();
    if text.len() as u64 > MAX_CONFIG_BYTES {
        return Err(file_problem("would be larger than 1 MB, and is left as it was".into()));
    }
    if !is_meant(parse(file, &text).map_err(EditError::Invalid)?.config) {
        return Err(file_problem("is laid out in a way that cannot be edited safely; change it by hand".into()));
    }
    replace_private_file(file, &text).map_err(|error| file_problem(format!("cannot be written: {error}")))
}

fn rewrite(list: &CstArray, before: &[AgentConfig], after: &[AgentConfig]) {
    let json = |agent: &AgentConfig| serde_json::to_value(agent).unwrap_or_default();
    for (node, old) in list.elements().into_iter().zip(before) {
        match (after.iter().find(|new| new.agent_id == old.agent_id), node.as_object()) {
            (Some(new), Some(object)) => patch(&object, &json(old), &json(new)),
            _ => node.remove(),
        }
    }
    for new in after.iter().filter(|new| before.iter().all(|old| old.agent_id != new.agent_id)) {
        list.ensure_multiline();
        if let Some(object) = list.append(CstInputValue::Object(Vec::new())).as_object() {
            patch(&object, &json(&AgentConfig::default()), &json(new));
        }
    }
    let place = |node: &CstNode| {
        let id = property(&node.as_object()?, "agentId")?.value()?.to_serde_value()?;
        after.iter().position(|agent| id == agent.agent_id)
    };
    if !list.elements().iter().map(place).is_sorted() {
        list.sort_elements().by_key(place);
    }
}

fn patch(object: &CstObject, old: &Value, new: &Value) {
    let mut changed: Vec<_> =
        new.as_object().into_iter().flatten().filter(|(key, value)| old[key] != **value).collect();
    changed.sort_by_key(|(key, value)| {
        (value.is_object(), LEADING_KEYS.iter().position(|k| k == key).unwrap_or(usize::MAX))
    });
    for (key, value) in changed {
        let existing = property(object, key);
        let is_empty = value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty);
        if value.is_null() || (is_empty && ["models", "args", "env", "headers"].contains(&key.as_str())) {
            existing.into_iter().for_each(CstObjectProp::remove);
            continue;
        }
        let target = existing.unwrap_or_else(|| object.append(key, CstInputValue::Null));
        match (value, &old[key]) {
            (Value::Object(_), Value::Null) if key == "chat" => {
                let empty = serde_json::to_value(ChatConfig::default()).unwrap_or_default();
                patch(&target.object_value_or_set(), &empty, value);
            }
            (Value::Object(_), old) => patch(&target.object_value_or_set(), old, value),
            _ => target.set_value(input(value)),
        }
    }
}

pub(crate) fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    let wanted = plain_spelling(key);
    object
        .properties()
        .into_iter()
        .find(|found| found.decoded_name().is_some_and(|name| plain_spelling(&name) == wanted))
}

/// The object at `key`, however that is spelt. It is made if there is none.
pub(crate) fn object_at(parent: &CstObject, key: &str) -> CstObject {
    property(parent, key).map_or_else(|| parent.object_value_or_set(key), |it| it.object_value_or_set())
}

/// Like [`object_at`], for a list.
pub(crate) fn list_at(parent: &CstObject, key: &str) -> CstArray {
    property(parent, key).map_or_else(|| parent.array_value_or_set(key), |it| it.array_value_or_set())
}

/// A value, as an edit that keeps a file's comments and layout takes it.
pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(fields.iter().map(|(k, v)| (k.clone(), input(v))).collect()),
    }
}
