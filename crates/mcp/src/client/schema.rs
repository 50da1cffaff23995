//! A tool's schema in a form that every provider takes, since one that is refused fails the whole request.

use serde_json::{Map, Value, json};

/// Bounds the branches that are followed, which references could make endless.
const MAX_BRANCHES: usize = 256;
/// What OpenAI or Anthropic refuses at the root.
const NOT_AT_ROOT: [&str; 7] = ["allOf", "anyOf", "oneOf", "$ref", "enum", "const", "not"];

/// One object with the fields of all the root's branches. The server still checks a call against its own schema.
pub(super) fn portable(schema: &Map<String, Value>) -> Value {
    let root = Value::Object(schema.clone());
    let Fields { properties, required } = Fields::of(&root, &root, &mut { MAX_BRANCHES });
    let mut schema = schema.clone();
    schema.retain(|key, _| !NOT_AT_ROOT.contains(&key.as_str()) && key != "required");
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), properties.into());
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    let mut schema = Value::Object(schema);
    add_items(&mut schema);
    schema
}

#[derive(Default)]
struct Fields {
    properties: Map<String, Value>,
    required: Vec<Value>,
}

impl Fields {
    fn of(schema: &Value, root: &Value, branches_left: &mut usize) -> Self {
        let Some(left) = branches_left.checked_sub(1) else { return Self::default() };
        *branches_left = left;
        let list = |key: &str| schema[key].as_array().into_iter().flatten();
        let mut fields = Self {
            properties: schema["properties"].as_object().cloned().unwrap_or_default(),
            required: list("required").cloned().collect(),
        };
        let referred = schema["$ref"].as_str().and_then(|to| root.pointer(to.strip_prefix('#')?));
        for branch in list("allOf").chain(referred) {
            fields.add(Self::of(branch, root, branches_left));
        }
        for key in ["anyOf", "oneOf"] {
            let choices: Vec<Self> = list(key).map(|branch| Self::of(branch, root, branches_left)).collect();
            let mut required = choices.first().map(|first| first.required.clone()).unwrap_or_default();
            required.retain(|name| choices.iter().all(|choice| choice.required.contains(name)));
            let mut properties = Map::new();
            choices.into_iter().flat_map(|choice| choice.properties).for_each(|it| add_choice(&mut properties, it));
            fields.add(Self { properties, required });
        }
        fields
    }

    fn add(&mut self, other: Self) {
        for (name, schema) in other.properties {
            self.properties.entry(name).or_insert(schema);
        }
        for name in other.required {
            if !self.required.contains(&name) {
                self.required.push(name);
            }
        }
    }
}

/// A field that branches define in different ways, such as the one that tells them apart, allows each way.
fn add_choice(properties: &mut Map<String, Value>, (name, schema): (String, Value)) {
    let known = properties.entry(name).or_insert_with(|| schema.clone());
    if *known == schema {
        return;
    }
    match known.get_mut("anyOf").and_then(Value::as_array_mut) {
        Some(ways) if ways.contains(&schema) => {}
        Some(ways) => ways.push(schema),
        None => *known = json!({ "anyOf": [known.take(), schema] }),
    }
}

/// OpenAI refuses an array that does not say what its items are.
fn add_items(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    let kind = keywords.get("type").unwrap_or(&Value::Null);
    if kind == "array" || kind.as_array().is_some_and(|kinds| kinds.iter().any(|kind| kind == "array")) {
        keywords.entry("items").or_insert_with(|| json!({}));
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => named.values_mut().for_each(add_items),
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => branches.iter_mut().for_each(add_items),
            ("items" | "additionalProperties", inner) => add_items(inner),
            _ => {}
        }
    }
}
