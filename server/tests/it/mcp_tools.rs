//! MCP servers and the project's instructions in a whole server. `crates/tools` tests the rest.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use skilldock_test_support::{Recorded, Reply};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;

use crate::support::{App, Client, PATIENCE, TOKEN, system_prompt};

const SKILLDOCK: &str = env!("CARGO_BIN_EXE_skilldock");

/// A server whose one tool shows its variables.
const SHELL_SERVER: &str = r#"
reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
say() { reply "{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}"; }
while read -r line; do
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*)
      reply '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}';;
    *tools/list*) reply '{"tools":[{"name":"env","inputSchema":{}}]}';;
    *'"env"'*) say "$SKILLDOCK_TOKEN|$OPENAI_API_KEY|$MY_KEY|$PASSED|$PLAIN";;
  esac
done
"#;

fn shell(script: &str) -> Value {
    json!({"command": "/bin/sh", "args": ["-c", script]})
}

fn skills_server() -> Value {
    json!({"command": SKILLDOCK, "args": ["mcp", "--skill-dir", "skills"]})
}

async fn start_with(app: &mut App, servers: Value) -> Client {
    app.config["mcpServers"] = servers;
    app.start().await;
    app.chat().await
}

/// Has the model call a tool, allows it once, and gives the result.
async fn call(app: &App, client: &mut Client, name: &str, arguments: Value) -> Value {
    app.model.push(Reply::tool_call(name, arguments));
    client.say("Go").await;
    let request = client.until("approval_request").await;
    client.send("approval_response", json!({"callId": request["callId"], "decision": "once"})).await;
    let result = client.until("tool_result").await;
    assert_eq!(client.until("turn_settled").await["status"], "completed");
    result
}

/// Runs a turn, and gives the MCP tools that the model was offered.
async fn offered(app: &App, client: &mut Client) -> Vec<String> {
    assert_eq!(client.turn(json!({"text": "Hi"})).await["status"], "completed");
    let request = app.model.requests().pop().unwrap();
    let tools = request.body["tools"].as_array().into_iter().flatten();
    let names = tools.map(|tool| tool["function"]["name"].as_str().unwrap().to_owned());
    names.filter(|name| name.starts_with("mcp__")).collect()
}

fn notices(client: &Client) -> String {
    client.all("notice", "message").iter().map(|message| message.as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

async fn assert_reads_a_skill(app: &App, client: &mut Client) {
    assert_eq!(offered(app, client).await, ["mcp__real__list_skills", "mcp__real__skill"], "{}", notices(client));
    let result = call(app, client, "mcp__real__skill", json!({"name": "notes"})).await;
    assert!(result["ok"] == true && result["result"].as_str().unwrap().contains("Date every note."), "{result}");
    assert_eq!(
        client.all("approval_request", "preview"),
        [json!({"type": "arguments", "server": "real", "tool": "skill"})]
    );
    assert!(app.model.requests().pop().unwrap().body["messages"].to_string().contains("Date every note."));
}

async fn make_pipe(app: &App, name: &str) {
    assert!(tokio::process::Command::new("mkfifo").arg(app.path(name)).status().await.unwrap().success());
}

#[tokio::test]
async fn a_real_servers_tool_is_called_over_stdio_after_approval() {
    let mut app = App::new().await;
    let mut client = start_with(&mut app, json!({"real": skills_server()})).await;
    assert_reads_a_skill(&app, &mut client).await;
    assert_eq!(call(&app, &mut client, "mcp__real__skill", json!({"name": "nope"})).await["ok"], false);
}

#[tokio::test]
async fn a_real_servers_tool_is_called_over_http_and_a_wrong_key_is_not_shown() {
    let mut app = App::new().await;
    let mut command = app.command(&["mcp", "--http", "--port", "0", "--skill-dir", "skills"]);
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let line = BufReader::new(server.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    let url = &line[line.find("http://").unwrap()..];
    app.env.push(("MY_KEY", TOKEN.into()));
    let servers = json!({
        "real": {"url": url, "headers": {"Authorization": "Bearer ${MY_KEY}"}},
        "wrong": {"url": url, "headers": {"Authorization": "Bearer wrong-secret"}},
    });
    let mut client = start_with(&mut app, servers).await;
    assert_reads_a_skill(&app, &mut client).await;
    assert!(notices(&client).contains("`wrong`: it refused access"), "{}", notices(&client));

    server.kill().await.unwrap();
    let result = call(&app, &mut client, "mcp__real__list_skills", json!({})).await;
    assert!(result["ok"] == false && result["result"].as_str().unwrap().contains("`real` failed"), "{result}");
    assert!(offered(&app, &mut client).await.is_empty());
    assert!(notices(&client).contains("`real`: it could not be reached"), "{}", notices(&client));
    assert!(!format!("{:?}{}", client.seen, app.stderr()).contains("wrong-secret"));
}

#[tokio::test]
async fn a_server_that_knows_only_the_newest_handshake_works() {
    let script = r#"read -r first
        case $first in
          *'"initialize"'*) echo '{"jsonrpc":"2.0","id":0,"error":{"code":-32601,"message":"No such method"}}';;
          *) { printf '%s\n' "$first"; cat; } | "$0" mcp --skill-dir skills;;
        esac"#;
    let mut app = App::new().await;
    let server = json!({"command": "/bin/sh", "args": ["-c", script, SKILLDOCK]});
    let mut client = start_with(&mut app, json!({"real": server})).await;
    assert_reads_a_skill(&app, &mut client).await;
}

#[tokio::test]
async fn a_server_gets_only_the_secrets_that_its_entry_passes() {
    let mut app = App::new().await;
    app.env.extend([("OPENAI_API_KEY", "key".into()), ("MY_KEY", "mine".into()), ("PLAIN", "plain".into())]);
    let mut server = shell(SHELL_SERVER);
    server["env"] = json!({"PASSED": "${MY_KEY}"});
    let mut client = start_with(&mut app, json!({"my.sh": server})).await;
    assert_eq!(call(&app, &mut client, "mcp__my_sh__env", json!({})).await["result"], "|||mine|");
}

/// Writes the config, and waits until it is in force.
async fn apply_config(app: &mut App) {
    app.config["agents"][0]["displayName"] = json!("Changed");
    app.write("config.json", &app.config.to_string());
    let applied = async {
        while !app.get("/api/agents").await.to_string().contains("Changed") {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(PATIENCE, applied).await.unwrap();
}

#[tokio::test]
async fn a_servers_processes_end_with_its_entry_or_with_skilldock() {
    for ending in ["removed", "terminated", "killed"] {
        let mut app = App::new().await;
        make_pipe(&app, "alive").await;
        let mut alive = pipe::OpenOptions::new().open_receiver(app.path("alive")).unwrap();
        // A child that ignores both its input and SIGTERM. The pipe closes when the last process has gone.
        let script = format!("exec 3> alive; echo yes >&3; trap '' TERM; sleep 100 & {SHELL_SERVER}");
        let mut client = start_with(&mut app, json!({"sh": shell(&script)})).await;
        assert!(!offered(&app, &mut client).await.is_empty());
        match ending {
            "removed" => {
                app.config["mcpServers"] = json!({});
                apply_config(&mut app).await;
                assert!(offered(&app, &mut client).await.is_empty());
            }
            "terminated" => assert!(app.terminate().await.success()),
            _ => app.kill().await,
        }
        let mut said = String::new();
        tokio::time::timeout(PATIENCE, alive.read_to_string(&mut said)).await.expect(ending).unwrap();
        assert_eq!(said, "yes\n");
    }
}

#[tokio::test]
async fn a_turn_gets_the_projects_instructions_and_the_notices_of_its_tools() {
    let mut app = App::new().await;
    app.write("AGENTS.md", &format!("Use tabs.{}", " ".repeat(70_000)));
    let mut client = start_with(&mut app, json!({"missing": {"command": "no-such-program"}})).await;
    assert!(offered(&app, &mut client).await.is_empty());
    assert!(system_prompt(&app.model.requests().pop().unwrap()).contains("from AGENTS.md\n\nUse tabs."));
    let notices = notices(&client);
    assert!(notices.contains("AGENTS.md is over 64 KB") && notices.contains("the MCP server `missing`"), "{notices}");
}

#[tokio::test]
async fn a_tools_image_reaches_the_model_also_after_a_restart() {
    let image = |data| json!({"type": "image", "mimeType": "image/png", "data": data});
    let mut app = App::new().await;
    let result = json!({"content": [image("iVBORw0KGgo="), image("bm90IGFuIGltYWdl")]});
    let server =
        shell(&SHELL_SERVER.replace("*tools/list*)", &format!("*tools/call*) reply '{result}';; *tools/list*)")));
    let mut client = start_with(&mut app, json!({"a": server})).await;
    let result = call(&app, &mut client, "mcp__a__env", json!({})).await;
    assert_eq!(result["result"], "[Image 1]\n[Left out, as it is not text: image/png]");
    app.terminate().await;
    app.start().await;
    Client::join(&app, &client.session, json!({})).await.say("Look again").await;
    let count = |request: &Recorded| request.body.to_string().matches("data:image/png;base64,iVBORw0KGgo=").count();
    assert_eq!(app.model.wait_for_requests(3).await.iter().map(count).collect::<Vec<_>>(), [0, 1, 1]);
}
