//! Reads an entry as any of the usual tools spells it.

use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde_json::{Map, Value, json};

use super::McpServerConfig;
use crate::check::check_mcp_server;
use crate::document::{ANY_NAME, Document, Finding, change_texts};
use crate::load::typed;

/// Other tools' keys, and ours for the same.
const SYNONYMS: [(&str, &str); 8] = [
    ("transport", "type"),
    ("serverUrl", "url"),
    ("httpUrl", "url"),
    ("httpHeaders", "headers"),
    ("environment", "env"),
    ("enabledTools", "includeTools"),
    ("disabledTools", "excludeTools"),
    ("toolTimeoutSec", "timeoutSeconds"),
];
/// Most tools count `timeout` in milliseconds, and some in seconds, up to an hour.
const MAX_TIMEOUT_IN_SECONDS: u64 = 3600;

pub(crate) fn read_entry(
    document: &mut Document,
    entry: ast::Value<'_>,
    key: &str,
) -> Result<McpServerConfig, Finding> {
    let mut value = document.read(entry, &template(), key)?;
    if let Value::Object(fields) = &mut value {
        respell(fields).map_err(|(field, message)| Finding::new(format!("{key}.{field}"), message))?;
    }
    let server: McpServerConfig = typed(value, key)?;
    if !server.disabled {
        check_mcp_server(key, &server)?;
    }
    Ok(server)
}

/// For an entry from elsewhere. Also gives the keys that mean nothing here.
pub(crate) fn read_entry_value(entry: &Value) -> Result<(McpServerConfig, Vec<String>), String> {
    const KEY: &str = "mcpServers";
    let (text, mut document) = (entry.to_string(), Document::default());
    if text.contains("${input:") {
        return Err("it has the editor ask for a value; write the value itself in place of ${input:…}".to_owned());
    }
    let parsed = jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &ParseOptions::default());
    let node = parsed.ok().and_then(|parsed| parsed.value).ok_or("it is nested too deeply")?;
    let field = |finding: &Finding| finding.key[KEY.len()..].trim_start_matches('.').to_owned();
    let server = read_entry(&mut document, node, KEY).map_err(|finding| match field(&finding) {
        field if field.is_empty() => finding.message,
        field => format!("{field}: {}", finding.message),
    })?;
    Ok((server, document.unknown_keys.iter().map(field).collect()))
}

fn template() -> Value {
    let mut template = json!(McpServerConfig::default());
    let foreign = ["enabled", "bearerTokenEnvVar", "envVars", "startupTimeoutSec", "description"];
    for name in foreign.into_iter().chain(SYNONYMS.map(|it| it.0)) {
        template[name] = Value::Null;
    }
    for name in ["env", "environment", "headers", "httpHeaders", "envHttpHeaders"] {
        template[name] = json!({ ANY_NAME: "" });
    }
    for name in ["timeout", "timeoutSeconds", "toolTimeoutSec"] {
        template[name] = json!(0);
    }
    template
}

/// The error is a key and what is wrong with it.
fn respell(fields: &mut Map<String, Value>) -> Result<(), (&'static str, String)> {
    for (theirs, ours) in SYNONYMS {
        let Some(value) = fields.remove(theirs) else { continue };
        if fields.insert(ours.to_owned(), value.clone()).is_some_and(|other| other != value) {
            return Err((theirs, format!("`{ours}` says otherwise; keep one")));
        }
    }
    if let Some(enabled) = fields.remove("enabled")
        && !enabled.as_bool().ok_or(("enabled", "expected true or false".to_owned()))?
    {
        fields.insert("disabled".to_owned(), true.into());
    }
    if let Some(timeout) = fields.remove("timeout").as_ref().and_then(Value::as_u64).filter(|it| *it > 0) {
        let seconds = if timeout > MAX_TIMEOUT_IN_SECONDS { timeout.div_ceil(1000) } else { timeout };
        fields.entry("timeoutSeconds").or_insert(seconds.into());
    }
    if let Some(Value::Array(words)) = fields.get("command").cloned() {
        let more = fields.get("args").and_then(Value::as_array).cloned().unwrap_or_default();
        fields.insert("command".to_owned(), words.first().cloned().unwrap_or_default());
        fields.insert("args".to_owned(), words.into_iter().skip(1).chain(more).collect());
    }

    let variable = |name: &Value| format!("${{{}}}", name.as_str().unwrap_or_default());
    let mut drawn = Vec::new();
    if let Some(name) = fields.get("bearerTokenEnvVar") {
        drawn.push(("headers", "Authorization".to_owned(), format!("Bearer {}", variable(name))));
    }
    for (header, name) in fields.get("envHttpHeaders").and_then(Value::as_object).into_iter().flatten() {
        drawn.push(("headers", header.clone(), variable(name)));
    }
    for name in fields.get("envVars").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str) {
        drawn.push(("env", name.to_owned(), format!("${{{name}:-}}")));
    }
    for (map, name, value) in drawn {
        if let Value::Object(map) = fields.entry(map).or_insert(json!({})) {
            map.entry(name).or_insert(value.into());
        }
    }
    fields.values_mut().for_each(|field| change_texts(field, &respell_variables));
    Ok(())
}

/// Opencode writes `{env:NAME}` and `{file:PATH}`, and Cursor `${userHome}`.
fn respell_variables(text: &mut String) {
    for start in ["{env:", "{file:"] {
        *text = text.replace(&format!("${start}"), start).replace(start, &format!("${start}"));
    }
    *text = text.replace("${userHome}", "${HOME}");
}
