//! Checking an intent's params against its schema.

use boon::{CompileError, Compiler, ErrorKind, InstanceToken, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::Value;

use crate::limits::{PARAMS_BYTES, REFS_PER_SCHEMA};
use crate::text::clipped;

const COMPOSING_KEYWORDS: [&str; 5] = ["$ref", "allOf", "anyOf", "oneOf", "if"];
const PROBLEMS_NAMED: usize = 5;
const PROBLEM_CHARS: usize = 300;
/// The address of a schema. It has a path, so that a relative `$id` can be joined to it.
const LOCATION: &str = "json-schema:///params";

pub(crate) struct ParamsCheck {
    schemas: Schemas,
    root: SchemaIndex,
}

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
        // Its patterns never backtrack, so they take time in proportion to their input.
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        // The default loader reads files.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.enable_format_assertions();
        compiler.add_resource(LOCATION, schema).map_err(|error| error.to_string())?;
        match compiler.compile(LOCATION, &mut schemas) {
            Ok(root) => Ok(Self { schemas, root }),
            Err(CompileError::ValidationError { src, .. }) => Err(problems(&src).trim_end_matches('.').to_owned()),
            Err(error) => Err(clipped(&format!("{error:#}").replace(LOCATION, ""), PROBLEM_CHARS)),
        }
    }

    pub fn check(&self, params: &Value) -> Result<(), String> {
        if !params.is_object() {
            return Err("`params` must be an object.".into());
        }
        if params.to_string().len() > PARAMS_BYTES {
            return Err(format!("`params` is larger than {} KiB.", PARAMS_BYTES / 1024));
        }
        self.schemas.validate(params, self.root).map_err(|error| problems(&error))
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

/// A sentence for each of the first few faults.
fn problems(error: &ValidationError<'_, '_>) -> String {
    let (mut pending, mut faults) = (vec![error], Vec::new());
    while let Some(error) = pending.pop() {
        match error.kind {
            ErrorKind::Schema { .. } | ErrorKind::Group | ErrorKind::Reference { .. } | ErrorKind::AllOf => {
                pending.extend(error.causes.iter().rev());
            }
            _ => faults.push(error),
        }
    }
    // The fields of a `$ref` or an `allOf` that failed count as unevaluated, and would be called unknown.
    if faults.iter().any(|fault| !matches!(fault.kind, ErrorKind::FalseSchema)) {
        faults.retain(|fault| !matches!(fault.kind, ErrorKind::FalseSchema));
    }
    let sentences = faults.into_iter().take(PROBLEMS_NAMED).map(|fault| clipped(&describe(fault), PROBLEM_CHARS));
    sentences.collect::<Vec<_>>().join(" ")
}

fn describe(error: &ValidationError<'_, '_>) -> String {
    let step = |token: &InstanceToken<'_>| match token {
        InstanceToken::Prop(name) => name.to_string(),
        InstanceToken::Item(index) => index.to_string(),
    };
    let path: Vec<String> = error.instance_location.tokens.iter().map(step).collect();
    let this = if path.is_empty() { "params".to_owned() } else { path.join(".") };
    let named = |field: &str| if path.is_empty() { format!("`{field}`") } else { format!("`{this}.{field}`") };
    match &error.kind {
        ErrorKind::Required { want } => {
            want.iter().map(|field| format!("{} is required.", named(field))).collect::<Vec<_>>().join(" ")
        }
        ErrorKind::AdditionalProperties { got } => {
            format!("There is no field {}.", got.iter().map(|field| named(field)).collect::<Vec<_>>().join(" or "))
        }
        ErrorKind::FalseSchema => format!("There is no field `{this}`."),
        ErrorKind::MinProperties { want, .. } => format!("Give at least {want} of the fields."),
        ErrorKind::Enum { want } => format!("`{this}` must be one of {}.", Value::from(want.as_slice())),
        ErrorKind::Type { want, .. } => {
            format!(
                "`{this}` must be of type {}.",
                want.iter().map(|it| it.to_string()).collect::<Vec<_>>().join(" or ")
            )
        }
        ErrorKind::Pattern { want, .. } => format!("`{this}` must match {want:?}."),
        ErrorKind::Format { want, .. } => format!("`{this}` must have the format {want}."),
        ErrorKind::AnyOf | ErrorKind::OneOf(None) => format!("`{this}` has none of the allowed forms."),
        ErrorKind::OneOf(Some(_)) => format!("`{this}` must have only one of the allowed forms."),
        other => format!("`{this}`: {other}."),
    }
}
