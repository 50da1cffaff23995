//! What a session lets its client choose: the permission mode, the model and the depth of thinking.

use serde_json::{Value, json};

use crate::peer::list;

/// Modes that ask before a change: Codex's, then Claude Code's and Gemini CLI's, then names that say so.
const ASKING_MODES: [&str; 4] = ["read-only", "default", "manual", "ask"];

pub(super) struct Choices {
    pub mode: Option<Choice>,
    pub model: Option<Choice>,
    pub thinking: Option<Choice>,
}

pub(super) struct Choice {
    /// What held when the agent told of this choice.
    pub initial: String,
    /// Each value, with its name for people.
    offered: Vec<(String, String)>,
    setter: Setter,
}

enum Setter {
    ConfigOption(String),
    /// From before config options, each choice has a method of its own.
    Method {
        method: &'static str,
        field: &'static str,
    },
}

impl Choices {
    /// From the answer that opened a session.
    pub fn read(opened: &Value) -> Self {
        let (modes, models) = (&opened["modes"], &opened["models"]);
        let older_mode = || {
            let setter = Setter::Method { method: "session/set_mode", field: "modeId" };
            Choice::new(&modes["currentModeId"], list(&modes["availableModes"]), "id", setter)
        };
        let older_model = || {
            let setter = Setter::Method { method: "session/set_model", field: "modelId" };
            Choice::new(&models["currentModelId"], list(&models["availableModels"]), "modelId", setter)
        };
        Self {
            mode: older_mode().or_else(|| config_option(opened, "mode")),
            model: config_option(opened, "model").or_else(older_model),
            thinking: config_option(opened, "thought_level"),
        }
    }
}

impl Choice {
    fn new<'a>(current: &Value, items: impl IntoIterator<Item = &'a Value>, key: &str, setter: Setter) -> Option<Self> {
        let read = |entry: &Value| Some((entry[key].as_str()?.into(), entry["name"].as_str().unwrap_or("").into()));
        let offered = items.into_iter().filter_map(read).collect();
        Some(Self { initial: current.as_str()?.to_owned(), offered, setter })
    }

    /// The offered value that `wanted` spells or names.
    pub fn find(&self, wanted: &str) -> Option<&str> {
        let loosely =
            |(value, name): &&(String, String)| [value, name].iter().any(|it| it.eq_ignore_ascii_case(wanted));
        let exact = self.offered.iter().find(|(value, _)| value == wanted);
        exact.or_else(|| self.offered.iter().find(loosely)).map(|(value, _)| value.as_str())
    }

    pub fn asking_mode(&self) -> Option<&str> {
        ASKING_MODES.iter().find_map(|mode| self.offered.iter().find(|(id, _)| id == mode)).map(|(id, _)| id.as_str())
    }

    pub fn listed(&self) -> String {
        self.offered.iter().map(|(value, _)| format!("`{value}`")).collect::<Vec<_>>().join(", ")
    }

    /// The method and params that choose `value`.
    pub fn request(&self, session_id: &str, value: &str) -> (&'static str, Value) {
        match &self.setter {
            Setter::ConfigOption(id) => {
                ("session/set_config_option", json!({ "sessionId": session_id, "configId": id, "value": value }))
            }
            Setter::Method { method, field } => (method, json!({ "sessionId": session_id, *field: value })),
        }
    }
}

fn config_option(opened: &Value, category: &str) -> Option<Choice> {
    let by = |key: &str| list(&opened["configOptions"]).iter().find(|option| option[key] == category);
    let option = by("id").or_else(|| by("category"))?;
    // An entry is a value or a group of values.
    let entries = list(&option["options"]).iter().flat_map(|entry| list(&entry["options"]).iter().chain([entry]));
    Choice::new(&option["currentValue"], entries, "value", Setter::ConfigOption(option["id"].as_str()?.to_owned()))
}
