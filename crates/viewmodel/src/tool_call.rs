//! A tool call as the page and the terminal name it.

use serde_json::Value;
use skilldock_protocol::ToolCall;

const SUBJECT_CHARS: usize = 160;

/// What a call is about, in a few words.
pub fn subject(ToolCall { name, arguments, .. }: &ToolCall) -> String {
    let texts = |names: &[&str]| names.iter().filter_map(|name| arguments.get(name)?.as_str()).collect::<Vec<_>>();
    let subject = match name.as_str() {
        "read" | "write" | "edit" | "list" => texts(&["path"]).concat(),
        "search" => texts(&["pattern", "path"]).join(" in "),
        "shell" => texts(&["command"]).concat(),
        "read_skill" => texts(&["id", "file"]).join(" "),
        _ => {
            let values = arguments.as_object().into_iter().flat_map(|arguments| arguments.values());
            values.filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
        }
    };
    let mut characters = subject.chars();
    let start: String = characters.by_ref().take(SUBJECT_CHARS).collect();
    if characters.next().is_some() { start + "…" } else { start }
}
