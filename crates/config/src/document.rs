//! JSON as people write it, turned into plain JSON while remembering where each key stood.

use std::collections::HashMap;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::{Map, Value};

/// Short names that are accepted too, and the keys that they stand for.
const ALIASES: [(&str, &str); 2] = [("include", "skillsInclude"), ("exclude", "skillsExclude")];

/// As the one key of a template's object, it stands for names that the person chooses, which are kept as written.
pub(crate) const ANY_NAME: &str = "*";

/// Something to say about the key at `key`, such as `agents[0].chat`.
pub(crate) struct Finding {
    pub key: String,
    pub message: String,
}

impl Finding {
    pub fn new(key: impl Into<String>, message: impl Into<String>) -> Self {
        Self { key: key.into(), message: message.into() }
    }
}

#[derive(Default)]
pub(crate) struct Document {
    offsets: HashMap<String, usize>,
    pub unknown_keys: Vec<Finding>,
}

impl Document {
    /// Keeps the keys that `template` has, spelt as it spells them. A null counts as left out.
    pub fn read(&mut self, node: ast::Value<'_>, template: &Value, key: &str) -> Result<Value, Finding> {
        match (node, template) {
            (ast::Value::Object(object), Value::Object(known)) => self.read_object(object, known, key),
            (ast::Value::Array(_), Value::Object(_)) => Err(Finding::new(key, "expected an object, not a list")),
            (ast::Value::Array(array), template) => {
                let item_template = template.get(0).unwrap_or(&Value::Null);
                let items = array.elements.into_iter().enumerate().map(|(index, item)| {
                    let item_key = format!("{key}[{index}]");
                    self.offsets.insert(item_key.clone(), item.start());
                    self.read(item, item_template, &item_key)
                });
                items.collect()
            }
            (ast::Value::StringLit(text), Value::Number(number)) if number.is_f64() => {
                let number = text.value.trim().parse().ok().and_then(serde_json::Number::from_f64);
                Ok(number.map_or_else(|| text.value.into(), Value::Number))
            }
            (node, Value::Number(_)) => Ok(whole_number(&node).map_or_else(|| node.into(), Value::from)),
            (node, _) => Ok(node.into()),
        }
    }

    fn read_object(
        &mut self,
        object: ast::Object<'_>,
        known: &Map<String, Value>,
        key: &str,
    ) -> Result<Value, Finding> {
        let mut fields = Map::new();
        for property in object.properties {
            let written = property.name.as_str();
            let plain = plain_spelling(written);
            let found = known.get(ANY_NAME).map(|template| (written, template)).or_else(|| {
                let mut keys = known.iter().map(|(name, template)| (name.as_str(), template));
                keys.find(|(name, _)| plain_spelling(name) == plain || ALIASES.contains(&(plain.as_str(), *name)))
            });
            let name = found.map_or(written, |(name, _)| name);
            let field_key = if key.is_empty() { name.to_owned() } else { format!("{key}.{name}") };
            self.offsets.insert(field_key.clone(), property.range.start);
            let Some((name, template)) = found else {
                if written != "$schema" {
                    self.unknown_keys.push(Finding::new(field_key, unknown_key_message(&plain, known)));
                }
                continue;
            };
            let value = self.read(property.value, template, &field_key)?;
            if fields.get(name).is_some_and(|earlier| *earlier != value) {
                return Err(Finding::new(field_key, "this key is given twice, with different values; keep one"));
            }
            fields.insert(name.to_owned(), value);
        }
        fields.retain(|_, value| !value.is_null());
        Ok(Value::Object(fields))
    }

    /// For a key that is read apart from what holds it. Gives the key back.
    pub fn note_place(&mut self, key: String, offset: usize) -> String {
        self.offsets.insert(key.clone(), offset);
        key
    }

    /// Where a key stands or, if it is missing, the nearest thing that holds it.
    pub fn offset_of(&self, mut key: &str) -> usize {
        loop {
            if let Some(offset) = self.offsets.get(key) {
                return *offset;
            }
            match key.rfind(['.', '[']) {
                Some(end) => key = &key[..end],
                None => return 0,
            }
        }
    }
}

/// `"8192"` and `8192.0` can mean only 8192, while `8.000` may be eight or eight thousand.
fn whole_number(node: &ast::Value<'_>) -> Option<u64> {
    let written = match node {
        ast::Value::StringLit(text) => text.value.trim(),
        ast::Value::NumberLit(number) => number.value,
        _ => return None,
    };
    written.strip_suffix(".0").unwrap_or(written).parse().ok()
}

/// Lets `change` alter every string in `value`, at any depth.
pub(crate) fn change_texts(value: &mut Value, change: &dyn Fn(&mut String)) {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| change_texts(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| change_texts(field, change)),
        _ => {}
    }
}

/// The same for `agentId`, `AgentID` and `agent_id`.
pub(crate) fn plain_spelling(key: &str) -> String {
    key.trim().replace(['_', '-'], "").to_lowercase()
}

fn unknown_key_message(plain: &str, known: &Map<String, Value>) -> String {
    let start: String = plain.chars().take(64).collect();
    let likeness = |name: &str| strsim::jaro_winkler(&start, &plain_spelling(name));
    match known.keys().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown key, ignored; the nearest known one is `{nearest}`"),
        None => "unknown key, ignored".to_owned(),
    }
}
