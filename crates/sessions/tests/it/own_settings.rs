//! The config's rules and MCP servers, and the person's instructions, in a turn.

use serde_json::{Value, json};
use skilldock_protocol::{ApprovalMode, Decision};

use crate::approvals::asks;
use crate::support::{Chat, input, results};

/// It never answers a call.
const SERVER: &str = r#"
reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
while read -r line; do
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*) reply '{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"prompts":{}},"instructions":"Search first.","serverInfo":{"name":"s","version":"1"}}';;
    *tools/list*) reply '{"tools":[{"name":"slow","inputSchema":{}},{"name":"unwanted","inputSchema":{}}]}';;
    *prompts/list*) reply '{"prompts":[{"name":"plan","arguments":[{"name":"topic","required":true}]}]}';;
    *'"topic":"a trip"'*) reply '{"messages":[{"role":"user","content":{"type":"text","text":"Plan a trip with @private.txt"}}]}';;
  esac
done
"#;

async fn configured(more: Value) -> Chat {
    let chat = Chat::new().await;
    let mut config: Value = serde_json::from_slice(&std::fs::read(chat.path("config.json")).unwrap()).unwrap();
    config.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    chat.write("config.json", &config.to_string());
    chat.registry.reload().await;
    chat
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_rule_allows_only_simple_sandboxed_commands_and_denies_whatever_the_mode() {
    let rules = json!({"allow": ["shell(echo *)"], "ask": ["shell(echo careful *)"], "deny": ["shell(touch *)"]});
    let mut chat = configured(json!({ "permissions": rules })).await;
    for (command, access, is_asked) in [
        ("echo", "sandbox", false),
        ("echo 'a; b'", "sandbox", false),
        ("echo a", "network", true),
        ("echo a; ls", "sandbox", true),
        ("echo .env", "sandbox", true),
        ("echo careful", "sandbox", true),
        ("echoes", "sandbox", true),
    ] {
        assert_eq!(
            asks(&mut chat, "shell", json!({"command": command, "access": access}), Decision::Deny).await,
            is_asked,
            "{command}"
        );
    }
    chat.set_mode(ApprovalMode::Sandboxed).await;
    for command in ["touch a", "ls && /usr/bin/touch a", "A=1 env touch a", "echo $(touch a)", "sh -c 'touch a'"] {
        let turn = chat.turn("Go", &[("shell", json!({ "command": command }))]).await;
        assert!(results(&turn)[0].contains("shell(touch *) forbids") && !chat.path("work/a").exists(), "{command}");
    }
    assert!(asks(&mut chat, "shell", json!({"command": "echo careful now"}), Decision::Deny).await);
}

#[tokio::test]
async fn a_server_has_instructions_prompts_a_time_limit_and_a_switch() {
    let server =
        json!({"command": "/bin/sh", "args": ["-c", SERVER], "timeoutSeconds": 1, "excludeTools": ["unwanted"]});
    let mut chat = configured(json!({"mcpServers": {"s": server}, "permissions": {"allow": ["mcp__s__*"]}})).await;
    chat.write("data/instructions.md", "\u{feff}Answer in Welsh.\r\n");
    chat.write("work/private.txt", "Not for the model.");
    assert_eq!(chat.session().mcp_prompts().await.unwrap()[0].name, "s:plan");
    assert!(chat.send(input("/s:plan")).await.unwrap_err().message.contains("needs its topic"));

    let turn = chat.turn("/s:plan a trip", &[("mcp__s__slow", json!({})), ("mcp__s__unwanted", json!({}))]).await;
    assert!(
        results(&turn)[0].contains("within 1 seconds") && results(&turn)[1].contains("no tool named"),
        "{:?}",
        results(&turn)
    );
    let (prompt, messages) = chat.sent();
    assert!(prompt.contains("Search first.") && prompt.contains("Answer in Welsh."), "{prompt}");
    assert!(messages.contains("Plan a trip with") && !messages.contains("Not for the model."), "{messages}");

    chat.patch(json!({"disableMcpServers": ["s"]})).await;
    chat.turn("Again", &[]).await;
    assert!(!chat.sent().0.contains("Search first.") && chat.session().mcp_prompts().await.unwrap().is_empty());
}
