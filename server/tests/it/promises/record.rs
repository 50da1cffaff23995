//! Writes this version's set of fixtures, by using the program.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use skilldock_test_support::{Hold, Reply};

use super::{RECORDED_IN, ask, copy_folder, fixtures, model_origin, script};
use crate::support::{App, Client, PATIENCE, TOKEN};

const PNG: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

#[tokio::test]
#[ignore = "run once for each release"]
async fn write_this_versions_fixtures() {
    let set = fixtures().join(env!("CARGO_PKG_VERSION"));
    assert!(!set.exists(), "{set:?} exists, and a released set is never written again");
    let (parent, name) = RECORDED_IN.rsplit_once('/').unwrap();
    let mut app = App::within(tempfile::Builder::new().prefix(name).rand_bytes(0).tempdir_in(parent).unwrap()).await;
    set_up(&mut app).await;
    let (session, _hold) = chat(&app).await;
    let (socket_session, transcript) = socket(&app).await;

    // With a turn cut short, and a message that waits for Resume.
    app.terminate().await;
    app.config = serde_json::from_slice(&fs::read(app.path("config.json")).unwrap()).unwrap();
    let config = fs::read(app.path("config.json")).unwrap();
    app.start().await;
    let routes = ["/api/agents", "/api/presets", "/api/applets"].map(|route| (route.to_owned(), Value::Null));
    let settings = ("/api/fn/settings".to_owned(), json!({}));
    let answers = json!({
        "modelOrigin": model_origin(&app), "sessionId": session, "socketSessionId": socket_session,
        "config": answers(&app, [&routes[..], &[settings]].concat()).await,
        "database": answers(&app, stored(&app, &session).await).await,
    });
    let made = app.run(&["backup", "saved", "--config", "config.json", "--data-dir", "data"]).await;
    assert!(made.status.success(), "{made:?}");

    for (from, to) in [("saved/data", "data"), ("skills", "skills"), ("source", "source"), ("work", "work")] {
        copy_folder(&app.path(from), &set.join("home").join(to));
    }
    fs::write(set.join("home/config.json"), config).unwrap();
    fs::write(set.join("answers.json"), format!("{answers:#}\n")).unwrap();
    fs::write(set.join("socket.jsonl"), transcript.iter().map(|line| format!("{line}\n")).collect::<String>()).unwrap();
}

/// Agents of every kind, a typed key, an installed skill, a preset, panels, an applet and a job that has run.
async fn set_up(app: &mut App) {
    let url = app.model.base_url();
    app.config = json!({
        "publicUrl": "https://chat.example.com",
        "panelHosts": ["panels.example.com"],
        "mcpServers": {"files": {"command": "files-server", "args": ["."], "env": {"A": "${B}"}, "disabled": true}},
        "agents": [
            {
                "agentId": "coding", "displayName": "Coding", "systemPrompt": "You help with this project.",
                "toolExposure": "mixed", "skillsRoots": ["skills"], "defaultSkillIds": ["notes"], "workingDir": "work",
                "toolAllowlist": ["*"], "toolDenylist": ["shell"], "panelPermission": "write",
                "chat": {"provider": "openai-compatible", "baseUrl": url, "models": ["test-model"], "contextTokens": 64_000},
            },
            {
                "agentId": "reader", "toolExposure": "skills", "skillsRoots": ["skills"], "skillsExclude": ["pdf"],
                "chat": {
                    "provider": "openai-compatible", "baseUrl": url, "apiKeyEnv": "MY_KEY", "models": ["a", "b"],
                    "maxOutputTokens": 2000, "supportsTools": false, "stallTimeoutSeconds": 30,
                },
            },
            {"agentId": "program", "chat": {"provider": "acp", "command": "my-agent", "args": ["--acp"], "env": {"A": "b"}}},
            {"agentId": "elsewhere", "type": "external", "external": {"inputUrl": format!("{url}/input")}},
        ],
    });
    app.write("work/todo.txt", "Water the plants.\n");
    app.write("source/pdf/SKILL.md", "---\nname: pdf\ndescription: Reads PDFs.\n---\nRead every page.\n");
    assert!(app.run(&["install", "./source", "--out-dir", "skills"]).await.status.success());
    app.write("data/applets/clock/meta.json", r#"{"name": "Clock", "params": {"zone": {"required": true}}}"#);
    app.write("data/applets/clock/content.html", "<p>Noon</p>\n");
    app.write("data/panels/sea.json", &format!("{:#}\n", manifest("sea", &url)));
    app.start().await;

    let mut agent = app.ok("POST", "/api/fn/settings", json!({})).await["agents"][0].take();
    (agent["agentId"], agent["displayName"]) = (json!(""), json!("Typed"));
    let draft = json!({"agent": agent, "key": {"set": "not-a-real-key"}, "makeDefault": false});
    app.ok("POST", "/api/fn/save_agent", json!({"draft": draft})).await;
    app.ok("POST", "/api/presets", json!({"name": "Weekly", "skillIds": ["lists"], "pinnedSkillIds": ["pdf"]})).await;
    app.ok("POST", "/api/agents/typed/default-preset", json!({"name": "Weekly"})).await;
    app.ok("POST", "/api/panels", manifest("sky", &url)).await;

    let job = json!({
        "name": "Report", "prompt": "Write the report.", "agentId": "coding", "skillIds": ["lists"], "skillMode": "inline",
        "workingDir": app.path("work"), "schedule": {"cron": {"expression": "0 9 * * 1", "timeZone": "Europe/Paris"}},
    });
    for action in [json!({"create": job}), json!({"pause": 1}), json!({"runNow": 1})] {
        app.ok("POST", "/api/fn/act_on_job", json!({"action": action})).await;
    }
    let mut looks = tokio::time::interval(Duration::from_millis(20));
    let completed = async {
        while app.ok("POST", "/api/fn/jobs", json!({})).await[0]["runs"][0]["state"] != "completed" {
            looks.tick().await;
        }
    };
    tokio::time::timeout(PATIENCE, completed).await.unwrap();
}

fn manifest(id: &str, endpoint: &str) -> Value {
    let intent = json!({
        "name": "forecast", "description": "Looks ahead", "examples": [format!("{id} forecast")], "permission": "read",
        "paramsSchema": {"type": "object", "properties": {"days": {"type": "integer"}}},
        "handler": format!("api:/api/panels/{id}/forecast"),
    });
    json!({"panelId": id, "panelType": "weather", "title": id, "version": "1.0", "endpoint": endpoint, "intents": [intent]})
}

fn intent(session: &str, panel: &str, name: &str, params: Value) -> Value {
    json!({"session_id": session, "call": {"panelId": panel, "intentName": name, "params": params}})
}

/// Leaves the chat in mid-turn, with a message queued.
async fn chat(app: &App) -> (String, Hold) {
    let mut client = app.chat().await;
    let session = client.session.clone();
    app.patch(&session, json!({"visiblePanelIds": ["taskboard", "quick-links"], "title": "The week"})).await;
    for (panel, name, params) in [
        ("taskboard", "add_task", json!({"title": "Buy seeds"})),
        ("quick-links", "add_link", json!({"url": "https://example.com/", "title": "Example"})),
    ] {
        assert_eq!(app.ok("POST", "/api/fn/use_panel", intent(&session, panel, name, params)).await["status"], "done");
    }

    app.model.push(Reply::tool_call("read_skill", json!({"id": "lists"})));
    app.model.push(Reply::tool_call("write", json!({"path": "plan.md", "content": "1. Water the plants.\n"})));
    app.model.push(Reply::text("One: water the plants."));
    let items = json!([
        {"type": "file", "name": "week.txt", "text": "Call the plumber."},
        {"type": "image", "name": "dot.png", "data": PNG},
    ]);
    let input = json!({"text": "Plan my week.", "clientMessageId": "first", "skillIds": ["lists"], "items": items});
    client.send("text_input", input).await;
    let asked = client.until("approval_request").await;
    client.send("approval_response", json!({"callId": asked["callId"], "decision": "session"})).await;
    client.until("turn_settled").await;
    app.ok("POST", &format!("/api/sessions/{session}/fork"), json!({})).await;

    app.model.push(Reply::status(400, json!({"error": {"message": "No such luck."}})));
    let failed = client.turn(json!({"text": "A typo", "items": [{"type": "skill", "name": "pdf"}]})).await;
    assert_eq!(failed["status"], "error");
    let replaced = client.all("turn_started", "seq").pop();
    client.turn(json!({"text": "And next week?", "skillMode": "inline", "replacesTurnSeq": replaced})).await;

    let (reply, hold) = Reply::held();
    app.model.push(reply);
    client.say("And the year?").await;
    hold.thinking("A long time.");
    hold.text("In January");
    client.until("text_delta").await;
    client.say("This one waits.").await;
    client.until("user_message").await;
    (session, hold)
}

/// The requests that show what the database holds.
async fn stored(app: &App, chat: &str) -> Vec<(String, Value)> {
    let mut routes = ["/api/sessions", "/api/panels", "/api/search?q=plants"].map(str::to_owned).to_vec();
    for session in app.get("/api/sessions").await["sessions"].as_array().unwrap() {
        let route = format!("/api/sessions/{}", session["sessionId"].as_str().unwrap());
        routes.extend([format!("{route}/events"), route]);
    }
    let events = app.events(chat).await;
    let first = |kind: &str| events.iter().find(|event| event["type"] == kind).unwrap();
    for (kind, holder) in [
        ("contents", &first("user_message")["items"][0]),
        ("contents", &first("turn_settled")["receipt"]["skills"][0]),
        ("requests", first("request_sent")),
    ] {
        routes.push(format!("/api/sessions/{chat}/{kind}/{}", holder["digest"].as_str().unwrap()));
    }
    let mut requests: Vec<(String, Value)> = routes.into_iter().map(|route| (route, Value::Null)).collect();
    requests.push(("/api/fn/jobs".to_owned(), json!({"history_of": 1})));
    let panels = app.get("/api/panels").await;
    for id in ["taskboard", "quick-links"] {
        let panel = panels["panels"].as_array().unwrap().iter().find(|panel| panel["panelId"] == id).unwrap();
        let view = intent(chat, id, panel["viewIntent"].as_str().unwrap(), json!({}));
        requests.push(("/api/fn/use_panel".to_owned(), view));
    }
    requests
}

async fn answers(app: &App, requests: Vec<(String, Value)>) -> Value {
    let mut exchanges = Vec::new();
    for (route, body) in requests {
        let mut answer = ask(app, &route, &body).await;
        if !route.starts_with("/api/sessions") {
            drop_wording(&mut answer);
        }
        exchanges.push(json!({"route": route, "body": body, "answer": answer}));
    }
    exchanges.into()
}

/// Words and buttons that the program adds to what it has stored. A later version may choose others.
fn drop_wording(answer: &mut Value) {
    const WORDING: [&str; 6] =
        ["actions", "emptyText", "message", "modelsUnavailable", "scheduleWords", "skillsUnavailable"];
    match answer {
        Value::Object(fields) => {
            fields.retain(|name, _| !WORDING.contains(&name.as_str()));
            fields.values_mut().for_each(drop_wording);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_wording),
        _ => {}
    }
}

struct Recorder<'a> {
    app: &'a App,
    client: Client,
    lines: Vec<Value>,
}

impl Recorder<'_> {
    fn model(&mut self, reply: Value) {
        script(self.app, &reply);
        self.lines.push(json!({"model": reply}));
    }

    async fn send(&mut self, kind: &str, mut frame: Value) {
        frame["type"] = json!(kind);
        if !["watch", "ping"].contains(&kind) {
            frame["sessionId"] = json!(self.client.session);
        }
        self.lines.push(json!({"client": frame}));
        self.client.send_raw(frame.to_string()).await;
    }

    /// Sends a frame, and reads through the next one of the type `awaited`.
    async fn exchange(&mut self, kind: &str, frame: Value, awaited: &str) -> Value {
        self.send(kind, frame).await;
        let last = self.client.until(awaited).await;
        self.lines.extend(self.client.seen.drain(..).map(|frame| json!({"server": frame})));
        last
    }
}

/// Every kind of frame that a client sends. A turn is held by an approval, so that a replay needs no timing.
async fn socket(app: &App) -> (String, Vec<Value>) {
    let mut client = Client::connect(app, &[("authorization", &format!("Bearer {TOKEN}"))]).await.unwrap();
    client.session = app.new_session().await;
    let mut tape = Recorder { app, client, lines: Vec::new() };
    let write = |content: &str| json!({"tool": "write", "arguments": {"path": "memo.md", "content": content}});

    tape.exchange("hello", json!({"protocolVersion": 1}), "session_ready").await;
    tape.model(json!({"tool": "read_skill", "arguments": {"id": "lists"}}));
    tape.model(write("Milk\n"));
    tape.model(json!("It is noted."));
    let items =
        json!([{"type": "skill", "name": "pdf"}, {"type": "file", "path": "todo.txt"}, {"type": "image", "data": PNG}]);
    let first = json!({"text": "Note it.", "clientMessageId": "m1", "skillIds": ["lists"], "items": items});
    let asked = tape.exchange("text_input", first.clone(), "approval_request").await;
    let queued = tape.exchange("text_input", json!({"text": "Never mind."}), "user_message").await;
    tape.exchange("control", json!({"action": "withdraw", "messageSeq": queued["seq"]}), "message_withdrawn").await;
    tape.exchange("approval_response", json!({"callId": asked["callId"], "decision": "once"}), "turn_settled").await;
    tape.exchange("text_input", first, "already_accepted").await;
    tape.exchange("text_input", json!({"text": "Hi", "clientMessageId": "m2", "skillIds": ["nope"]}), "error").await;

    tape.model(write("Eggs\n"));
    tape.exchange("text_input", json!({"text": "Change it.", "skillMode": "inline"}), "approval_request").await;
    tape.exchange("control", json!({"action": "cancel"}), "turn_settled").await;
    tape.send("watch", json!({})).await;
    tape.model(json!("Left as it is."));
    let settled = tape.exchange("control", json!({"action": "retry"}), "turn_settled").await;
    tape.send("seen", json!({})).await;
    tape.send("leave", json!({})).await;
    let hello = json!({"protocolVersion": 1, "afterSeq": settled["seq"].as_u64().unwrap() - 1});
    tape.exchange("hello", hello, "turn_settled").await;
    tape.exchange("ping", json!({}), "pong").await;
    fs::remove_file(app.path("work/memo.md")).unwrap();
    (tape.client.session, tape.lines)
}
