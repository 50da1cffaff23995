use serde_json::{Value, json};

use crate::support::{ANSWER, Chat};

fn updates(updates: &[Value]) -> String {
    updates.iter().map(|update| format!("update '{update}'\n")).collect()
}

#[tokio::test]
async fn calls_plans_and_usage_are_reported_and_unknown_updates_are_passed_over() {
    let act = updates(&[
        json!({"sessionUpdate": "from_a_later_version", "content": 7}),
        json!({"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": "Hm."}}),
        json!({"sessionUpdate": "plan", "entries": [
            {"content": "Look", "status": "completed"}, {"content": "Fix", "status": "in_progress"},
        ]}),
        json!({"sessionUpdate": "tool_call", "toolCallId": "a", "kind": "execute", "status": "pending", "title": null}),
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "a", "rawInput": {"command": ["ls", "my dir"]}}),
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "a", "status": "completed", "_meta": {
            "terminal_output": {"data": "No such file"}, "terminal_exit": {"exit_code": 2},
        }}),
    ]);
    let end = json!({"stopReason": "max_tokens", "usage": {
        "inputTokens": 10, "cachedReadTokens": 90, "cachedWriteTokens": null, "outputTokens": 5, "totalTokens": 105,
    }});
    let ran = Chat::new().turn(&format!("{act}reply '{end}'")).await;
    assert_eq!(ran.all("thinking_done", "text"), ["Hm."]);
    assert_eq!(ran.all("tool_call", "name"), ["plan", "shell"]);
    assert_eq!(ran.all("tool_call", "arguments")[1], json!({"command": "ls 'my dir'"}));
    assert_eq!(ran.all("tool_result", "result"), ["[x] Look\n[>] Fix", "No such file\n[Exit status 2]"]);
    assert_eq!(ran.all("tool_result", "ok"), [true, false]);
    assert!(ran.all("notice", "message").pop().unwrap().as_str().unwrap().contains("cut short"));
    let usage = ran.outcome.receipt.usage.unwrap();
    assert_eq!((usage.input_tokens, usage.cached_input_tokens, usage.output_tokens), (100, 90, 5));
}

#[tokio::test]
async fn a_request_for_permission_is_answered_for_that_call_alone() {
    for (approves, option) in [(true, "yes"), (false, "no")] {
        let mut chat = Chat::new();
        chat.approves = approves;
        let diff = json!({"type": "diff", "path": chat.path("a.txt"), "oldText": null, "newText": "new"});
        let request = json!({"id": "p", "method": "session/request_permission", "params": {
            "sessionId": "t",
            "toolCall": {"toolCallId": "a", "kind": "edit", "content": [diff]},
            "options": [
                {"optionId": "always", "kind": "allow_always"},
                {"optionId": "yes", "kind": "allow_once"},
                {"optionId": "no", "kind": "reject_once"},
            ],
        }});
        let ran = chat.turn(&format!("echo '{request}'; read -r answer; echo \"$answer\" >> heard; finish")).await;
        let preview = &ran.approvals[0]["preview"];
        assert!(preview["path"] == "a.txt" && preview["diff"].as_str().unwrap().contains("+new"), "{preview}");
        assert_eq!(chat.heard(&format!(r#""optionId":"{option}""#)), 1);
    }
}

#[tokio::test]
async fn claude_code_gets_a_projects_settings_only_once_it_is_trusted() {
    let mut chat = Chat::new();
    chat.turn(ANSWER).await;
    assert_eq!(chat.heard(r#""settingSources":["user"]"#), 1);
    chat.launch.trusted = true;
    chat.turn(ANSWER).await;
    assert_eq!((chat.heard("started"), chat.heard("settingSources")), (2, 1));
}

#[tokio::test]
async fn an_agent_with_no_mode_that_asks_gets_no_prompt_without_consent() {
    let mut chat = Chat::new();
    let modes = json!({"currentModeId": "build", "availableModes": [{"id": "build", "name": "Build"}]});
    std::fs::write(chat.path("opened"), json!({"sessionId": "t", "modes": modes}).to_string()).unwrap();
    chat.approves = false;
    let refused = chat.turn(ANSWER).await;
    assert_eq!(refused.approvals[0]["preview"], json!({"type": "agent", "name": "Other"}));
    assert!(refused.error().contains("not sent") && chat.heard("session/prompt") == 0);

    chat.launch.is_made_to_ask = true;
    assert!(chat.turn(ANSWER).await.approvals.is_empty() && chat.heard("session/prompt") == 1);
}

#[tokio::test]
async fn an_overwrite_that_is_told_as_a_new_file_shows_what_it_destroys() {
    let chat = Chat::new();
    std::fs::write(chat.path("notes.txt"), "precious\n").unwrap();
    let diff = json!({"type": "diff", "path": chat.path("notes.txt"), "oldText": null, "newText": "new\n"});
    let call = json!({"toolCallId": "w", "kind": "edit", "title": "Write", "content": [diff]});
    let params = json!({"sessionId": "t", "toolCall": call, "options": [{"optionId": "y", "kind": "allow_once", "name": "Yes"}]});
    let request = json!({"jsonrpc": "2.0", "id": "p", "method": "session/request_permission", "params": params});
    let ran = chat.turn(&format!("printf '%s\\n' '{request}'; read -r answer; finish")).await;
    assert_eq!(ran.approvals[0]["preview"]["diff"], "--- notes.txt\n+++ notes.txt\n@@ -1 +1 @@\n-precious\n+new\n");
}
