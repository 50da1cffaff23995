use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::{call, follow, has, post, post_call};
use crate::support::{App, Client, TOKEN};

/// The address of a panel's service, and the path, headers and body of each request to it.
async fn service() -> (String, Arc<Mutex<Vec<Value>>>) {
    let heard = Arc::<Mutex<Vec<Value>>>::default();
    let log = heard.clone();
    let routes = Router::new().fallback(move |uri: Uri, headers: HeaderMap, body: String| async move {
        let body: Value = serde_json::from_str(&body).unwrap_or_default();
        log.lock().unwrap().push(json!({"path": uri.path(), "headers": format!("{headers:?}"), "body": body}));
        match uri.path() {
            "/moved" => Redirect::temporary("/forecast").into_response(),
            _ => Json(json!({"viewPanelContent": {"type": "text", "text": "Sunny"}})).into_response(),
        }
    });
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, routes).await });
    (address, heard)
}

fn manifest(id: &str, endpoint: &str) -> Value {
    let intents = ["forecast", "moved"].map(|name| {
        json!({
            "name": name, "description": "Looks at the sky", "examples": [format!("show {name}")],
            "paramsSchema": {"type": "object"}, "handler": format!("api:/api/panels/{id}/{name}"), "permission": "read",
        })
    });
    json!({"panelId": id, "panelType": "weather", "title": id, "version": "1.0", "endpoint": endpoint, "intents": intents})
}

#[tokio::test]
async fn a_custom_panel_outlives_a_restart_and_gets_no_token_or_redirect() {
    let (mut app, (endpoint, heard)) = (App::started().await, service().await);
    assert_eq!(app.call("POST", "/api/panels", manifest("sky", &endpoint)).await.0, 201);
    let session = app.new_session().await;
    app.patch(&session, json!({"visiblePanelIds": ["sky"]})).await;
    app.stop().await;
    app.start().await;

    assert_eq!(post(&app, &session, json!({"text": "show forecast"})).await["viewPanelContent"]["text"], "Sunny");
    let (status, failure) =
        app.call("POST", &format!("/api/sessions/{session}/intents"), json!({"text": "show moved"})).await;
    assert_eq!((status, &failure["error"]["code"]), (502, &json!("panel_unreachable")));
    let heard = heard.lock().unwrap().clone();
    assert_eq!(heard.iter().map(|request| &request["path"]).collect::<Vec<_>>(), ["/forecast", "/moved"]);
    assert_eq!(heard[0]["body"], json!({"sessionId": session, "params": {}}));
    assert!(!has(&heard[0], TOKEN) && !has(&heard[0], "authorization"));

    assert_eq!(app.call("DELETE", "/api/panels/sky", Value::Null).await.0, 204);
    assert_eq!(post_call(&app, &session, call("sky", "forecast", json!({}))).await["status"], "unsupported");
    assert_eq!(
        app.patch(&session, json!({"showPanelIds": ["recent"]})).await["visiblePanelIds"],
        json!(["sky", "recent"])
    );
}

#[tokio::test]
async fn another_version_is_refused_and_as_a_file_ignored() {
    let (app, (endpoint, _)) = (App::started().await, service().await);
    let mut newer = manifest("sky", &endpoint);
    newer["version"] = json!("2.0");
    let (status, refusal) = app.call("POST", "/api/panels", newer.clone()).await;
    assert!(status == 422 && has(&refusal, "version"), "{refusal}");
    app.write("data/panels/sky.json", &newer.to_string());
    let list = app.get("/api/panels").await;
    assert!(has(&list["ignored"][0]["reason"], "version") && !has(&list["panels"], "weather"), "{list}");
}

#[tokio::test]
async fn two_panels_that_fit_give_a_question_until_one_is_chosen() {
    let (app, (endpoint, _)) = (App::started().await, service().await);
    let session = app.new_session().await;
    for id in ["sea", "sky"] {
        app.ok("POST", "/api/panels", manifest(id, &endpoint)).await;
        app.patch(&session, json!({"showPanelIds": [id]})).await;
    }
    let mut client = Client::join(&app, &session, json!({})).await;
    let (_, question) = follow(&mut client, json!({"text": "show forecast"}), "deny").await;
    assert_eq!((&question["ok"], &question["intent"]["status"]), (&json!(false), &json!("clarify")));
    follow(&mut client, json!({"text": "", "intent": question["intent"]["options"][1]}), "deny").await;
    let (_, result) = follow(&mut client, json!({"text": "show forecast"}), "deny").await;
    assert_eq!(result["intent"]["call"]["panelId"], "sky");
}

#[tokio::test]
async fn the_chat_goes_on_after_a_dead_service() {
    let app = App::started().await;
    let hangs_up = TcpListener::bind("127.0.0.1:0").await.unwrap();
    app.ok("POST", "/api/panels", manifest("sky", &format!("http://{}", hangs_up.local_addr().unwrap()))).await;
    tokio::spawn(async move { while hangs_up.accept().await.is_ok() {} });
    let mut client = app.chat().await;
    let (_, result) = follow(&mut client, json!({"text": "sky: show forecast"}), "deny").await;
    assert!(result["ok"] == false && result["intent"].is_null() && has(&result["result"], "sky"), "{result}");
    assert_eq!(client.turn(json!({"text": "hello"})).await["status"], "completed");
}
