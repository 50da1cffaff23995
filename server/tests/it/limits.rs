//! Just past each limit, the refusal names it and nothing changes. The figures are those of `docs/reference/limits.md`.

mod files;
mod http;
mod programs;

use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, Client};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

fn text(bytes: usize) -> String {
    "a".repeat(bytes)
}

/// Lists within lists, `levels` deep.
fn lists(levels: usize) -> String {
    "[".repeat(levels) + &"]".repeat(levels)
}

fn nested(levels: usize) -> Value {
    serde_json::from_str(&lists(levels)).unwrap()
}

fn manifest(id: &str, intent: Value) -> Value {
    let mut whole = json!({
        "name": "look", "description": "Looks", "examples": ["look up"], "paramsSchema": {"type": "object"},
        "handler": format!("api:/api/panels/{id}/look"), "permission": "read",
    });
    whole.as_object_mut().unwrap().extend(intent.as_object().unwrap().clone());
    json!({"panelId": id, "panelType": "sky", "title": "Sky", "version": "1.0", "intents": [whole]})
}

fn job(app: &App, field: &str, value: Value) -> Value {
    let mut draft = json!({
        "name": "Report", "prompt": "Write it.", "agentId": "coding", "skillIds": [], "skillMode": "inline",
        "workingDir": app.path(""), "schedule": {"interval": {"seconds": 86_400}},
    });
    draft[field] = value;
    json!({"action": {"create": draft}})
}

/// All that a request could change.
async fn state(app: &App, session: &str) -> Value {
    let mut state = vec![
        app.get(&format!("/api/sessions/{session}")).await,
        app.ok("POST", "/api/fn/jobs", json!({})).await,
        json!(std::fs::read_to_string(app.path("config.json")).unwrap()),
        json!(std::fs::read_dir(app.path("data/keys")).into_iter().flatten().count()),
    ];
    for route in ["/api/sessions", "/api/presets", "/api/panels"] {
        state.push(app.get(route).await);
    }
    state.into()
}

fn assert_names(message: &Value, limit: &str) {
    let message = message.as_str().unwrap_or_default();
    assert!(message.contains(limit) && message.len() < 500, "{limit:?} is not in {message:.500}");
}

/// The fields of `text_input`, and what their refusal says.
fn inputs() -> Vec<(Value, &'static str)> {
    let file = |name: String, text: String| json!({"type": "file", "name": name, "text": text});
    let call = json!({"panelId": "core", "intentName": "x", "params": {"deep": nested(62)}});
    vec![
        (json!({"text": text(MIB + 1)}), "the limit is 1048576"),
        (json!({"text": "hi", "clientMessageId": text(257)}), "256 bytes"),
        (json!({"text": "hi", "skillIds": ["lists", text(1025)]}), "a skill's id may have at most 1024 bytes"),
        (json!({"items": vec![file("a".into(), "a".into()); 21]}), "20 items"),
        (json!({"items": [file(text(1025), "a".into())]}), "1024 characters"),
        (json!({"items": [file("a".into(), text(256 * KIB + 1))]}), "256 KB"),
        (json!({"items": [{"type": "file", "path": text(4097)}]}), "a path may have at most 4096 bytes"),
        (json!({"items": [{"type": "image", "digest": text(1025)}]}), "1024 bytes"),
        (json!({"text": "hi", "intent": call}), "64 levels"),
    ]
}

#[tokio::test]
async fn a_route_or_server_function_refuses_a_field_past_its_limit() {
    let app = App::started().await;
    let session = app.new_session().await;
    let own = |tail: &str| format!("/api/sessions/{session}/{tail}");
    let agent = |prompt: String, key: Value| {
        let agent = json!({"agentId": "coding", "displayName": "", "systemPrompt": prompt, "workingDir": ""});
        json!({"draft": {"agent": agent, "key": key, "makeDefault": false}})
    };
    let panel = |intent: Value| {
        let mut panel = manifest("sky", intent);
        panel["endpoint"] = json!(app.model.base_url());
        panel
    };
    let schema = |schema: Value| panel(json!({"paramsSchema": schema}));
    let mut crowded = panel(json!({}));
    crowded["intents"] = json!(vec![crowded["intents"][0].clone(); 33]);
    let ids = |count: usize| (0..count).map(|number| format!("skill-{number}")).collect::<Vec<_>>();
    let cron = json!({"cron": {"expression": text(257), "timeZone": "UTC"}});
    let (search, attributes, approvals) = (format!("/api/search?q={}", text(201)), own("attributes"), own("approvals"));
    let (messages, intents) = (own("messages"), own("intents"));

    let mut cases: Vec<(&str, &str, Value, &str)> = vec![
        ("POST", "/api/sessions", json!({"agentId": text(1025)}), "1024 bytes"),
        ("POST", "/api/sessions", json!({"preset": text(1025)}), "1024 bytes"),
        ("POST", "/api/sessions", json!({"workingDir": text(4097)}), "4096 bytes"),
        ("POST", "/api/sessions", json!({"unknown": nested(64)}), "64 levels"),
        ("PATCH", &attributes, json!({"title": text(201)}), "200 characters"),
        ("PATCH", &attributes, json!({"title": "New", "model": text(1025)}), "1024 bytes"),
        ("PATCH", &attributes, json!({"addSkillIds": ["lists"], "removeSkillIds": [text(1025)]}), "1024 bytes"),
        ("PATCH", &attributes, json!({"visiblePanelIds": [text(1025)]}), "1024 bytes"),
        ("POST", &approvals, json!({"callId": text(1025), "decision": "once"}), "1024 bytes"),
        ("POST", &intents, json!({"intent": "panel_intent", "args": {"params": nested(63)}}), "64 levels"),
        ("GET", &search, Value::Null, "200 characters"),
        ("POST", "/api/skills/list", json!({"cwds": vec!["."; 101]}), "the limit is 100"),
        ("POST", "/api/skills/list", json!({"cwds": [text(4097)]}), "4096 bytes"),
        ("POST", "/api/presets", json!({"name": text(61), "skillIds": ["lists"]}), "60 characters"),
        ("POST", "/api/presets", json!({"name": "Many", "skillIds": ids(201)}), "200 skills"),
        ("POST", "/api/panels", schema(json!({"title": text(64 * KIB)})), "64 KiB"),
        ("POST", "/api/panels", schema(json!({"default": nested(61)})), "64 levels"),
        ("POST", "/api/panels", schema(json!({"anyOf": vec![json!({"$ref": "#/$defs/a"}); 25]})), "24 references"),
        ("POST", "/api/panels", panel(json!({"examples": ids(17)})), "16"),
        ("POST", "/api/panels", panel(json!({"description": text(501)})), "500"),
        ("POST", "/api/panels", crowded, "32 intents"),
        ("POST", "/api/fn/search", json!({"query": text(201)}), "200 characters"),
        ("POST", "/api/fn/overview", json!({"unknown": nested(64)}), "64 levels"),
        ("POST", "/api/fn/snapshot", json!({"session_id": text(1025)}), "1024 bytes"),
        ("POST", "/api/fn/check_path", json!({"session_id": session, "path": text(4097)}), "4096 bytes"),
        ("POST", "/api/fn/preview_roots", json!({"roots": [text(4097)], "working_dir": ""}), "4096 bytes"),
        ("POST", "/api/fn/save_agent", agent(text(MIB), json!({"set": "key"})), "1 MB"),
        ("POST", "/api/fn/save_agent", agent(String::new(), json!({"set": text(64 * KIB + 1)})), "65536 bytes"),
        ("POST", "/api/fn/act_on_job", job(&app, "name", json!(text(201))), "200 characters"),
        ("POST", "/api/fn/act_on_job", job(&app, "prompt", json!(text(32 * KIB + 1))), "the limit is 32768"),
        ("POST", "/api/fn/act_on_job", job(&app, "schedule", cron), "256 characters"),
        ("POST", "/api/fn/act_on_job", job(&app, "schedule", json!({"interval": {"seconds": 4}})), "5 seconds"),
    ];
    cases.extend(inputs().into_iter().map(|(input, limit)| ("POST", messages.as_str(), input, limit)));

    let before = state(&app, &session).await;
    for (method, route, body, limit) in cases {
        let (status, answer) = app.call(method, route, body).await;
        assert!((400..500).contains(&status), "{method} {route} gave {status}, not {limit:?}");
        assert_names(&answer["error"]["message"], limit);
    }
    assert_eq!(state(&app, &session).await, before);
}

#[tokio::test]
async fn the_socket_refuses_a_frame_past_a_limit_and_stays_open() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let session = client.session.clone();
    let mut cases = vec![
        (" ".repeat(4 * MIB + 1), "4194304 bytes"),
        (format!(r#"{{"type":"ping","deep":{}}}"#, lists(100_000)), "64 levels"),
        (json!({"type": "hello", "protocolVersion": 1, "sessionId": text(1025)}).to_string(), "1024 bytes"),
    ];
    for (mut input, limit) in inputs() {
        (input["type"], input["sessionId"]) = (json!("text_input"), json!(session));
        cases.push((input.to_string(), limit));
    }

    let before = state(&app, &session).await;
    for (frame, limit) in cases {
        client.send_raw(frame).await;
        assert_names(&client.until("error").await["message"], limit);
    }
    client.send("ping", json!({})).await;
    client.until("pong").await;
    assert_eq!(state(&app, &session).await, before);
}

#[tokio::test]
async fn input_at_the_limits_is_taken_and_can_be_read_again() {
    let mut app = App::started().await;
    let mut client = app.chat().await;
    let call = json!({"panelId": "core", "intentName": "x", "params": {"deep": nested(61), "path": text(5000)}});
    client.turn(json!({"text": text(MIB), "clientMessageId": text(256), "intent": call})).await;
    app.patch(&client.session, json!({"title": text(200), "removeSkillIds": [text(1024)]})).await;

    // The JSON reader takes this much, but not once it is inside an event.
    app.model.push(Reply::tool_call("list", json!({"deep": nested(126)})));
    let mut second = app.chat().await;
    second.turn(json!({"text": "go"})).await;
    assert_eq!(second.all("tool_result", "ok"), [false]);

    app.kill().await;
    app.start().await;
    assert_eq!(app.events(&client.session).await[0]["intent"], call);
    assert_eq!(app.events(&second.session).await.last().unwrap()["type"], "turn_settled");
}

#[tokio::test]
async fn one_more_than_there_may_be_is_refused() {
    let app = App::started().await;
    let (reply, _hold) = Reply::held();
    app.model.push(reply);
    let session = app.new_session().await;
    let messages = format!("/api/sessions/{session}/messages");
    app.ok("POST", &messages, json!({"text": "runs"})).await;
    app.model.wait_for_requests(1).await;

    let panel = |number: usize| {
        let mut panel = manifest(&format!("p{number}"), json!({}));
        panel["intents"] = json!([]);
        panel
    };
    let preset = |number: usize| json!({"name": format!("p{number}"), "skillIds": ["lists"], "skills": []});
    // These two are quicker written than posted.
    app.write("data/presets.json", &json!({"presets": (0..99).map(preset).collect::<Vec<_>>()}).to_string());
    (0..99).for_each(|number| app.write(&format!("data/panels/p{number}.json"), &panel(number).to_string()));
    type Numbered<'a> = &'a dyn Fn(usize) -> Value;
    let cases: [(&str, usize, Numbered); 4] = [
        (&messages, 0, &|_| json!({"text": "waits"})),
        ("/api/presets", 99, &preset),
        ("/api/panels", 99, &panel),
        ("/api/fn/act_on_job", 0, &|_| job(&app, "name", json!("Report"))),
    ];
    for (route, held, body) in cases {
        for number in held..100 {
            app.ok("POST", route, body(number)).await;
        }
        let (status, answer) = app.call("POST", route, body(100)).await;
        assert!((400..500).contains(&status), "{route} gave {status}");
        assert_names(&answer["error"]["message"], "100 ");
    }
    assert_eq!(app.get("/api/presets").await["presets"].as_array().unwrap().len(), 100);

    let mut client = Client::join(&app, &app.new_session().await, json!({})).await;
    for joined in 1..=256 {
        client.session = app.new_session().await;
        client.send("hello", json!({"protocolVersion": 1, "catalogVersion": client.ready["catalogVersion"]})).await;
        if joined < 256 {
            client.until("session_ready").await;
        }
    }
    assert_names(&client.until("error").await["message"], "256 sessions");
}
