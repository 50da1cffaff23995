use serde_json::{Value, json};

use crate::support::Chat;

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
