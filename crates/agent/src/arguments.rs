//! Putting a call's arguments into the shape of its tool's schema, where what the model meant is plain.

use serde_json::{Map, Value};
use skilldock_protocol::limits::nests_too_deep;

/// Keys under which models put the real arguments.
const WRAPPERS: [&str; 6] = ["arguments", "args", "parameters", "params", "input", "properties"];
/// Keys that may stand beside such a wrapper.
const WRAPPER_LABELS: [&str; 2] = ["name", "type"];
/// Up to here a float holds every whole number exactly.
const MAX_EXACT_FLOAT: f64 = 9e15;

/// What cannot be read in exactly one way is left as it is, for the tool to name.
pub(crate) fn repaired(arguments: Value, schema: &Value) -> Value {
    let Some(object) = as_object(&arguments) else { return arguments };
    let mut repaired = Value::Object(unwrapped(&object, schema).unwrap_or(object));
    repair_inside(&mut repaired, schema, schema);
    if nests_too_deep(&repaired) { arguments } else { repaired }
}

/// An object, also as a JSON text, in a code fence, or as the one item of a list.
fn as_object(value: &Value) -> Option<Map<String, Value>> {
    match value {
        Value::Object(object) => Some(object.clone()),
        Value::Array(items) if items.len() == 1 => items[0].as_object().cloned(),
        Value::String(text) => {
            let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
            serde_json::from_str(fenced.map_or(text, |inner| inner.trim_start_matches("json"))).ok()
        }
        _ => None,
    }
}

fn unwrapped(object: &Map<String, Value>, schema: &Value) -> Option<Map<String, Value>> {
    let known = schema["properties"].as_object().filter(|known| !known.is_empty())?;
    let mut others = object.iter().filter(|(key, _)| !WRAPPER_LABELS.contains(&key.as_str()));
    let (key, inner) = others.next().filter(|_| others.next().is_none())?;
    let is_wrapper = WRAPPERS.contains(&key.as_str()) && !known.contains_key(key);
    as_object(inner).filter(|inner| is_wrapper && inner.keys().all(|key| known.contains_key(key)))
}

fn repair_inside(value: &mut Value, schema: &Value, root: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| repair(item, &branches(&schema["items"], root), root)),
        Value::Object(fields) => fields.retain(|key, field| {
            let branches = branches(&schema["properties"][key], root);
            let is_required = schema["required"].as_array().is_some_and(|all| all.iter().any(|name| name == key));
            let is_blank = field.is_null() || *field == "" || *field == "null";
            if is_blank && !branches.iter().any(|branch| fits(field, &types(branch))) {
                return is_required;
            }
            repair(field, &branches, root);
            true
        }),
        _ => {}
    }
}

fn repair(value: &mut Value, branches: &[&Value], root: &Value) {
    if !branches.iter().any(|branch| fits(value, &types(branch)))
        && let Some(converted) = branches.iter().flat_map(|it| types(it)).find_map(|kind| converted(value, kind))
    {
        *value = converted;
    }
    // With two branches of one type, it is not plain which was meant.
    if let [branch] = branches.iter().filter(|branch| fits(value, &types(branch))).collect::<Vec<_>>()[..] {
        repair_inside(value, branch, root);
    }
}

/// The schemas of which a value must fit one, with references followed.
fn branches<'a>(schema: &'a Value, root: &'a Value) -> Vec<&'a Value> {
    let followed = |schema: &'a Value| {
        schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?)).unwrap_or(schema)
    };
    let schema = followed(schema);
    let choices = schema["anyOf"].as_array().or(schema["oneOf"].as_array());
    choices.map_or_else(|| vec![schema], |choices| choices.iter().map(followed).collect())
}

/// The types that a schema allows. None stands for any.
fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).collect(),
        kind => kind.as_str().into_iter().collect(),
    }
}

fn fits(value: &Value, types: &[&str]) -> bool {
    let own: &[&str] = match value {
        Value::Null => &["null"],
        Value::Bool(_) => &["boolean"],
        Value::Number(number) if number.is_f64() => &["number"],
        Value::Number(_) => &["number", "integer"],
        Value::String(_) => &["string"],
        Value::Array(_) => &["array"],
        Value::Object(_) => &["object"],
    };
    types.is_empty() || own.iter().any(|kind| types.contains(kind))
}

fn converted(value: &Value, kind: &str) -> Option<Value> {
    match (value, kind) {
        (Value::String(text), "boolean") => text.trim().to_lowercase().parse().ok().map(Value::Bool),
        (Value::String(text), "integer" | "number" | "object") => {
            let parsed = serde_json::from_str::<Value>(text).ok().filter(|parsed| !parsed.is_string())?;
            if fits(&parsed, &[kind]) { Some(parsed) } else { converted(&parsed, kind) }
        }
        (Value::String(text), "array") if text.trim_start().starts_with('[') => serde_json::from_str(text).ok(),
        // "a, b" may be one item or two.
        (Value::String(text), "array") if text.contains([',', '\n']) => None,
        (Value::String(_) | Value::Number(_) | Value::Object(_), "array") => Some(Value::Array(vec![value.clone()])),
        (Value::Number(number), "integer") => {
            number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < MAX_EXACT_FLOAT).map(|it| (it as i64).into())
        }
        // A fraction is left, since 1.10 has become 1.1 by now.
        (Value::Number(number), "string") if !number.is_f64() => Some(number.to_string().into()),
        (Value::Bool(flag), "string") => Some(flag.to_string().into()),
        _ => None,
    }
}
