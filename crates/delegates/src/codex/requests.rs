//! Answers what Codex asks of us. Every request gets an answer, since Codex waits for it.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};
use skilldock_protocol::{Grant, Preview};
use skilldock_tools::{Access, Question};

use super::{changes, items, text};
use crate::DelegatedTurn;
use crate::report::TurnReporter;

/// None for a method that we do not know. `open_items` are the calls that have started, by id.
pub(super) async fn answer(
    method: &str,
    params: &Value,
    open_items: &HashMap<String, Value>,
    turn: &DelegatedTurn,
    report: &mut TurnReporter,
) -> Option<Value> {
    let key = text(&params["itemId"]);
    let decision = |is_allowed| json!({ "decision": if is_allowed { "accept" } else { "decline" } });
    Some(match method {
        "item/tool/call" => {
            let output =
                report.run_tool(text(&params["callId"]), text(&params["tool"]), params["arguments"].clone()).await;
            json!({ "success": output.ok, "contentItems": [{ "type": "inputText", "text": output.text }] })
        }
        "item/commandExecution/requestApproval" => {
            let question = command_question(params, open_items.get(key), turn);
            if let Preview::Command { command, .. } = &question.preview {
                report.call(key, "shell", json!({ "command": command })).await;
            }
            decision(report.approve(key, question).await)
        }
        "item/fileChange/requestApproval" => match open_items.get(key) {
            Some(item) => decision(report.approve(key, change_question(item, turn)).await),
            None => decision(false),
        },
        "mcpServer/elicitation/request" => match mcp_call_to_approve(params, open_items) {
            Some((key, question)) => {
                json!({ "action": if report.approve(key, question).await { "accept" } else { "decline" } })
            }
            None => {
                let server = &params["serverName"];
                report.notice(format!("Codex's MCP server {server} asked for input, which Skilldock declined.")).await;
                json!({ "action": "decline" })
            }
        },
        "item/permissions/requestApproval" => {
            report
                .notice("Codex asked for a wider sandbox, which Skilldock declined. The agent's `mode` sets it.")
                .await;
            json!({ "permissions": {} })
        }
        "item/tool/requestUserInput" => {
            let questions: Vec<_> =
                super::list(&params["questions"]).iter().map(|asked| text(&asked["question"])).collect();
            report
                .notice(format!("Codex asks, and you can answer in your next message: {}", questions.join(" ")))
                .await;
            json!({ "answers": {} })
        }
        _ => return None,
    })
}

fn command_question(params: &Value, item: Option<&Value>, turn: &DelegatedTurn) -> Question {
    let command = params["command"].as_str().or(item.and_then(|item| item["command"].as_str())).unwrap_or_default();
    let unconfined = "Codex may run it outside its sandbox once you allow it";
    let mut question = Question::for_command(&turn.permissions, items::script(command), Some(unconfined));
    if let (Preview::Command { working_dir, .. }, Some(cwd)) = (&mut question.preview, params["cwd"].as_str()) {
        cwd.clone_into(working_dir);
    }
    let host = params["networkApprovalContext"]["host"].as_str().map(|host| format!("It asks to reach {host}."));
    let reason = params["reason"].as_str().map(|reason| format!("Codex says: {reason}"));
    question.caution =
        Some([question.caution.take(), host, reason].into_iter().flatten().collect::<Vec<_>>().join(" "));
    question
}

/// A grant for the chat covers only what our own tools could change under it.
fn change_question(item: &Value, turn: &DelegatedTurn) -> Question {
    let (mut grant, mut caution): (Option<Grant>, Option<String>) = (None, None);
    for path in changes::paths(item) {
        let own = turn.permissions.locate(Path::new(path), Access::Write);
        match own.map(|place| Question::for_change(&turn.permissions, &place, String::new())) {
            Ok(question) => (grant, caution) = (question.grant, question.caution),
            Err(reason) => (grant, caution) = (None, Some(reason)),
        }
        if grant.is_none() {
            break;
        }
    }
    let folder = &turn.working_dir;
    let preview = Preview::Diff { path: changes::shown_paths(item, folder), diff: changes::diff(item, folder) };
    Question { preview, grant, caution }
}

/// Codex asks about a call to one of its MCP servers in a form that has no id of the call.
fn mcp_call_to_approve<'a>(params: &Value, open_items: &'a HashMap<String, Value>) -> Option<(&'a str, Question)> {
    let meta = Some(&params["_meta"]).filter(|meta| meta["codex_approval_kind"] == "mcp_tool_call")?;
    let mut matching = open_items.iter().filter(|(_, item)| {
        item["server"] == params["serverName"]
            && (meta["tool_params"].is_null() || item["arguments"] == meta["tool_params"])
    });
    let (key, item) = matching.next().filter(|_| matching.next().is_none())?;
    Some((key, Question::for_mcp_tool(text(&item["server"]).to_owned(), text(&item["tool"]).to_owned())))
}
