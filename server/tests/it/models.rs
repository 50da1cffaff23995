//! Which model answers, with which credentials, and what it costs.

use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, Client};

fn list(app: &App, entries: Value) {
    app.model.serve("/v1/models", 200, json!({ "data": entries }));
}

async fn reconfigure(app: &mut App, client: &mut Client, chat: Value) {
    client.send("watch", json!({})).await;
    app.config["agents"][0]["chat"] = chat;
    app.write("config.json", &app.config.to_string());
    client.until("agents_changed").await;
}

#[tokio::test]
async fn the_price_comes_from_the_config_then_the_list_then_the_table() {
    let own = json!({"input": "100", "output": 200.0});
    let listed = json!({"prompt": "0.00003", "completion": "0.00004"});
    // The scripted answer has 10 tokens in and 5 out.
    for (model, prices, pricing, millionths) in [
        ("gpt-4.1", &own, &listed, Some(2000.0)),
        ("gpt-4.1", &Value::Null, &listed, Some(500.0)),
        ("gpt-4.1", &Value::Null, &Value::Null, Some(60.0)),
        ("unknown", &Value::Null, &Value::Null, None),
    ] {
        let mut app = App::new().await;
        list(&app, json!([{"id": model, "pricing": pricing}]));
        app.model.push(Reply::status(404, ""));
        let chat = json!({"provider": "openai", "baseUrl": app.model.base_url(), "models": [model], "prices": prices});
        app.config["agents"][0]["chat"] = chat;
        app.start().await;
        let settled = app.chat().await.turn(json!({"text": "hi"})).await;
        let in_millionths = |cost: &Value| cost.as_f64().map(|cost| (cost * 1e6).round());
        assert_eq!(
            (&settled["status"], in_millionths(&settled["receipt"]["costUsd"])),
            (&json!("completed"), millionths)
        );
        if millionths.is_some() {
            assert_eq!(in_millionths(&app.get("/api/usage").await["total"]["costUsd"]), millionths);
        }
    }
}

#[tokio::test]
async fn a_chosen_model_is_never_swapped_for_another() {
    let mut app = App::new().await;
    let address = app.model.base_url();
    app.config["agents"][0]["chat"]["models"] = json!(["first", "second"]);
    app.start().await;
    let mut client = app.chat().await;
    app.patch(&client.session, json!({"model": "second"})).await;

    reconfigure(&mut app, &mut client, json!({"baseUrl": address})).await;
    assert_eq!(client.turn(json!({"text": "hi"})).await["status"], "completed");
    assert_eq!(app.model.requests()[0].body["model"], "second");
    assert!(client.all("notice", "message")[0].as_str().unwrap().contains("no longer lists second"));

    let mut client = Client::join(&app, &client.session, json!({})).await;
    reconfigure(&mut app, &mut client, json!({"baseUrl": address, "models": ["first"]})).await;
    assert_eq!(client.turn(json!({"text": "hi"})).await["status"], "error");
    assert!(client.all("error", "message")[0].as_str().unwrap().contains("uses second, which is no longer"));
    assert_eq!(app.model.requests().len(), 1);
}

#[tokio::test]
async fn headers_are_filled_in_and_reach_neither_the_page_nor_a_command() {
    let mut app = App::new().await;
    app.config["agents"][0]["chat"]["headers"] = json!({"X-Team": "team ${TEAM_SECRET}", "X-Plain": "written-secret"});
    app.env.push(("TEAM_SECRET", "from-variable".into()));
    app.model.push(Reply::tool_call("shell", json!({"command": "echo \"[$TEAM_SECRET]\""})));
    app.start().await;
    let mut client = app.chat().await;
    client.say("Go").await;
    let request = client.until("approval_request").await;
    client.send("approval_response", json!({"callId": request["callId"], "decision": "once"})).await;
    client.until("turn_settled").await;
    assert_eq!(app.model.requests()[0].headers["x-team"], "team from-variable");
    assert!(client.all("tool_result", "result")[0].as_str().unwrap().starts_with("[]"));
    let settings = app.ok("POST", "/api/fn/settings", json!({})).await;
    let shown = format!("{:?}{settings}{}{}", client.seen, app.get("/api/agents").await, app.stderr());
    assert!(!shown.contains("from-variable") && !shown.contains("written-secret"), "{shown}");
}

#[tokio::test]
async fn anthropic_s_token_and_headers_go_only_where_its_sdk_would_send_them() {
    let mut app = App::new().await;
    let (gateway, other) = (app.model.base_url(), app.model.base_url().replace("/v1", "/other/v1"));
    let agent =
        |id, address| json!({"agentId": id, "chat": {"provider": "anthropic", "baseUrl": address, "models": ["m"]}});
    app.config = json!({"agents": [agent("gateway", &gateway), agent("other", &other)]});
    app.env.extend([
        ("ANTHROPIC_BASE_URL", gateway.clone()),
        ("ANTHROPIC_AUTH_TOKEN", "token-1".into()),
        ("ANTHROPIC_CUSTOM_HEADERS", "anthropic-workspace-id: wrkspc_1\r\nX-Url: http://a".into()),
    ]);
    app.start().await;
    for id in ["gateway", "other"] {
        app.model.push(Reply::status(401, ""));
        let mut client = app.chat().await;
        app.patch(&client.session, json!({"agentId": id})).await;
        client.turn(json!({"text": "hi"})).await;
    }
    let sent: Vec<_> = app.model.requests().into_iter().map(|request| request.headers).collect();
    for (name, value) in
        [("authorization", "Bearer token-1"), ("anthropic-workspace-id", "wrkspc_1"), ("x-url", "http://a")]
    {
        assert_eq!((sent[0][name].to_str().unwrap(), sent[1].get(name)), (value, None));
    }
}
