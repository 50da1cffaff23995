//! The agent's requests for permission, as our questions.

use serde_json::{Value, json};
use skilldock_protocol::Preview;
use skilldock_tools::{Access, Question};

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
        let mut question = Question::for_command(&turn.permissions, command, Some(&format!("{name} runs it itself")));
        if let (Preview::Command { working_dir, .. }, Some(cwd)) = (&mut question.preview, call.input["cwd"].as_str()) {
            cwd.clone_into(working_dir);
        }
        return question;
    }
    if let Some(diff) = call.diff(&turn.working_dir) {
        return question_for_change(call, diff, turn);
    }
    let mcp_name = call.mcp_name();
    if let Some((server, tool)) = mcp_name.as_ref().and_then(|name| name.strip_prefix("mcp__")?.split_once("__")) {
        return Question::for_mcp_tool(server.to_owned(), tool.to_owned());
    }
    // Nothing tells which other calls are like this one, so none is allowed with it.
    let preview = Preview::Arguments { server: name.clone(), tool: call.title.clone() };
    Question { preview, grant: None, caution: None }
}

/// A grant covers the change only if it would cover each of its files.
fn question_for_change(call: &Call, diff: String, turn: &DelegatedTurn) -> Question {
    let judged = call.paths().into_iter().map(|path| match turn.permissions.locate(path, Access::Write) {
        Ok(place) => {
            let Question { grant, caution, .. } = Question::for_change(&turn.permissions, &place, String::new());
            (grant, caution)
        }
        Err(reason) => (None, Some(reason)),
    });
    let (grant, caution) = judged.min_by_key(|(grant, _)| grant.is_some()).unwrap_or_default();
    Question { preview: Preview::Diff { path: call.shown_paths(&turn.working_dir), diff }, grant, caution }
}
