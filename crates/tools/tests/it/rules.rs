//! Claude Code's spellings of servers and tools.

use serde_json::json;
use skilldock_config::Rules;
use skilldock_protocol::{ApprovalRequest, Preview};
use skilldock_tools::{our_tool_name, ruling_on};

#[test]
fn a_rule_that_names_a_server_covers_all_its_tools_and_no_other_servers() {
    let is_denied = |rule: &str, server: &str| {
        let preview = Preview::Arguments { server: server.into(), tool: "push".into() };
        let request =
            json!({"callId": "1", "name": format!("mcp__{server}__push"), "arguments": {}, "preview": preview});
        let request: ApprovalRequest = serde_json::from_value(request).unwrap();
        ruling_on(&Rules { deny: vec![rule.into()], ..Rules::default() }, &request).is_some()
    };
    assert!(is_denied("mcp__github", "github") && is_denied("mcp__github__push", "github"));
    assert!(!is_denied("mcp__github", "github-work") && !is_denied("mcp__github__pull", "github"));
}

#[test]
fn the_tools_for_subagents_and_questions_are_known_by_their_other_names() {
    assert_eq!(["Agent", "Task(Explore)", "AskUserQuestion"].map(our_tool_name), ["task", "task", "ask_user"]);
}
