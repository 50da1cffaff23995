//! What all agents' programs share, shown with a shell script that speaks a little ACP.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use tokio::process::{Child, Command};

use crate::support::{App, Client, PATIENCE};

/// Logs what it hears. What it does with a prompt is in the file `act`, which may change between turns.
const AGENT: &str = r#"#!/bin/sh
echo "A banner"
echo "started token=$SKILLDOCK_TOKEN login=$LOGIN extra=$EXTRA" >> heard
[ -p lifeline ] && { exec 9> lifeline; sleep 600 & }
reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
say() {
  printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"%s","update":%s}}\n' "$thread" \
    '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}'
}
finish() { reply '{"stopReason":"end_turn"}'; }
while read -r line; do
  printf '%s\n' "$line" >> heard
  id=${line#'{"id":'}; id=${id%%,*}
  case $line in
    *'"method":"initialize"'*) reply '{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}' ;;
    *'"method":"session/new"'*) thread=t$(grep -c session/new heard); reply '{"sessionId":"'"$thread"'"}' ;;
    *'"method":"session/prompt"'*) thread=${line##*'"sessionId":"'}; thread=${thread%%'"'*}; . ./act ;;
    '{"id":'*) reply '{}' ;;
  esac
done
"#;
const ANSWER: &str = "say Hello; finish";

fn write_program(app: &App, relative: &str, text: &str) {
    app.write(relative, text);
    std::fs::set_permissions(app.path(relative), std::fs::Permissions::from_mode(0o755)).unwrap();
}

async fn prepared(chat: Value) -> App {
    let mut app = App::new().await;
    app.write("agent.sh", AGENT);
    app.write("act", ANSWER);
    let agent = json!({"agentId": "other", "displayName": "Other", "skillsRoots": ["skills"], "chat": chat});
    app.config["agents"].as_array_mut().unwrap().insert(0, agent);
    app
}

pub async fn started(chat: Value) -> App {
    let mut app = prepared(chat).await;
    app.start().await;
    app
}

pub fn scripted() -> Value {
    json!({"provider": "acp", "command": "/bin/sh agent.sh"})
}

fn heard(app: &App, part: &str) -> Vec<String> {
    let log = std::fs::read_to_string(app.path("heard")).unwrap();
    log.lines().filter(|line| line.contains(part)).map(str::to_owned).collect()
}

fn last_prompt(app: &App) -> String {
    heard(app, "session/prompt").pop().unwrap()
}

async fn answered(client: &mut Client, text: &str) -> Value {
    let settled = client.turn(json!({"text": text})).await;
    assert_eq!(settled["status"], "completed", "{:#?}", client.seen);
    settled
}

/// Ends once the program and its own child have both ended.
async fn watch_lifeline(app: &App) -> Child {
    assert!(Command::new("mkfifo").arg(app.path("lifeline")).status().await.unwrap().success());
    Command::new("cat").arg(app.path("lifeline")).kill_on_drop(true).spawn().unwrap()
}

async fn all_ended(app: &App, mut watcher: Child) {
    assert!(tokio::time::timeout(PATIENCE, watcher.wait()).await.unwrap().unwrap().success());
    std::fs::remove_file(app.path("lifeline")).unwrap();
}

#[tokio::test]
async fn a_program_is_kept_between_turns_and_gets_only_the_variables_that_its_entry_passes() {
    let mut app =
        prepared(json!({"provider": "acp", "command": ["/bin/sh", "agent.sh"], "env": {"EXTRA": "${LOGIN}!"}})).await;
    app.env.push(("LOGIN", "mine".into()));
    app.start().await;
    let mut client = app.chat().await;
    let input = json!({"text": "hi", "skillIds": ["lists"], "items": [{"type": "skill", "name": "notes"}]});
    let receipt = client.turn(input).await["receipt"].take();
    let skills = receipt["skills"].as_array().unwrap().iter().map(|it| json!([it["id"], it["use"], it["delivery"]]));
    assert_eq!(skills.collect::<Value>(), json!([["lists", "unread", "listed"], ["notes", "inlined", "text"]]));
    assert_eq!(receipt["delegated"], true);
    assert!(last_prompt(&app).contains("- lists: Keeps lists.") && last_prompt(&app).contains("Date every note."));
    answered(&mut client, "again").await;
    assert_eq!(heard(&app, "started token"), ["started token= login= extra=mine!"]);
    assert_eq!(client.all("text_done", "text"), ["Hello", "Hello"]);
}

#[tokio::test]
async fn a_missing_program_is_named_and_its_skills_are_not_claimed() {
    let app = started(json!({"provider": "codex", "command": "no-such-program"})).await;
    let mut client = app.chat().await;
    let settled = client.turn(json!({"text": "hi", "items": [{"type": "skill", "name": "notes"}]})).await;
    assert_eq!((&settled["status"], &settled["receipt"]["skills"][0]["use"]), (&json!("error"), &json!("unread")));
    let message = client.all("error", "message").remove(0);
    assert!(message.as_str().unwrap().starts_with("Other cannot start: the command `no-such-program` was not found."));
}

#[tokio::test]
async fn no_program_outlives_its_session_or_the_server() {
    let mut app = started(scripted()).await;
    for ending in ["delete", "terminate", "kill"] {
        for (act, last_frame) in [(ANSWER, "turn_settled"), ("say Half; sleep 600", "text_delta")] {
            let (mut client, watcher) = (app.chat().await, watch_lifeline(&app).await);
            app.write("act", act);
            client.send("text_input", json!({"text": "hi", "skillIds": ["lists"]})).await;
            client.until(last_frame).await;
            match ending {
                "delete" => drop(app.ok("DELETE", &format!("/api/sessions/{}", client.session), Value::Null).await),
                "terminate" => assert!(app.terminate().await.success()),
                _ => app.kill().await,
            }
            all_ended(&app, watcher).await;
            if ending != "delete" {
                app.start().await;
                let settled = app.events(&client.session).await.pop().unwrap();
                assert_eq!(settled["status"], if act == ANSWER { "completed" } else { "interrupted" });
                assert_eq!(settled["receipt"]["delegated"], true);
            }
        }
    }
}

#[tokio::test]
async fn a_thread_goes_on_after_a_restart_and_is_told_what_it_missed() {
    let mut app = started(scripted()).await;
    let mut client = app.chat().await;
    let session = client.session.clone();
    answered(&mut client, "about apples").await;
    app.patch(&session, json!({"agentId": "coding"})).await;
    answered(&mut client, "about pears").await;
    app.patch(&session, json!({"agentId": "other"})).await;
    app.terminate().await;
    app.start().await;

    let mut client = Client::join(&app, &session, json!({"afterSeq": app.events(&session).await.len()})).await;
    answered(&mut client, "about plums").await;
    let prompt = last_prompt(&app);
    assert!(
        prompt.contains(r#""sessionId":"t1""#) && prompt.contains("pears") && !prompt.contains("apples"),
        "{prompt}"
    );

    client.send("control", json!({"action": "retry"})).await;
    client.until("turn_settled").await;
    let prompt = last_prompt(&app);
    assert!(
        prompt.contains(r#""sessionId":"t2""#) && prompt.contains("pears") && prompt.contains("apples"),
        "{prompt}"
    );
    assert_eq!(prompt.matches("plums").count(), 1);

    let fork = app.ok("POST", &format!("/api/sessions/{session}/fork"), json!({})).await;
    let fork = fork["sessionId"].as_str().unwrap();
    let mut client = Client::join(&app, fork, json!({"afterSeq": app.events(fork).await.len()})).await;
    answered(&mut client, "about figs").await;
    let prompt = last_prompt(&app);
    assert!(prompt.contains(r#""sessionId":"t3""#) && prompt.contains("plums"), "{prompt}");
}

#[tokio::test]
async fn installed_programs_are_offered_unstarted_and_are_never_a_bare_agents_model() {
    let mut app = App::new().await;
    for name in ["opencode", "claude-code-acp", "codex"] {
        write_program(&app, &format!("my bin/{name}"), AGENT);
    }
    app.write("my bin/gemini", "Not executable.");
    app.env.push(("SKILLDOCK_AGENT_PATH", app.path("my bin").display().to_string()));
    app.config = json!({});
    app.start().await;
    let agents = app.get("/api/agents").await["agents"].take();
    let listed: Value = agents.as_array().unwrap().iter().map(|it| json!([it["agentId"], it["provider"]])).collect();
    assert_eq!(
        listed,
        json!([["codex", "codex"], ["claude-code", "acp"], ["opencode", "acp"], ["builtin", "builtin"]])
    );
    assert!(agents[0]["modelsUnavailable"].as_str().unwrap().starts_with("Codex chooses its own model"));
    assert!(!app.path("heard").exists());

    app.write("act", ANSWER);
    let mut client = app.chat().await;
    app.patch(&client.session, json!({"agentId": "opencode"})).await;
    answered(&mut client, "hi").await;

    app.terminate().await;
    app.config = json!({"agents": [{"agentId": "bare"}]});
    app.start().await;
    assert_eq!(app.get("/api/agents").await["agents"][0]["provider"], "builtin");
}

#[tokio::test]
async fn settings_test_a_program_and_keep_what_the_form_does_not_show() {
    let chat =
        json!({"provider": "acp", "command": "/bin/sh", "args": ["agent.sh", "two words"], "env": {"EXTRA": "x"}});
    let mut app = prepared(chat).await;
    app.config["agents"][0]["chat"]["mode"] = json!("plan");
    app.start().await;
    let mut agent = app.ok("POST", "/api/fn/settings", json!({})).await["agents"][0].take();
    assert_eq!(agent["connection"]["command"], "/bin/sh agent.sh 'two words'");
    let draft = |agent: &Value| json!({"draft": {"agent": agent, "key": "keep", "makeDefault": false}});
    let saved = || {
        let config: Value = serde_json::from_slice(&std::fs::read(app.path("config.json")).unwrap()).unwrap();
        config["agents"][0]["chat"].clone()
    };
    agent["displayName"] = json!("Renamed");
    app.ok("POST", "/api/fn/save_agent", draft(&agent)).await;
    assert_eq!(saved(), app.config["agents"][0]["chat"]);

    agent["connection"]["command"] = json!("absent --acp");
    let tested = app.ok("POST", "/api/fn/test_connection", draft(&agent)).await;
    assert!(tested["failed"]["message"].as_str().unwrap().contains("`absent` was not found"));
    app.ok("POST", "/api/fn/save_agent", draft(&agent)).await;
    assert_eq!(saved(), json!({"provider": "acp", "command": "absent --acp", "mode": "plan"}));

    let chat = json!({"provider": "acp", "command": ["/bin/sh", app.path("agent.sh")]});
    app.write("config.json", &json!({"agents": [{"agentId": "other", "chat": chat}]}).to_string());
    let agent = app.ok("POST", "/api/fn/settings", json!({})).await["agents"][0].take();
    let tested = app.ok("POST", "/api/fn/test_connection", draft(&agent)).await;
    assert!(tested["ready"]["message"].is_string(), "{tested}");
}
