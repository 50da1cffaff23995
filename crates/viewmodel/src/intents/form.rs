//! A form for an intent's params, made from its JSON Schema. The server checks the rest of the schema.

use serde_json::{Number, Value};

/// A form's field for one param.
#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub label: String,
    pub hint: Option<String>,
    pub required: bool,
    pub kind: FieldKind,
    pub default: Option<Value>,
    /// What each choice is called, if not by its value.
    pub choice_names: Vec<String>,
}

/// The kind of control that a field needs.
#[derive(Debug, Clone, PartialEq)]
pub enum FieldKind {
    Text,
    Integer,
    Number,
    /// It holds `true` or `false`.
    Checkbox,
    /// It holds one of these, as `Field::text_of` writes it.
    Choice(Vec<Value>),
    Json,
}

impl FieldKind {
    fn of(property: &Value) -> Self {
        if let Some(choices) = property["enum"].as_array() {
            return Self::Choice(choices.clone());
        }
        let types = property["type"].as_array().map_or(std::slice::from_ref(&property["type"]), Vec::as_slice);
        match types.iter().filter_map(Value::as_str).find(|name| *name != "null") {
            Some("string") => Self::Text,
            Some("integer") => Self::Integer,
            Some("number") => Self::Number,
            Some("boolean") => Self::Checkbox,
            _ => Self::Json,
        }
    }
}

impl Field {
    fn new(name: &str, property: &Value, required: bool) -> Self {
        Self {
            name: name.to_owned(),
            label: property["title"].as_str().map_or_else(|| label_from(name), str::to_owned),
            hint: property["description"].as_str().map(str::to_owned),
            required,
            kind: FieldKind::of(property),
            default: property.get("default").cloned(),
            choice_names: serde_json::from_value(property["enumNames"].clone()).unwrap_or_default(),
        }
    }

    /// What the field holds to stand for `value`.
    pub fn text_of(&self, value: &Value) -> String {
        value.as_str().filter(|_| self.kind != FieldKind::Json).map_or_else(|| value.to_string(), str::to_owned)
    }

    /// None for an optional field that is left empty.
    fn read(&self, typed: &str) -> Result<Option<Value>, String> {
        let (label, text) = (&self.label, typed.trim());
        let whole = || text.parse::<i64>().ok().map(Value::from);
        let value = match &self.kind {
            FieldKind::Checkbox => {
                let is_needed = text == "true" || self.required || self.default == Some(Value::Bool(true));
                return Ok(is_needed.then_some(Value::Bool(text == "true")));
            }
            _ if text.is_empty() && !self.required => return Ok(None),
            _ if text.is_empty() => Err(format!("{label} is needed.")),
            FieldKind::Text => Ok(text.into()),
            FieldKind::Integer => whole().ok_or_else(|| format!("{label} must be a whole number.")),
            FieldKind::Number => whole()
                .or_else(|| Number::from_f64(text.parse().ok()?).map(Value::Number))
                .ok_or_else(|| format!("{label} must be a number.")),
            FieldKind::Choice(choices) => {
                let chosen = choices.iter().find(|choice| self.text_of(choice) == typed);
                chosen.cloned().ok_or_else(|| format!("{label} must be one of its choices."))
            }
            FieldKind::Json => serde_json::from_str(text).map_err(|error| format!("{label} is not JSON: {error}.")),
        };
        value.map(Some)
    }
}

/// `dueDate` and `due_date` become `Due date`.
fn label_from(name: &str) -> String {
    let mut label = String::new();
    let mut previous = None::<char>;
    for letter in name.chars() {
        match previous.replace(letter) {
            None => label.extend(letter.to_uppercase()),
            Some(_) if matches!(letter, '_' | '-') => label.push(' '),
            Some(before) if before.is_lowercase() && letter.is_uppercase() => {
                label.push(' ');
                label.extend(letter.to_lowercase());
            }
            Some(_) => label.push(letter),
        }
    }
    label
}

/// A field for each property that `given` lacks, the required ones first.
pub fn fields(schema: &Value, given: &Value) -> Vec<Field> {
    let required: Vec<&str> = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let properties = &schema["properties"];
    let all = properties.as_object().into_iter().flat_map(|properties| properties.keys().map(String::as_str));
    // Where any one property will do, the first is asked for.
    if schema["minProperties"] == 1 && required.is_empty() && given.as_object().is_none_or(|given| given.is_empty()) {
        return all.take(1).map(|name| Field::new(name, &properties[name], true)).collect();
    }
    let names = required.iter().copied().chain(all.filter(|name| !required.contains(name)));
    let lacking = names.filter(|name| given.get(name).is_none());
    lacking.map(|name| Field::new(name, &properties[name], required.contains(&name))).collect()
}

/// The labels of the required properties that `given` lacks.
pub fn missing_labels(schema: &Value, given: &Value) -> Vec<String> {
    fields(schema, given).into_iter().filter(|field| field.required).map(|field| field.label).collect()
}

/// Whether `given` lacks a required property.
pub fn lacks_params(schema: &Value, given: &Value) -> bool {
    !missing_labels(schema, given).is_empty()
}

/// `given` with what was typed into each field, or what is wrong with the first field that cannot be read.
pub fn fill(given: &Value, fields: &[Field], typed: &[String]) -> Result<Value, String> {
    let mut params = given.as_object().cloned().unwrap_or_default();
    for (field, typed) in fields.iter().zip(typed) {
        params.extend(field.read(typed)?.map(|value| (field.name.clone(), value)));
    }
    Ok(Value::Object(params))
}
