//! Reading a manifest and holding it to the rules, which are the same for built-in and custom panels.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use skilldock_base::text::one_line;
use skilldock_protocol::limits::{MAX_JSON_DEPTH, nests_too_deep};
use skilldock_protocol::{IntentPermission, IntentSpec, Panel, PanelManifest, PanelSource};

use crate::limits::{
    DESCRIPTION_CHARS, EXAMPLE_CHARS, EXAMPLES_PER_INTENT, INTENTS_PER_PANEL, MANIFEST_BYTES, NAME_CHARS,
};
use crate::params::ParamsCheck;
use crate::text::{clipped, command_key};
use crate::{builtin, service};

/// A panel whose manifest has passed, ready for routing.
pub(crate) struct Entry {
    pub panel: Panel,
    /// One for each intent, in order.
    pub checks: Vec<ParamsCheck>,
    /// The intent's index and the params, by the example's command key.
    pub examples: HashMap<String, (usize, Value)>,
}

impl Entry {
    pub fn read(value: Value, source: PanelSource, allowed_hosts: &[String]) -> Result<Self, String> {
        let mut manifest = parse(value)?;
        check_name("panelId", &manifest.panel_id)?;
        manifest.panel_type = line("panelType", &manifest.panel_type, NAME_CHARS)?;
        manifest.title = line("title", &manifest.title, NAME_CHARS)?;
        if source != PanelSource::Builtin && builtin::owns_id(&manifest.panel_id) {
            return Err(format!("`panelId` {:?} belongs to a built-in panel.", manifest.panel_id));
        }
        if manifest.intents.len() > INTENTS_PER_PANEL {
            return Err(format!("A panel can have at most {INTENTS_PER_PANEL} intents."));
        }
        let (mut names, mut checks, mut examples) = (HashSet::new(), Vec::new(), HashMap::new());
        for (index, intent) in manifest.intents.iter_mut().enumerate() {
            check_name(&format!("intents[{index}].name"), &intent.name)?;
            if !names.insert(intent.name.clone()) {
                return Err(format!("The intent name `{}` is repeated.", intent.name));
            }
            let check = read_intent(&manifest.panel_id, intent);
            checks.push(check.map_err(|reason| format!("Intent `{}`: {reason}", intent.name))?);
            for example in &intent.examples {
                let params = intent.example_params.get(example).cloned().unwrap_or_else(|| json!({}));
                if examples.insert(command_key(example), (index, params)).is_some_and(|(other, _)| other != index) {
                    return Err(format!("The example {example:?} belongs to two intents."));
                }
            }
        }
        manifest.view_intent = view_intent(&manifest, &checks)?;
        match &manifest.endpoint {
            Some(endpoint) => drop(service::allowed_endpoint(endpoint, allowed_hosts)?),
            None if source == PanelSource::Builtin || manifest.intents.is_empty() => {}
            None => return Err("`endpoint` is missing: give the address of the panel's service.".into()),
        }
        Ok(Self { panel: Panel { manifest, source }, checks, examples })
    }

    pub fn id(&self) -> &str {
        &self.panel.manifest.panel_id
    }

    pub fn title(&self) -> &str {
        &self.panel.manifest.title
    }

    pub fn intents(&self) -> &[IntentSpec] {
        &self.panel.manifest.intents
    }
}

pub(crate) fn too_large() -> String {
    format!("The manifest is larger than {} KiB.", MANIFEST_BYTES / 1024)
}

/// The last part of the handler, which follows the endpoint. None if the handler is not the panel's own.
pub(crate) fn handler_segment<'a>(panel_id: &str, intent: &'a IntentSpec) -> Option<&'a str> {
    match intent.handler.strip_prefix("api:/api/panels/")?.strip_prefix(panel_id)? {
        "" | "/" => Some(&intent.name),
        rest => rest.strip_prefix('/').filter(|segment| is_name(segment)),
    }
}

fn parse(mut value: Value) -> Result<PanelManifest, String> {
    if nests_too_deep(&value) {
        return Err(format!("The manifest is nested more than {MAX_JSON_DEPTH} levels deep."));
    }
    if value.to_string().len() > MANIFEST_BYTES {
        return Err(too_large());
    }
    let fields = value.as_object_mut().ok_or("A manifest must be a JSON object.")?;
    // The version comes first, since another version may have other fields.
    if let Some(written) = fields.get_mut("version") {
        let version = written.as_str().map_or_else(|| written.to_string(), |text| text.trim().to_owned());
        let is_part = |part: &str| part == "x" || part.parse::<u32>().is_ok();
        let mut parts = version.split('.');
        if parts.next() != Some("1") || !parts.all(is_part) {
            return Err(format!(
                "The manifest's version is {}, and only 1.x is supported.",
                clipped(&version, NAME_CHARS)
            ));
        }
        *written = version.into();
    }
    serde_path_to_error::deserialize(value).map_err(|error| {
        let reason = clipped(&error.inner().to_string(), DESCRIPTION_CHARS);
        match error.path().to_string().as_str() {
            "." => format!("In the manifest: {reason}."),
            path => format!("In `{path}`: {reason}."),
        }
    })
}

fn read_intent(panel_id: &str, intent: &mut IntentSpec) -> Result<ParamsCheck, String> {
    intent.description = line("description", &intent.description, DESCRIPTION_CHARS)?;
    if handler_segment(panel_id, intent).is_none() {
        let own = format!("api:/api/panels/{panel_id}/{}", intent.name);
        return Err(format!("`handler` must be within the panel's own path, such as `{own}`."));
    }
    if intent.examples.len() > EXAMPLES_PER_INTENT {
        return Err(format!("there can be at most {EXAMPLES_PER_INTENT} examples."));
    }
    for example in &intent.examples {
        line("examples", example, EXAMPLE_CHARS)?;
        if command_key(example).is_empty() {
            return Err(format!("the example {example:?} has no words."));
        }
    }
    let check = ParamsCheck::compile(&intent.params_schema)
        .map_err(|reason| format!("`paramsSchema` cannot be used: {reason}."))?;
    for (example, params) in &intent.example_params {
        if !intent.examples.contains(example) || !params.is_object() {
            return Err(format!("in `exampleParams`, {example:?} must be one of its examples and hold an object."));
        }
    }
    Ok(check)
}

fn view_intent(manifest: &PanelManifest, checks: &[ParamsCheck]) -> Result<Option<String>, String> {
    let mut views = manifest.intents.iter().zip(checks).filter_map(|(intent, check)| {
        (intent.permission == IntentPermission::Read && check.check(&json!({})).is_ok()).then_some(&intent.name)
    });
    match &manifest.view_intent {
        None if manifest.panel_id == skilldock_protocol::CORE_PANEL_ID => Ok(None),
        None => Ok(views.next().cloned()),
        Some(name) if views.any(|view| view == name) => Ok(Some(name.clone())),
        Some(name) => Err(format!("`viewIntent` {name:?} must name a `read` intent that needs no params.")),
    }
}

fn is_name(name: &str) -> bool {
    name.len() <= NAME_CHARS
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !name.contains("..")
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
}

fn check_name(field: &str, name: &str) -> Result<(), String> {
    if is_name(name) {
        return Ok(());
    }
    Err(format!(
        "`{field}` must be 1 to {NAME_CHARS} letters, digits, `-`, `_` or `.`, and begin with a letter or digit."
    ))
}

fn line(field: &str, text: &str, chars: usize) -> Result<String, String> {
    let text = one_line(text);
    if text.is_empty() || text.chars().count() > chars {
        return Err(format!("`{field}` must have 1 to {chars} characters."));
    }
    Ok(text)
}
