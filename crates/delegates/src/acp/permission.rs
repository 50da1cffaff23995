//! The agent's requests for permission, as our questions.

use serde_json::{Value, json};
use skilldock_protocol::Preview;
use skilldock_tools::Question;

use super::call::Call;
use super::messages::PermissionOption;
use crate::DelegatedTurn;

pub(super) const METHOD: &str = "session/request_permission";

/// The option that allows or rejects this call alone. An "always" would outlast our own grants.
pub(super) fn option(options: &[PermissionOption], allows: bool) -> Option<&str> {
    let kind = if allows { "allow_once" } else { "reject_once" };
    options.iter().find(|option| option.kind == kind).map(|option| option.option_id.as_str())
}

pub(super) fn outcome(option: Option<&str>) -> Value {
    match option {
        Some(id) => json!({ "outcome": { "outcome": "selected", "optionId": id } }),
        None => json!({ "outcome": { "outcome": "cancelled" } }),
    }
}

pub(super) fn question(call: &Call, turn: &DelegatedTurn) -> Question {
    let name = &turn.launch.name;
    if let Some(command) = call.command() {
        let working_dir =
            call.input["cwd"].as_str().map_or_else(|| turn.working_dir.display().to_string(), str::to_owned);
        return Question::for_agent_command(name, command, working_dir, &format!("{name} runs it itself"));
    }
    if let Some(diff) = call.diff(&turn.working_dir) {
        let preview = Preview::Diff { path: call.shown_paths(&turn.working_dir), diff };
        return Question::for_change(&turn.permissions, &turn.checkpoint, &call.paths(), preview);
    }
    if call.is_read() && !call.paths().is_empty() {
        let caution = Some("What is read goes to the model's service.".to_owned());
        return Question { caution, ..Question::new(Preview::Read { path: call.shown_paths(&turn.working_dir) }) };
    }
    let mcp_name = call.mcp_name();
    if let Some((server, tool)) = mcp_name.as_ref().and_then(|name| name.strip_prefix("mcp__")?.split_once("__")) {
        return Question::for_mcp_tool(server.to_owned(), tool.to_owned());
    }
    // Nothing tells which other calls are like this one, so none is allowed with it.
    Question::new(Preview::Arguments { server: name.clone(), tool: call.title.clone() })
}
