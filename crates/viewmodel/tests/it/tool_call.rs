use serde_json::{from_value, json};
use skilldock_protocol::{Approval, Block, Decision};
use skilldock_viewmodel::tool_call::run_summary;

fn command(decision: Decision, ok: bool) -> Block {
    let preview = json!({"type": "command", "command": "make", "workingDir": "/"});
    let status = if ok { "completed" } else { "failed" };
    let request = json!({"callId": "1", "name": "shell", "arguments": {}, "preview": preview});
    Block::Tool {
        call: from_value(request.clone()).unwrap(),
        approval: Some(Box::new(Approval { request: from_value(request).unwrap(), decision: Some(decision) })),
        result: from_value(json!({"callId": "1", "status": status, "ok": ok, "result": ""})).unwrap(),
    }
}

#[test]
fn a_summary_tells_denied_calls_from_failed_ones() {
    let blocks = [command(Decision::Once, true), command(Decision::Deny, false), command(Decision::Once, false)];
    assert_eq!(run_summary(&blocks), "Ran 1 command, 1 call denied, 1 call failed");
}
