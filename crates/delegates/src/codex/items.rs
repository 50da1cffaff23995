//! Codex's tool items as our calls and results.

use std::path::Path;

use serde_json::{Value, json};
use skilldock_agent::ToolOutput;

use super::{changes, list, text};

/// The name and arguments of the call that an item is, if it is one. Our own tools come as requests.
pub(super) fn call(item: &Value, working_dir: &Path) -> Option<(String, Value)> {
    let (name, arguments) = match text(&item["type"]) {
        "commandExecution" => ("shell", json!({ "command": script(text(&item["command"])) })),
        "fileChange" => ("edit", json!({ "path": changes::shown_paths(item, working_dir) })),
        "mcpToolCall" => {
            return Some((
                format!("mcp__{}__{}", text(&item["server"]), text(&item["tool"])),
                item["arguments"].clone(),
            ));
        }
        "webSearch" => ("web_search", json!({ "query": item["query"] })),
        "imageView" => ("view_image", json!({ "path": item["path"] })),
        "imageGeneration" => ("generate_image", json!({ "prompt": item["revisedPrompt"] })),
        "collabAgentToolCall" => ("agent", json!({ "action": item["tool"], "prompt": item["prompt"] })),
        "sleep" => ("sleep", json!({ "milliseconds": item["durationMs"] })),
        _ => return None,
    };
    Some((name.to_owned(), arguments))
}

pub(super) fn result(item: &Value, working_dir: &Path) -> ToolOutput {
    if item["status"] == "declined" {
        return ToolOutput::refusal("The call was denied, so nothing was done.");
    }
    let ok = item["status"] != "failed";
    let mut diff = None;
    let said = match text(&item["type"]) {
        "commandExecution" => command_output(item),
        "fileChange" if ok => {
            diff = Some(changes::diff(item, working_dir));
            format!("Changed {}.", changes::shown_paths(item, working_dir))
        }
        "fileChange" => "Codex could not apply the change.".to_owned(),
        "mcpToolCall" => mcp_output(item),
        "webSearch" => format!("Searched for {}.", item["query"]),
        "collabAgentToolCall" => format!("{:#}", item["agentsStates"]),
        "imageGeneration" if item["savedPath"].is_string() => format!("Saved {}.", text(&item["savedPath"])),
        _ => (if ok { "Done." } else { "It failed." }).to_owned(),
    };
    ToolOutput { ok, text: said, diff, ..ToolOutput::default() }
}

/// A plan, as a list with a box for each step.
pub(super) fn plan(steps: &Value) -> String {
    let line =
        |step: &Value| format!("[{}] {}\n", if step["status"] == "completed" { 'x' } else { ' ' }, text(&step["step"]));
    list(steps).iter().map(line).collect()
}

/// A command without the system's shell that Codex wraps around it.
pub(super) fn script(command: &str) -> String {
    let is_shell = |program: &str| {
        let name = program.strip_prefix("/usr").unwrap_or(program).strip_prefix("/bin/");
        matches!(name, Some("sh" | "bash" | "zsh"))
    };
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if is_shell(shell) && (flag == "-c" || flag == "-lc") => script.clone(),
        _ => command.to_owned(),
    }
}

fn command_output(item: &Value) -> String {
    let output = console::strip_ansi_codes(text(&item["aggregatedOutput"]));
    match item["exitCode"].as_i64() {
        Some(code) if code != 0 => format!("{output}\n[Exit status {code}.]").trim_start().to_owned(),
        _ if output.is_empty() => "[No output.]".to_owned(),
        _ => output.into_owned(),
    }
}

fn mcp_output(item: &Value) -> String {
    let result = &item["result"];
    let part = |part: &Value| part["text"].as_str().map_or_else(|| format!("[{}]", text(&part["type"])), str::to_owned);
    match (item["error"]["message"].as_str(), list(&result["content"])) {
        (Some(message), _) => message.to_owned(),
        (None, []) if !result["structuredContent"].is_null() => format!("{:#}", result["structuredContent"]),
        (None, parts) => parts.iter().map(part).collect::<Vec<_>>().join("\n"),
    }
}
