use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, Client};

fn turn_of(client: &Client, index: usize) -> Value {
    json!({"session_id": client.session, "turn_seq": client.all("turn_started", "seq")[index]})
}

async fn with_its_choices(app: &App, mut turn: Value) -> Value {
    turn["choices"] = app.ok("POST", "/api/fn/replay_setup", turn.clone()).await["choices"].take();
    turn
}

/// Runs a replay to its end.
async fn replay(app: &App, asked: Value) -> Client {
    let snapshot = app.ok("POST", "/api/fn/start_replay", asked).await["snapshot"].take();
    let after = json!({"afterSeq": snapshot["transcript"]["turns"][0]["seq"]});
    let mut client = Client::join(app, snapshot["session"]["sessionId"].as_str().unwrap(), after).await;
    client.until("turn_settled").await;
    client
}

async fn status(app: &App, client: &Client) -> u16 {
    app.call("GET", &format!("/api/sessions/{}", client.session), Value::Null).await.0
}

async fn end(app: &App, client: &Client, keep: bool) {
    app.ok("POST", "/api/fn/end_replay", json!({"replay_id": client.session, "keep": keep})).await;
}

#[tokio::test]
async fn a_replay_starts_from_the_receipt_and_gets_the_same_messages() {
    let app = App::started().await;
    let mut client = app.chat().await;
    client.turn(json!({"text": "one", "items": [{"type": "file", "name": "a.txt", "text": "attached"}]})).await;
    app.patch(&client.session, json!({"pinSkillIds": ["notes"]})).await;
    client.turn(json!({"text": "two", "items": [{"type": "skill", "name": "lists"}]})).await;
    client.send("control", json!({"action": "retry"})).await;
    client.until("turn_settled").await;
    client.turn(json!({"text": "three"})).await;

    let asked = with_its_choices(&app, turn_of(&client, 2)).await;
    let choices = &asked["choices"];
    assert_eq!([&choices["selectedSkillIds"], &choices["pinnedSkillIds"]], [&json!(["notes"]); 2]);
    let replay = replay(&app, asked).await;
    let requests = app.model.requests();
    let said = |index: usize| requests[index].body["messages"].as_array().unwrap()[1..].to_vec();
    assert_eq!(json!(said(4)).to_string().replace(&replay.session, &client.session), json!(said(2)).to_string());
    assert!(said(4)[0].to_string().contains("attached"));
}

#[tokio::test]
async fn a_replay_takes_no_model_that_its_agent_lacks() {
    let app = App::started().await;
    let mut client = app.chat().await;
    client.turn(json!({"text": "one"})).await;
    let mut asked = with_its_choices(&app, turn_of(&client, 0)).await;
    asked["choices"]["model"] = json!("m".repeat(skilldock_protocol::limits::MAX_ID_BYTES + 1));
    assert_eq!(app.call("POST", "/api/fn/start_replay", asked).await.1["error"]["code"], "unknown_model");
}

#[tokio::test]
async fn a_replay_cannot_change_the_chat() {
    let app = App::started().await;
    let mut client = app.chat().await;
    client.turn(json!({"text": "one"})).await;
    let core = |name: &str, params: Value| json!({"panelId": "core", "intentName": name, "params": params});
    let calls = [
        ("panel_intent", core("rename_chat", json!({"title": "Renamed"}))),
        ("panel_intent", core("show_panel", json!({"panel": "recent"}))),
    ];
    for (name, arguments) in calls {
        app.model.push(Reply::tool_call(name, arguments));
    }
    let mut replay = replay(&app, with_its_choices(&app, turn_of(&client, 0)).await).await;
    let results = replay.all("tool_result", "result");
    assert_eq!(results.len(), 2);
    assert!(results.iter().all(|result| result.as_str().unwrap().contains("This is a replay")), "{results:?}");
    replay.say("two").await;
    assert_eq!(replay.until("error").await["code"], "conflict");
}

#[tokio::test]
async fn a_replay_is_hidden_until_kept_and_does_not_linger() {
    let mut app = App::started().await;
    let mut client = app.chat().await;
    client.turn(json!({"text": "one"})).await;
    let asked = with_its_choices(&app, turn_of(&client, 0)).await;
    app.model.push(Reply::text("Lisbon is hilly."));
    let kept = replay(&app, asked.clone()).await;
    let seen = async |app: &App| {
        let found = app.get("/api/search?q=hilly").await["hits"].as_array().unwrap().len();
        (found, app.get("/api/sessions").await.to_string().contains(&kept.session))
    };
    assert_eq!(seen(&app).await, (0, false));
    end(&app, &kept, true).await;
    end(&app, &kept, false).await;
    assert_eq!(seen(&app).await, (1, true));

    let (dropped, forgotten) = (replay(&app, asked.clone()).await, replay(&app, asked.clone()).await);
    end(&app, &dropped, false).await;
    assert_eq!((status(&app, &dropped).await, status(&app, &forgotten).await), (404, 200));
    app.stop().await;
    app.start().await;
    assert_eq!(status(&app, &forgotten).await, 404);

    let orphan = replay(&app, asked).await;
    app.ok("DELETE", &format!("/api/sessions/{}", client.session), Value::Null).await;
    assert_eq!((status(&app, &orphan).await, status(&app, &kept).await), (404, 200));
}

#[tokio::test]
async fn an_agent_with_its_own_tools_runs_no_replay() {
    let mut app = App::new().await;
    app.config["agents"].as_array_mut().unwrap().push(json!({"agentId": "far", "type": "external"}));
    app.start().await;
    let mut client = app.chat().await;
    client.turn(json!({"text": "one"})).await;
    let mut asked = turn_of(&client, 0);
    asked["choices"] = json!({"agentId": "far"});
    let (status, refusal) = app.call("POST", "/api/fn/start_replay", asked).await;
    assert!(status >= 400 && refusal.to_string().contains("runs its own tools"), "{refusal}");
}

#[tokio::test]
async fn a_replay_has_every_tool_in_a_copy_of_the_folder_as_it_was() {
    let mut app = App::new().await;
    app.config["agents"][0]["workingDir"] = json!("work");
    app.write("work/plan.txt", "first\n");
    app.start().await;
    let mut client = app.chat().await;
    app.patch(&client.session, json!({"approvalMode": "sandboxed"})).await;
    app.model.push(Reply::tool_call("shell", json!({"command": "echo second > plan.txt"})));
    client.turn(json!({"text": "one"})).await;

    let original = app.path("work/plan.txt");
    let command =
        format!("echo third >> plan.txt; cat plan.txt; (echo fourth > {}) 2>/dev/null; true", original.display());
    app.model.push(Reply::tool_call("shell", json!({"command": command})));
    app.model.push(Reply::tool_call("shell", json!({"command": "true", "access": "network"})));
    let results = replay(&app, with_its_choices(&app, turn_of(&client, 0)).await).await.all("tool_result", "result");
    assert_eq!(results[0], "first\nthird\n");
    assert!(results[1].as_str().unwrap().contains("no network"), "{results:?}");
    assert_eq!(std::fs::read_to_string(original).unwrap(), "second\n");
}
