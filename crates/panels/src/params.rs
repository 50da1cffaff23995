//! Checking an intent's params against its schema.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{PatternOptions, ValidationError, Validator};
use serde_json::Value;

use crate::limits::{PARAMS_BYTES, REFS_PER_SCHEMA};
use crate::text::clipped;

const COMPOSING_KEYWORDS: [&str; 5] = ["$ref", "allOf", "anyOf", "oneOf", "if"];
const PROBLEMS_NAMED: usize = 5;
const PROBLEM_CHARS: usize = 300;

pub(crate) struct ParamsCheck(Validator);

impl ParamsCheck {
    pub fn compile(schema: &Value) -> Result<Self, String> {
        let is_object =
            |kind: &Value| kind == "object" || kind.as_array().is_some_and(|all| all.contains(&"object".into()));
        if !schema.is_object() || !schema.get("type").is_none_or(is_object) {
            return Err(r#"it must describe an object, such as {"type": "object"}"#.into());
        }
        if count_refs(schema)? > REFS_PER_SCHEMA {
            return Err(format!("it has more than {REFS_PER_SCHEMA} references"));
        }
        let mut schema = schema.clone();
        let draft = schema["$schema"].as_str().unwrap_or_default();
        let has_unevaluated = !draft.contains("/draft-0");
        refuse_unknown_fields(&mut schema, has_unevaluated);
        // This engine never backtracks, so a pattern takes time in proportion to its input.
        let options = jsonschema::options().offline().with_pattern_options(PatternOptions::regex());
        let built = options.should_validate_formats(true).build(&schema);
        built.map(Self).map_err(|error| clipped(&error.to_string(), PROBLEM_CHARS))
    }

    pub fn check(&self, params: &Value) -> Result<(), String> {
        if !params.is_object() {
            return Err("`params` must be an object.".into());
        }
        if params.to_string().len() > PARAMS_BYTES {
            return Err(format!("`params` is larger than {} KiB.", PARAMS_BYTES / 1024));
        }
        let errors = self.0.iter_errors(params).take(PROBLEMS_NAMED);
        let problems: Vec<String> = errors.map(|error| clipped(&describe(&error), PROBLEM_CHARS)).collect();
        if problems.is_empty() { Ok(()) } else { Err(problems.join(" ")) }
    }
}

fn count_refs(schema: &Value) -> Result<usize, String> {
    let in_field = |(key, value): (&String, &Value)| match (key.as_str(), value.as_str()) {
        ("$ref" | "$dynamicRef" | "$recursiveRef", Some(target)) if target.starts_with('#') => Ok(1),
        ("$ref" | "$dynamicRef" | "$recursiveRef", Some(target)) => {
            Err(format!("its `{key}` to {target:?} points outside the schema"))
        }
        _ => count_refs(value),
    };
    match schema {
        Value::Object(fields) => fields.iter().map(in_field).sum(),
        Value::Array(items) => items.iter().map(count_refs).sum(),
        _ => Ok(0),
    }
}

/// Closes this object, and those inside it that list their fields, unless the schema decides that itself.
fn refuse_unknown_fields(schema: &mut Value, has_unevaluated: bool) {
    let Some(fields) = schema.as_object_mut() else { return };
    if !fields.contains_key("additionalProperties") && !fields.contains_key("unevaluatedProperties") {
        let composed = COMPOSING_KEYWORDS.iter().any(|keyword| fields.contains_key(*keyword));
        if composed && has_unevaluated {
            fields.insert("unevaluatedProperties".into(), false.into());
        } else if !composed || fields.contains_key("properties") {
            fields.insert("additionalProperties".into(), false.into());
        }
    }
    let properties = fields.get_mut("properties").and_then(Value::as_object_mut);
    for mut inner in properties.into_iter().flat_map(|properties| properties.values_mut()) {
        while inner.get("items").is_some() {
            inner = &mut inner["items"];
        }
        if inner.get("properties").is_some() || (has_unevaluated && inner.get("$ref").is_some()) {
            refuse_unknown_fields(inner, has_unevaluated);
        }
    }
}

fn describe(error: &ValidationError<'_>) -> String {
    let path = format!("params{}", error.instance_path().as_str().replace('/', "."));
    let named = |field: &str| format!("`{}`", format!("{path}.{field}").trim_start_matches("params."));
    let this = path.trim_start_matches("params.");
    match error.kind() {
        ValidationErrorKind::Required { property } => {
            format!("{} is required.", named(property.as_str().unwrap_or_default()))
        }
        ValidationErrorKind::AdditionalProperties { unexpected }
        | ValidationErrorKind::UnevaluatedProperties { unexpected } => {
            format!(
                "There is no field {}.",
                unexpected.iter().map(|field| named(field)).collect::<Vec<_>>().join(" or ")
            )
        }
        ValidationErrorKind::MinProperties { limit } => format!("Give at least {limit} of the fields."),
        ValidationErrorKind::Enum { options } => format!("`{this}` must be one of {options}."),
        _ => format!("`{this}`: {}.", error.masked_with("the value")),
    }
}
