//! Codex's tool items as our calls and results.

use std::path::Path;

use serde_json::{Value, json};
use skilldock_agent::ToolOutput;

use super::messages::{Command, Item, ItemKind, McpCall, PlanStep};
use super::{changes, text};
use crate::peer::list;

/// The name and arguments of the call that an item is, if it is one. Our own tools come as requests.
pub(super) fn call(item: &Item, working_dir: &Path) -> Option<(String, Value)> {
    let (name, arguments) = match &item.kind {
        ItemKind::CommandExecution(run) => ("shell", json!({ "command": script(&run.command) })),
        ItemKind::FileChange { changes } => ("edit", json!({ "path": changes::shown_paths(changes, working_dir) })),
        ItemKind::McpToolCall(call) => {
            return Some((format!("mcp__{}__{}", call.server, call.tool), call.arguments.clone()));
        }
        ItemKind::WebSearch { query } => ("web_search", json!({ "query": query })),
        ItemKind::ImageView { path } => ("view_image", json!({ "path": path })),
        ItemKind::ImageGeneration { revised_prompt, .. } => ("generate_image", json!({ "prompt": revised_prompt })),
        ItemKind::CollabAgentToolCall { tool, prompt, .. } => ("agent", json!({ "action": tool, "prompt": prompt })),
        ItemKind::Sleep { duration_ms } => ("sleep", json!({ "milliseconds": duration_ms })),
        _ => return None,
    };
    Some((name.to_owned(), arguments))
}

pub(super) fn result(item: &Item, working_dir: &Path) -> ToolOutput {
    let ok = match item.status.as_deref() {
        Some("declined") => return ToolOutput::refusal("The call was denied, so nothing was done."),
        status => status != Some("failed"),
    };
    let mut diff = None;
    let said = match &item.kind {
        ItemKind::CommandExecution(run) => command_output(run),
        ItemKind::FileChange { changes } if ok => {
            diff = Some(changes::diff(changes, working_dir));
            format!("Changed {}.", changes::shown_paths(changes, working_dir))
        }
        ItemKind::FileChange { .. } => "Codex could not apply the change.".to_owned(),
        ItemKind::McpToolCall(call) => mcp_output(call),
        ItemKind::WebSearch { query } => format!("Searched for {}.", json!(query)),
        ItemKind::CollabAgentToolCall { agents_states, .. } => format!("{:#}", json!(agents_states)),
        ItemKind::ImageGeneration { saved_path: Some(path), .. } => format!("Saved {path}."),
        _ => (if ok { "Done." } else { "It failed." }).to_owned(),
    };
    ToolOutput { ok, text: said, diff, ..ToolOutput::default() }
}

/// A plan, as a list with a box for each step.
pub(super) fn plan(steps: &[PlanStep]) -> String {
    let line = |step: &PlanStep| format!("[{}] {}\n", if step.status == "completed" { 'x' } else { ' ' }, step.step);
    steps.iter().map(line).collect()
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

fn command_output(run: &Command) -> String {
    let output = console::strip_ansi_codes(run.aggregated_output.as_deref().unwrap_or_default());
    match run.exit_code {
        Some(code) if code != 0 => format!("{output}\n[Exit status {code}.]").trim_start().to_owned(),
        _ if output.is_empty() => "[No output.]".to_owned(),
        _ => output.into_owned(),
    }
}

fn mcp_output(McpCall { result, error, .. }: &McpCall) -> String {
    let part = |part: &Value| part["text"].as_str().map_or_else(|| format!("[{}]", text(&part["type"])), str::to_owned);
    match (error.as_ref().and_then(|error| error.message.as_deref()), list(&result["content"])) {
        (Some(message), _) => message.to_owned(),
        (None, []) if !result["structuredContent"].is_null() => format!("{:#}", result["structuredContent"]),
        (None, parts) => parts.iter().map(part).collect::<Vec<_>>().join("\n"),
    }
}
