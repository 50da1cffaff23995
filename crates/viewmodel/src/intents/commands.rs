//! Intents as a person names them in the composer.

use serde_json::{Map, Value};
use skilldock_protocol::{CORE_PANEL_ID, IntentCall, IntentPermission, IntentSpec, Panel, PanelManifest};

/// A longer draft is no search for a command.
const MAX_QUERY_BYTES: usize = 200;

/// A row of the list under `/`.
#[derive(Debug, Clone, PartialEq)]
pub struct Command {
    pub label: String,
    pub description: String,
    pub panel_title: String,
    pub permission: IntentPermission,
    /// What the chat shows once it is chosen.
    pub text: String,
    pub call: IntentCall,
}

/// The first example that stands for no params in particular, else the intent's name.
pub fn intent_label(intent: &IntentSpec) -> String {
    let general = intent.examples.iter().find(|example| !intent.example_params.contains_key(*example));
    general.cloned().unwrap_or_else(|| intent.name.replace('_', " "))
}

/// A call in words, such as `Task Board: add a task (Buy milk)`.
pub fn command_text(panel: &PanelManifest, intent: &IntentSpec, params: &Value) -> String {
    let mut text = intent_label(intent);
    if panel.panel_id != CORE_PANEL_ID {
        text = format!("{}: {text}", panel.title);
    }
    let values = params.as_object().into_iter().flatten().map(|(name, value)| match value {
        Value::String(value) => value.clone(),
        value => format!("{name} {value}"),
    });
    let values = values.collect::<Vec<_>>().join(", ");
    if values.is_empty() { text } else { format!("{text} ({values})") }
}

fn is_offered(panel: &PanelManifest, visible_ids: &[String]) -> bool {
    panel.panel_id == CORE_PANEL_ID || visible_ids.contains(&panel.panel_id)
}

fn words(text: &str) -> Vec<String> {
    text.to_lowercase().split([' ', '_', '-', ':']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// The intents that fit a draft which starts with `/`. Every word of it must start one of theirs.
pub fn suggest_commands(panels: &[Panel], visible_ids: &[String], draft: &str) -> Vec<Command> {
    let Some(query) = draft.strip_prefix('/').filter(|query| query.len() <= MAX_QUERY_BYTES).map(words) else {
        return Vec::new();
    };
    let fits = |text: &String| {
        let known = words(text);
        query.iter().all(|typed| known.iter().any(|word| word.starts_with(typed)))
    };
    let mut hits = Vec::new();
    for panel in panels.iter().map(|panel| &panel.manifest).filter(|panel| is_offered(panel, visible_ids)) {
        for intent in &panel.intents {
            let label = intent_label(intent);
            let names = format!("{label} {} {}", intent.name, panel.title);
            let everything = format!("{names} {} {}", intent.description, intent.examples.join(" "));
            let Some(rank) = [&label, &names, &everything].into_iter().position(fits) else { continue };
            let params = Value::Object(Map::new());
            let command = Command {
                label,
                description: intent.description.clone(),
                panel_title: panel.title.clone(),
                permission: intent.permission,
                text: command_text(panel, intent, &params),
                call: IntentCall {
                    panel_id: panel.panel_id.clone().into(),
                    intent_name: intent.name.clone().into(),
                    params,
                },
            };
            hits.push((rank, command));
        }
    }
    hits.sort_by_key(|(rank, _)| *rank);
    hits.into_iter().map(|(_, command)| command).collect()
}

fn plain(text: &str) -> String {
    let text = text.trim_end_matches(|letter: char| letter.is_whitespace() || ".!?…,;:。！？؟।".contains(letter));
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().replace('’', "'").replace('：', ":")
}

/// Whether `text` is an example, or `Title: example`, and so needs no model. The server has the last word.
pub fn is_command(panels: &[Panel], visible_ids: &[String], text: &str) -> bool {
    let text = plain(text);
    panels.iter().map(|panel| &panel.manifest).any(|panel| {
        let after_title = [&panel.title, &panel.panel_id]
            .into_iter()
            .find_map(|name| text.strip_prefix(&plain(name))?.trim_start().strip_prefix(':'));
        let said = after_title.map(str::trim_start).or(is_offered(panel, visible_ids).then_some(text.as_str()));
        let mut examples = panel.intents.iter().flat_map(|intent| &intent.examples);
        said.is_some_and(|said| examples.any(|example| plain(example) == said))
    })
}
