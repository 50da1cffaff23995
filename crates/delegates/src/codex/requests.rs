//! Answers what Codex asks of us. Every request gets an answer, since Codex waits for it.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};
use skilldock_protocol::Preview;
use skilldock_tools::Question;

use super::messages::{CommandApproval, ElicitationMeta, FileChange, ItemKind, Request};
use super::{changes, items};
use crate::DelegatedTurn;
use crate::report::TurnReporter;

/// `open_items` are the calls that have started, by id.
pub(super) async fn answer(
    request: Request,
    open_items: &HashMap<String, ItemKind>,
    turn: &DelegatedTurn,
    report: &mut TurnReporter,
) -> Value {
    let verdict = |is_allowed| if is_allowed { "accept" } else { "decline" };
    match request {
        Request::CallTool { call_id, tool, arguments } => {
            let output = report.run_tool(&call_id, &tool, arguments).await;
            json!({ "success": output.ok, "contentItems": [{ "type": "inputText", "text": output.text }] })
        }
        Request::ApproveCommand(approval) => {
            let question = command_question(&approval, open_items.get(&approval.item_id), turn);
            if let Preview::Command { command, .. } = &question.preview {
                report.call(&approval.item_id, "shell", json!({ "command": command })).await;
            }
            json!({ "decision": verdict(report.approve(&approval.item_id, question).await) })
        }
        Request::ApproveChange { item_id } => match open_items.get(&item_id) {
            Some(ItemKind::FileChange { changes }) => {
                json!({ "decision": verdict(report.approve(&item_id, change_question(changes, turn)).await) })
            }
            _ => json!({ "decision": verdict(false) }),
        },
        Request::Elicit { server_name, meta } => match mcp_call_to_approve(&server_name, meta, open_items) {
            Some((key, question)) => json!({ "action": verdict(report.approve(key, question).await) }),
            None => {
                let message = format!("Codex's MCP server {server_name:?} asked for input, which Skilldock declined.");
                report.notice(message).await;
                json!({ "action": verdict(false) })
            }
        },
        Request::WidenSandbox {} => {
            let message = "Codex asked for a wider sandbox, which Skilldock declined. The agent's `mode` sets it.";
            report.notice(message).await;
            json!({ "permissions": {} })
        }
        Request::AskUser { questions } => {
            let questions = questions.into_iter().map(|asked| asked.question).collect::<Vec<_>>().join(" ");
            report.notice(format!("Codex asks, and you can answer in your next message: {questions}")).await;
            json!({ "answers": {} })
        }
    }
}

fn command_question(approval: &CommandApproval, item: Option<&ItemKind>, turn: &DelegatedTurn) -> Question {
    let command = match (&approval.command, item) {
        (Some(command), _) => command,
        (None, Some(ItemKind::CommandExecution(run))) => &run.command,
        _ => "",
    };
    let why = "Codex may run it outside its own once you allow it";
    let working_dir = approval.cwd.clone().unwrap_or_else(|| turn.working_dir.display().to_string());
    let mut question = Question::for_agent_command(&turn.launch.name, items::script(command), working_dir, why);
    // A rule names a command, so it must not answer for a host.
    if approval.network_approval_context.is_some() {
        (question.grant, question.rule) = (None, None);
    }
    let host = approval.network_approval_context.as_ref().map(|access| format!("It asks to reach {}.", access.host));
    let reason = approval.reason.as_ref().map(|reason| format!("Codex says: {reason}"));
    question.caution =
        Some([question.caution.take(), host, reason].into_iter().flatten().collect::<Vec<_>>().join(" "));
    question
}

fn change_question(changes: &[FileChange], turn: &DelegatedTurn) -> Question {
    let paths: Vec<&Path> = changes::paths(changes).map(Path::new).collect();
    let folder = &turn.working_dir;
    let preview = Preview::Diff { path: changes::shown_paths(changes, folder), diff: changes::diff(changes, folder) };
    Question::for_change(&turn.permissions, &turn.checkpoint, &paths, preview)
}

/// Codex asks about a call to one of its MCP servers in a form that has no id of the call.
fn mcp_call_to_approve<'a>(
    server: &str,
    meta: Option<ElicitationMeta>,
    open_items: &'a HashMap<String, ItemKind>,
) -> Option<(&'a str, Question)> {
    let arguments = meta.filter(|meta| meta.codex_approval_kind.as_deref() == Some("mcp_tool_call"))?.tool_params;
    let mut matching = open_items.iter().filter_map(|(key, item)| match item {
        ItemKind::McpToolCall(call) if call.server == server => {
            arguments.as_ref().is_none_or(|arguments| *arguments == call.arguments).then_some((key, call))
        }
        _ => None,
    });
    let (key, call) = matching.next().filter(|_| matching.next().is_none())?;
    Some((key, Question::for_mcp_tool(call.server.clone(), call.tool.clone())))
}
