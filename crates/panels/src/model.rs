//! What the model is told about panels, and how its calls are read.

use serde_json::{Value, json};
use skilldock_base::text::one_line;
use skilldock_protocol::{
    CORE_PANEL_ID, IntentCall, IntentResult, IntentSpec, IntentStatus, PANEL_INTENT, PanelBody, PanelContent, PanelItem,
};

use crate::limits::{MODEL_TEXT_CHARS, NAME_CHARS};
use crate::router::Router;
use crate::text::clipped;

/// Keywords that a signature shows, or that only a form needs.
const PLAIN_KEYWORDS: [&str; 8] =
    ["type", "title", "description", "enum", "minLength", "maxLength", "minimum", "maximum"];
const PLAIN_OBJECT_KEYWORDS: [&str; 7] =
    ["$schema", "type", "title", "description", "properties", "required", "additionalProperties"];

impl Router<'_> {
    pub fn prompt_section(&self, with_tools: bool) -> String {
        let how = if with_tools {
            format!("call `{PANEL_INTENT}`")
        } else {
            let args = r#"{"panelId":"...","intentName":"...","params":{}}"#;
            format!(r#"answer with only {{"intent":"{PANEL_INTENT}","args":{args}}}"#)
        };
        let heading = format!("When the person asks for one of these intents, {how}. `?` marks an optional param.");
        format!("## Panels\n{heading}\n{}", self.intent_list())
    }

    /// The intents on offer, a line each, under their panels.
    pub fn intent_list(&self) -> String {
        let mut lines = Vec::new();
        for entry in self.offered().filter(|entry| self.permitted(entry).next().is_some()) {
            lines.push(format!("{} (panelId `{}`):", entry.title(), entry.id()));
            lines.extend(self.permitted(entry).map(|intent| one_line(&intent_line(intent))));
        }
        lines.join("\n")
    }
}

fn intent_line(intent: &IntentSpec) -> String {
    format!("- {}({}): {}", intent.name, signature(&intent.params_schema), intent.description)
}

/// A short form of a plain schema. Any other is given whole.
fn signature(schema: &Value) -> String {
    if !has_only(schema, &PLAIN_OBJECT_KEYWORDS) {
        return schema.to_string();
    }
    let param = |(name, field): (&String, &Value)| {
        let is_required = schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        let name = format!("{name}{}", if is_required { "" } else { "?" });
        if !has_only(field, &PLAIN_KEYWORDS) {
            return format!("{name}: {field}");
        }
        let kind = match (&field["enum"], &field["type"]) {
            (Value::Array(values), _) => values.iter().map(Value::to_string).collect::<Vec<_>>().join("|"),
            (_, Value::Array(kinds)) => kinds.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("|"),
            (_, kind) => kind.as_str().unwrap_or("any").to_owned(),
        };
        let note = field["description"].as_str().map(|note| format!(" [{note}]")).unwrap_or_default();
        format!("{name}: {kind}{note}")
    };
    schema["properties"].as_object().into_iter().flatten().map(param).collect::<Vec<_>>().join(", ")
}

fn has_only(schema: &Value, keywords: &[&str]) -> bool {
    schema.as_object().is_some_and(|fields| fields.keys().all(|key| keywords.contains(&key.as_str())))
}

/// The schema of the `panel_intent` tool.
pub fn tool_parameters() -> Value {
    json!({
        "type": "object",
        "properties": {
            "panelId": { "type": "string" },
            "intentName": { "type": "string" },
            "params": { "type": "object", "description": "The intent's params, or {} if it has none." },
        },
        "required": ["panelId", "intentName", "params"],
        "additionalProperties": false,
    })
}

/// Reads the arguments of `panel_intent` as a call. Params that are null or left out count as none.
#[allow(clippy::result_large_err, reason = "the refusal is passed on as the call's result")]
pub fn parse_call(arguments: &Value) -> Result<IntentCall, IntentResult> {
    let read = || {
        let fields = arguments
            .as_object()
            .ok_or("The arguments must be an object with `panelId`, `intentName` and `params`.")?;
        if let Some(unknown) = fields.keys().find(|key| !["panelId", "intentName", "params"].contains(&key.as_str())) {
            return Err(format!(
                "There is no field `{}`. An intent's own fields go in `params`.",
                clipped(unknown, NAME_CHARS)
            ));
        }
        let text = |name: &str| {
            arguments[name].as_str().map(str::to_owned).ok_or(format!("`{name}` is required, as a string."))
        };
        let params = match &arguments["params"] {
            Value::Null => json!({}),
            params if params.is_object() => params.clone(),
            _ => return Err("`params` must be an object.".to_owned()),
        };
        Ok(IntentCall { panel_id: text("panelId")?.into(), intent_name: text("intentName")?.into(), params })
    };
    read().map_err(|message: String| IntentResult::new(IntentStatus::Invalid, message))
}

/// A result as the model reads it.
pub fn model_text(result: &IntentResult) -> String {
    let mut lines = vec![format!("Status: {}", json!(result.status).as_str().unwrap_or_default())];
    lines.extend(result.call.iter().map(|call| format!("Intent: {} of panel `{}`", call.intent_name, call.panel_id)));
    if result.status != IntentStatus::Denied && result.call.as_ref().is_some_and(names_other_chats) {
        lines.push("The person sees the answer. It may name their other chats, so it is not shown to you.".into());
        return lines.join("\n");
    }
    lines.extend(result.message.clone());
    if let Some(content) = &result.view_panel_content {
        lines.push(format!("The panel shows:\n{}", bounded(&content_lines(content))));
    }
    if !result.supported_actions.is_empty() {
        let actions = result.supported_actions.iter();
        let actions =
            actions.map(|action| format!("- {} {}: {}", action.panel_id, action.intent_name, action.description));
        lines.push(format!("Supported actions (panelId intentName):\n{}", bounded(&actions.collect::<Vec<_>>())));
    }
    if !result.options.is_empty() {
        lines.extend(result.options.iter().map(|option| format!("- {} (`{}`)", option.title, option.call.panel_id)));
        lines.push("The person has a button for each. Leave the choice to them, and do not call again.".into());
    }
    lines.join("\n")
}

/// A chat's title is the start of its first message, which may have been meant for another model.
fn names_other_chats(call: &IntentCall) -> bool {
    matches!(
        (&*call.panel_id, &*call.intent_name),
        (CORE_PANEL_ID, "open_chat") | ("recent", "open_recent" | "show_recents")
    )
}

fn bounded(lines: &[String]) -> String {
    let whole = lines.join("\n");
    match whole.chars().count().saturating_sub(MODEL_TEXT_CHARS) {
        0 => whole,
        rest => format!("{}\n[{rest} more characters are left out]", clipped(&whole, MODEL_TEXT_CHARS)),
    }
}

fn content_lines(content: &PanelContent) -> Vec<String> {
    let lines: Vec<String> = match &content.body {
        PanelBody::Text { text } | PanelBody::Markdown { text } => vec![text.clone()],
        PanelBody::List { items } => {
            (1..).zip(items).map(|(position, item)| format!("{position}. {}", item_line(item))).collect()
        }
        PanelBody::Table { columns, rows } => {
            [columns].into_iter().chain(rows).map(|row| one_line(&row.join(" | "))).collect()
        }
        PanelBody::Board { columns } => {
            let lines = columns.iter().flat_map(|column| {
                let items = column.items.iter().map(|item| format!("- {}", item_line(item)));
                [format!("{}:", one_line(&column.title))].into_iter().chain(items)
            });
            lines.collect()
        }
    };
    if lines.is_empty() { vec![content.empty_text.clone().unwrap_or_else(|| "Nothing.".into())] } else { lines }
}

fn item_line(item: &PanelItem) -> String {
    let href = item.href.as_deref().filter(|href| item.detail.as_deref() != Some(href));
    let notes: Vec<&str> = [item.detail.as_deref(), href, item.done.then_some("done")].into_iter().flatten().collect();
    one_line(&if notes.is_empty() { item.text.clone() } else { format!("{} ({})", item.text, notes.join(", ")) })
}
