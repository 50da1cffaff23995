//! Limits on what other programs pipe in or answer.

use std::process::Stdio;

use serde_json::{Value, json};
use skilldock_test_support::Reply;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::timeout;

use super::http::{announced, refusal};
use super::{KIB, MIB, assert_names, manifest, nested, text};
use crate::support::{App, PATIENCE};

/// Runs a command on this standard input, and gives its exit status, output and errors.
async fn piped(app: &App, arguments: &[&str], input: &str) -> (Option<i32>, String, String) {
    app.write("input", input);
    let mut command = app.command(arguments);
    command.stdin(std::fs::File::open(app.path("input")).unwrap());
    let output = timeout(PATIENCE, command.output()).await.unwrap().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[tokio::test]
async fn exec_refuses_a_long_prompt_and_leaves_no_chat() {
    let app = App::started().await;
    for bytes in [MIB + 1, 5 * MIB] {
        let (code, _, errors) =
            piped(&app, &["exec", "--config", "config.json", "--data-dir", "data"], &text(bytes)).await;
        assert!(code == Some(1) && (errors.contains("1 MB") || errors.contains("1048576")), "{errors}");
    }
    assert_eq!(app.get("/api/sessions").await["sessions"], json!([]));
}

#[tokio::test]
async fn mcp_refuses_a_long_line_and_answers_the_next() {
    let app = App::new().await;
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let lines = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string(),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        format!(r#"{{"jsonrpc":"2.0","id":2,"method":"ping","params":{{"x":"{}"}}}}"#, text(16 * MIB)),
        json!({"jsonrpc": "2.0", "id": 3, "method": "ping"}).to_string(),
    ];
    let (code, output, errors) = piped(&app, &["mcp"], &(lines.join("\n") + "\n")).await;
    let answers: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let answer = |id: u32| answers.iter().find(|answer| answer["id"] == id).unwrap_or_else(|| panic!("{output}"));
    assert_eq!((code, &answer(2)["error"]["code"], &answer(3)["result"]), (Some(0), &json!(-32600), &json!({})));
    assert!(errors.contains("16 MiB"), "{errors}");
}

#[tokio::test]
async fn mcp_over_http_refuses_a_large_request() {
    let app = App::new().await;
    let mut server = app.command(&["mcp", "--http", "--port", "0"]);
    let mut server = server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let line = timeout(PATIENCE, lines.next_line()).await.unwrap().unwrap().unwrap();
    let port = reqwest::Url::parse(&line[line.find("http://").unwrap()..]).unwrap().port().unwrap();
    assert_names(&refusal(port, "POST /mcp", &announced(4 * MIB + 1)).await.1, "4194304 bytes");
}

#[cfg(unix)]
#[tokio::test]
async fn an_mcp_servers_long_answer_fails_the_call() {
    const SERVER: &str = r#"
reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
while read -r line; do
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*)
      reply '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}';;
    *tools/list*) reply '{"tools":[{"name":"long","inputSchema":{}}]}';;
    *tools/call*) printf '{"jsonrpc":"2.0","id":%s,"result":{"content":[],"x":"%016777216d"}}\n' "$id" 0;;
  esac
done
"#;
    let mut app = App::new().await;
    app.config["mcpServers"] = json!({"s": {"command": "/bin/sh", "args": ["server.sh"]}});
    app.write("server.sh", SERVER);
    app.start().await;
    app.model.push(Reply::tool_call("mcp__s__long", json!({})));
    let mut client = app.chat().await;
    client.say("go").await;
    let request = client.until("approval_request").await;
    client.send("approval_response", json!({"callId": request["callId"], "decision": "once"})).await;
    assert_names(&client.until("tool_result").await["result"], "16 MiB");
}

#[tokio::test]
async fn a_panels_params_and_answer_are_bounded() {
    let app = App::started().await;
    let mut panel = manifest("sky", json!({"paramsSchema": {"type": "object", "additionalProperties": true}}));
    panel["endpoint"] = json!(app.model.base_url());
    app.ok("POST", "/api/panels", panel).await;
    let session = app.new_session().await;
    app.patch(&session, json!({"visiblePanelIds": ["sky"]})).await;
    let look = async |params: Value| {
        let args = json!({"panelId": "sky", "intentName": "look", "params": params});
        let body = json!({"intent": "panel_intent", "args": args});
        app.call("POST", &format!("/api/sessions/{session}/intents"), body).await.1
    };
    assert_names(&look(json!({"a": text(64 * KIB)})).await["message"], "64 KiB");
    for (answer, limit) in [(json!({"message": text(256 * KIB)}), "256 KiB"), (json!({"x": nested(64)}), "64 levels")] {
        app.model.serve("/v1/look", 200, answer);
        assert_names(&look(json!({})).await["error"]["message"], limit);
    }
    assert!(app.events(&session).await.is_empty());
}
