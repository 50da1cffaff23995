//! Reading what a custom panel's service answers, leniently where that is unambiguous.

use serde_json::{Value, json};
use skilldock_base::text::{decode, one_line};
use skilldock_protocol::limits::{MAX_JSON_DEPTH, nests_too_deep};
use skilldock_protocol::{IntentResult, PanelAction, PanelBody, PanelContent, PanelItem, PanelManifest};

use crate::limits::{DESCRIPTION_CHARS, MESSAGE_CHARS};
use crate::text::{clipped, safe_href};

pub(crate) fn read(body: &[u8], panel: &PanelManifest) -> Result<IntentResult, String> {
    let body = decode(body).text;
    if body.trim_ascii().is_empty() {
        return Ok(IntentResult::default());
    }
    let answer: Value = serde_json::from_str(&body).map_err(|error| format!("it is not JSON ({error})"))?;
    if nests_too_deep(&answer) {
        return Err(format!("it is nested more than {MAX_JSON_DEPTH} levels deep"));
    }
    let Value::Object(mut fields) = answer else { return Err("it is not a JSON object".into()) };
    let message = match fields.remove("message") {
        None | Some(Value::Null) => None,
        Some(Value::String(message)) => Some(clipped(&message, MESSAGE_CHARS)),
        Some(_) => return Err("`message` is not a string".into()),
    };
    let content = fields.remove("viewPanelContent").filter(|content| !content.is_null());
    let view_panel_content = content.map(|content| read_content(content, panel)).transpose()?;
    Ok(IntentResult { message, view_panel_content, ..IntentResult::default() })
}

/// What the body of a failed call says, if it has a `message` or `error`.
pub(crate) fn error_message(body: &[u8]) -> Option<String> {
    let body: Value = serde_json::from_slice(body).ok()?;
    let message = [&body["message"], &body["error"], &body["error"]["message"]].into_iter().find_map(Value::as_str)?;
    Some(clipped(&one_line(message), DESCRIPTION_CHARS))
}

fn read_content(mut content: Value, panel: &PanelManifest) -> Result<PanelContent, String> {
    if content.is_string() {
        content = json!({ "type": "text", "text": content });
    }
    match content["type"].as_str() {
        Some("text" | "markdown") => {}
        Some("list") => spell_out_items(&mut content),
        Some("board") => elements(content.get_mut("columns")).for_each(spell_out_items),
        Some("table") => {
            elements(content.get_mut("columns")).for_each(to_text);
            elements(content.get_mut("rows")).flat_map(|row| elements(Some(row))).for_each(to_text);
        }
        _ => {
            let written = clipped(&content["type"].to_string(), DESCRIPTION_CHARS);
            return Err(format!("`viewPanelContent.type` is {written}, not text, markdown, list, table or board"));
        }
    }
    let mut content: PanelContent = serde_json::from_value(content)
        .map_err(|error| format!("in `viewPanelContent`, {}", clipped(&error.to_string(), DESCRIPTION_CHARS)))?;
    let is_own = |action: &PanelAction| panel.intent(&action.intent_name).is_some();
    let make_safe = |item: &mut PanelItem| {
        item.href = item.href.as_deref().and_then(safe_href);
        item.actions.retain(is_own);
    };
    content.actions.retain(is_own);
    match &mut content.body {
        PanelBody::List { items } => items.iter_mut().for_each(make_safe),
        PanelBody::Board { columns } => columns.iter_mut().flat_map(|column| &mut column.items).for_each(make_safe),
        PanelBody::Text { .. } | PanelBody::Markdown { .. } | PanelBody::Table { .. } => {}
    }
    Ok(content)
}

fn elements(list: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    list.and_then(Value::as_array_mut).into_iter().flatten()
}

fn spell_out_items(holder: &mut Value) {
    for item in elements(holder.get_mut("items")) {
        if !item.is_object() {
            *item = json!({ "text": item.take() });
        }
        for field in ["text", "detail"] {
            item.get_mut(field).filter(|value| !value.is_null()).into_iter().for_each(to_text);
        }
    }
}

fn to_text(cell: &mut Value) {
    match cell {
        Value::Null => *cell = "".into(),
        Value::Number(_) | Value::Bool(_) => *cell = cell.to_string().into(),
        _ => {}
    }
}
