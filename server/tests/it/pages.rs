//! The routes that only the binary has: pages and Leptos's server functions.

use serde_json::json;

use crate::support::{App, TOKEN};

#[tokio::test]
async fn a_pasted_link_finds_its_chat_and_any_other_gets_a_new_one() {
    let mut app = App::new().await;
    app.write("project/a.txt", "");
    app.config["agents"][0]["workingDir"] = json!("project");
    app.start().await;
    let lands = async |query: &str| {
        let response = app.bare("GET", &format!("/?{query}")).bearer_auth(TOKEN).send().await.unwrap();
        let location = response.headers()["location"].to_str().unwrap();
        location.strip_prefix("/chat/").unwrap().strip_suffix(&format!("?{query}")).unwrap().to_owned()
    };
    let (session, blank) = (app.new_session().await, lands("applet=jobs").await);
    let scratch = |id: &str| app.path(&format!("data/scratch/{id}")).display().to_string();
    assert_eq!(lands(&format!("applet=text-editor&file={}/a%20b.txt", scratch(&session))).await, session);
    assert_eq!(lands(&format!("applet=text-editor&path={}&file=a.txt", scratch(&session))).await, session);
    assert_ne!(lands(&format!("applet=text-editor&file={}/a.txt", scratch("gone"))).await, session);
    assert_ne!(lands("applet=jobs").await, blank);
}

#[tokio::test]
async fn a_server_function_refuses_as_every_other_call_does() {
    let app = App::started().await;
    for (method, route, arguments, status, code) in [
        ("POST", "update_attributes", json!({"session_id": 1}), 400, "invalid_request"),
        ("POST", "update_attributes", json!({"session_id": "gone", "patch": {}}), 404, "not_found"),
        ("POST", "update_attributes", json!({"session_id": "x".repeat(1025), "patch": {}}), 413, "too_large"),
        ("GET", "catalog", json!(null), 400, "invalid_request"),
        ("GET", "catalog?session_id=gone&version=1", json!(null), 404, "not_found"),
    ] {
        let (given, body) = app.call(method, &format!("/api/fn/{route}"), arguments).await;
        assert_eq!((given, &body["error"]["code"]), (status, &json!(code)), "{route}: {body}");
    }
}

#[tokio::test]
async fn an_unknown_api_route_is_an_error_and_not_a_page() {
    let (status, body) = App::started().await.call("GET", "/api/nope", json!(null)).await;
    assert_eq!((status, &body["error"]["message"]), (404, &json!("There is no route /api/nope.")));
}
