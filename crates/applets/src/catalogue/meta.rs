//! Reading `meta.json`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use skilldock_base::text::one_line;
use skilldock_protocol::{AppletMeta, AppletParam};

const MAX_SLUG_BYTES: usize = 64;
const MAX_NAME_CHARS: usize = 80;
const MAX_PARAM_NAME_BYTES: usize = 64;
/// A link's `applet` is the slug, and its `token` signs in.
const RESERVED_PARAMS: [&str; 2] = ["applet", "token"];

/// Fields that other hosts add, such as dates, are passed over.
#[derive(Deserialize)]
struct WrittenMeta {
    slug: Option<String>,
    name: Option<String>,
    description: Option<String>,
    params: Option<BTreeMap<String, WrittenParam>>,
    triggers: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `required` and `description`")]
struct WrittenParam {
    required: Option<bool>,
    description: Option<String>,
}

pub(super) fn check_slug(slug: &str) -> Result<(), String> {
    let plain = slug.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if plain && (1..=MAX_SLUG_BYTES).contains(&slug.len()) && slug.trim_matches('-') == slug {
        return Ok(());
    }
    Err(format!(
        "The folder's name is the slug, which is up to {MAX_SLUG_BYTES} lower-case letters, digits and inner hyphens."
    ))
}

/// `slug` is the name of the folder that the file is in.
pub(super) fn parse(json: &str, slug: &str) -> Result<AppletMeta, String> {
    let parsed = jsonc_parser::parse_to_ast(json, &Default::default(), &Default::default());
    let parsed = parsed.map_err(|error| format!("meta.json is not valid JSON: {error}."))?;
    let value = parsed.value.map(Value::from).filter(Value::is_object).ok_or("meta.json must hold a JSON object.")?;
    let written: WrittenMeta =
        serde_path_to_error::deserialize(value).map_err(|error| format!("In meta.json, {error}."))?;
    if let Some(other) = written.slug.filter(|written| written.trim() != slug) {
        return Err(format!("meta.json gives the slug `{other}`, but the folder is `{slug}`. Make them the same."));
    }
    let name = Some(one_line(&written.name.unwrap_or_default()))
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| slug.to_owned());
    if name.chars().count() > MAX_NAME_CHARS {
        return Err(format!("In meta.json, `name` is over {MAX_NAME_CHARS} characters."));
    }
    Ok(AppletMeta {
        slug: slug.to_owned(),
        name,
        description: one_line(&written.description.unwrap_or_default()),
        params: written.params.into_iter().flatten().map(param).collect::<Result<_, _>>()?,
        triggers: written.triggers.into_iter().flatten().map(|trigger| one_line(&trigger)).collect(),
        builtin: false,
    })
}

fn param((name, written): (String, WrittenParam)) -> Result<(String, AppletParam), String> {
    if RESERVED_PARAMS.contains(&name.as_str()) {
        return Err(format!("In meta.json, the param `{name}` is one that Skilldock uses. Choose another name."));
    }
    let plain = name.chars().all(|letter| letter.is_alphanumeric() || "_-.".contains(letter));
    if !plain || !(1..=MAX_PARAM_NAME_BYTES).contains(&name.len()) {
        return Err(format!(
            "In meta.json, the param {name:?} needs a name of up to {MAX_PARAM_NAME_BYTES} letters, digits, `_`, `-` and `.`."
        ));
    }
    let required = written.required.unwrap_or_default();
    Ok((name, AppletParam { required, description: one_line(&written.description.unwrap_or_default()) }))
}
