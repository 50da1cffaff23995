//! Tools from MCP servers, the project's instructions and `@` completion.

use std::os::unix::fs::symlink;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use skilldock_test_support::{Recorded, Reply};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;

use crate::support::{App, Client, PATIENCE, TOKEN, system_prompt};

const SKILLDOCK: &str = env!("CARGO_BIN_EXE_skilldock");

/// A server with awkward tool names. `env` shows its variables, `long` says too much, and `quit` ends it.
const SHELL_SERVER: &str = r#"
echo started >> starts
reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
say() { reply "{\"content\":[{\"type\":\"text\",\"text\":\"$1\"}]}"; }
tool() { printf '{"name":"%s","inputSchema":{}}' "$1"; }
while read -r line; do
  id=${line#*\"id\":}; id=${id%%[,\}]*}
  case $line in
    *'"initialize"'*)
      reply '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}';;
    *tools/list*)
      reply "{\"tools\":[$(tool quit),$(tool env),$(tool long),$(tool a.b),$(tool a/b),$(tool "$(printf %080d 0)")]}";;
    *'"env"'*) say "$SKILLDOCK_TOKEN|$OPENAI_API_KEY|$MY_KEY|$PASSED|$PLAIN";;
    *'"long"'*) say "$(printf %0100000d 0)";;
    *'"quit"'*) exit;;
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
async fn a_server_that_cannot_start_gives_a_notice_and_the_turn_goes_on() {
    let mut app = App::new().await;
    let servers = json!({
        "missing": {"command": "no-such-program"},
        "unset": {"command": "/bin/sh", "env": {"A": "${NOT_SET}"}},
        "crash": {"command": "/bin/sh", "args": ["-c", "echo bad key $KEY >&2"], "env": {"KEY": "my-secret"}},
        "off": {"command": "no-such-program", "disabled": true},
        "real": skills_server(),
    });
    let mut client = start_with(&mut app, servers).await;
    assert_eq!(offered(&app, &mut client).await.len(), 2);
    let expected = [
        "`crash`: it closed the connection. It wrote: bad key [hidden].",
        "`missing`: the command `no-such-program` was not found.",
        "`unset`: the variable NOT_SET is not set.",
    ];
    assert_eq!(notices(&client), expected.map(|end| format!("This turn ran without the MCP server {end}")).join("\n"));
}

#[tokio::test]
async fn the_lists_decide_which_tools_exist_and_which_servers_start() {
    let mut app = App::new().await;
    app.config["agents"][0]["toolAllowlist"] = json!(["read*", "mcp__re?l__*", "mcp__denied*"]);
    app.config["agents"][0]["toolDenylist"] = json!(["mcp__*__list_skills", "mcp__denied__*"]);
    let servers = json!({"real": skills_server(), "denied": shell(SHELL_SERVER), "unlisted": shell(SHELL_SERVER)});
    let mut client = start_with(&mut app, servers).await;
    app.model.push(Reply::tool_call("mcp__real__list_skills", json!({})));
    assert_eq!(offered(&app, &mut client).await, ["mcp__real__skill"]);
    assert_eq!(client.all("tool_result", "ok"), [false]);
    assert!(!app.path("starts").exists());
}

#[tokio::test]
async fn names_are_made_valid_results_are_cut_and_secrets_are_withheld() {
    let mut app = App::new().await;
    app.env.extend([("OPENAI_API_KEY", "key".into()), ("MY_KEY", "mine".into()), ("PLAIN", "plain".into())]);
    let mut server = shell(SHELL_SERVER);
    server["env"] = json!({"PASSED": "${MY_KEY}"});
    let mut client = start_with(&mut app, json!({"my.sh": server})).await;
    let names = offered(&app, &mut client).await;
    assert!(names.len() == 6 && names.is_sorted_by(|a, b| a < b), "{names:?} {}", notices(&client));
    let is_valid = |name: &String| name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    assert!(names.iter().all(is_valid), "{names:?}");

    assert_eq!(call(&app, &mut client, "mcp__my_sh__env", json!({})).await["result"], "|||mine|plain");
    let long = call(&app, &mut client, "mcp__my_sh__long", json!({})).await;
    assert!(long["result"].as_str().unwrap().ends_with("0\n[Cut: 34464 more bytes are left out.]"));
}

#[tokio::test]
async fn a_server_is_shared_and_starts_again_when_it_dies_or_its_entry_changes() {
    let mut app = App::new().await;
    let mut client = start_with(&mut app, json!({"sh": shell(SHELL_SERVER)})).await;
    let starts_file = app.path("starts");
    let starts = || std::fs::read_to_string(&starts_file).unwrap().lines().count();
    offered(&app, &mut app.chat().await).await;
    let result = call(&app, &mut client, "mcp__sh__quit", json!({})).await;
    assert_eq!((&result["result"], starts()), (&json!("The MCP server `sh` failed: it closed the connection."), 1));
    assert_eq!((&call(&app, &mut client, "mcp__sh__env", json!({})).await["ok"], starts()), (&json!(true), 2));

    app.config["mcpServers"]["sh"]["env"] = json!({"PASSED": "new"});
    apply_config(&mut app).await;
    assert_eq!(call(&app, &mut client, "mcp__sh__env", json!({})).await["result"], "|||new|");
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

async fn prompt_in(app: &App, folder: &str) -> (String, String) {
    let session = app.ok("POST", "/api/sessions", json!({"workingDir": app.path(folder)})).await;
    let mut client = Client::join(app, session["sessionId"].as_str().unwrap(), json!({})).await;
    assert_eq!(client.turn(json!({"text": "Hi"})).await["status"], "completed");
    (system_prompt(&app.model.requests().pop().unwrap()), notices(&client))
}

#[tokio::test]
async fn the_nearest_instructions_within_the_repository_join_the_prompt() {
    let app = App::started().await;
    app.write("repo/.git/HEAD", "");
    app.write("repo/AGENTS.md", "\u{feff}Use tabs.\r\nBe brief.\r\n");
    app.write("repo/CLAUDE.md", "Second choice.");
    app.write("repo/src/main.rs", "");
    app.write("repo/web/claude.md", "Web rules.");
    app.write("repo/vendored/.git", "");
    app.write("repo/big/AGENTS.md", &format!("a{}The end.", "é".repeat(40_000)));

    let (prompt, notice) = prompt_in(&app, "repo/src").await;
    assert!(prompt.contains("# Project instructions from ../AGENTS.md\n\nUse tabs.\nBe brief."), "{prompt}");
    assert!(!prompt.contains("Second choice.") && notice.is_empty());
    let (prompt, _) = prompt_in(&app, "repo/web").await;
    assert!(prompt.contains("Web rules.") && !prompt.contains("Use tabs."));
    assert!(!prompt_in(&app, "repo/vendored").await.0.contains("Project instructions"));
    let (prompt, notice) = prompt_in(&app, "repo/big").await;
    assert!(prompt.contains("aéé") && !prompt.contains("The end.") && !prompt.contains('\u{fffd}'));
    assert_eq!(notice, "AGENTS.md is over 64 KB, so the model got only its start.");
}

#[tokio::test]
async fn instructions_that_link_outward_or_are_a_pipe_are_left_out() {
    let app = App::started().await;
    app.write("outside.md", "Private words.");
    app.write("repo/.git/HEAD", "");
    app.write("repo/docs/rules.md", "Shared rules.");
    app.write("plain/file", "");
    symlink("../outside.md", app.path("repo/AGENTS.md")).unwrap();
    symlink("docs/rules.md", app.path("repo/CLAUDE.md")).unwrap();
    symlink("../outside.md", app.path("plain/AGENTS.md")).unwrap();
    make_pipe(&app, "plain/CLAUDE.md").await;

    let (prompt, notice) = prompt_in(&app, "repo").await;
    assert!(prompt.contains("Shared rules.") && !prompt.contains("Private words."));
    assert_eq!(notice, "AGENTS.md was left out: it is a link that leads out of the repository.");
    let (prompt, notice) = prompt_in(&app, "plain").await;
    assert!(!prompt.contains("Project instructions"));
    assert!(
        notice.ends_with("out of the working folder. CLAUDE.md was left out: it is not a regular file."),
        "{notice}"
    );
}

#[tokio::test]
async fn file_completion_puts_names_first_and_hides_what_is_ignored_or_private() {
    let mut app = App::new().await;
    app.config["agents"][0]["chat"]["apiKeyFile"] = json!("report.key");
    app.write(".gitignore", "built/\n");
    let hidden = ["report.key", "built/report.md", "src/a/built/report.md", ".git/report", "data/report"];
    for file in ["report/index.md", "src/a/b/Report.md", "re-export.md"].into_iter().chain(hidden) {
        app.write(file, "");
    }
    (0..30).for_each(|number| app.write(&format!("many/{number}.txt"), ""));
    symlink("src", app.path("linked")).unwrap();
    app.start().await;
    let session = app.new_session().await;
    let find =
        async |query: &str| app.ok("POST", "/api/fn/find_files", json!({"session_id": session, "query": query})).await;

    assert_eq!(find("report").await, json!(["src/a/b/Report.md", "re-export.md", "report/index.md"]));
    assert_eq!(find("./src/a/rep").await, json!(["src/a/b/Report.md"]));
    assert_eq!(find("config.json").await, json!([]));
    let all = find("").await;
    assert_eq!((all.as_array().unwrap().len(), &all[0]), (20, &json!(".gitignore")));
}

/// A server with one tool, which has this schema and gives this content.
fn one_tool_server(schema: Value, content: Value) -> Value {
    let tools = json!({"tools": [{"name": "t", "inputSchema": schema}]});
    let cases = format!(
        "*tools/list*) reply '{tools}';; *tools/call*) reply '{}';; *tools/list*)",
        json!({"content": content})
    );
    shell(&SHELL_SERVER.replace("*tools/list*)", &cases))
}

#[tokio::test]
async fn a_schema_with_branches_at_its_root_is_offered_as_one_object() {
    let (text, list) = (json!({"type": "string"}), json!({"type": "array"}));
    let schema = json!({
        "$defs": {"page": {"properties": {"kind": {"const": "page"}, "id": text}, "required": ["kind", "id"]}},
        "oneOf": [{"$ref": "#/$defs/page"}, {"properties": {"kind": {"const": "tags"}, "tags": list}, "required": ["kind"]}],
        "allOf": [{"properties": {"note": text}, "required": ["note"]}],
    });
    let mut app = App::new().await;
    let servers =
        json!({"a": one_tool_server(schema.clone(), json!([])), "b": one_tool_server(json!({"$ref": "#"}), json!([]))});
    let mut client = start_with(&mut app, servers).await;
    assert_eq!(offered(&app, &mut client).await, ["mcp__a__t", "mcp__b__t"]);
    let tools = app.model.requests()[0].body["tools"].as_array().unwrap().clone();
    let sent =
        |name: &str| &tools.iter().find(|tool| tool["function"]["name"] == name).unwrap()["function"]["parameters"];
    let properties = json!({
        "kind": {"anyOf": [{"const": "page"}, {"const": "tags"}]}, "id": text, "note": text,
        "tags": {"type": "array", "items": {}},
    });
    let expected =
        json!({"$defs": schema["$defs"], "type": "object", "properties": properties, "required": ["note", "kind"]});
    assert_eq!((sent("mcp__a__t"), sent("mcp__b__t")), (&expected, &json!({"type": "object", "properties": {}})));
}

#[tokio::test]
async fn a_tools_image_reaches_the_model_also_after_a_restart() {
    let image = |data| json!({"type": "image", "mimeType": "image/png", "data": data});
    let mut app = App::new().await;
    let server = one_tool_server(json!({}), json!([image("iVBORw0KGgo="), image("bm90IGFuIGltYWdl")]));
    let mut client = start_with(&mut app, json!({"a": server})).await;
    let result = call(&app, &mut client, "mcp__a__t", json!({})).await;
    assert_eq!(result["result"], "[Image 1]\n[Left out, as it is not text: image/png]");
    app.terminate().await;
    app.start().await;
    Client::join(&app, &client.session, json!({})).await.say("Look again").await;
    let count = |request: &Recorded| request.body.to_string().matches("data:image/png;base64,iVBORw0KGgo=").count();
    assert_eq!(app.model.wait_for_requests(3).await.iter().map(count).collect::<Vec<_>>(), [0, 1, 1]);
}
