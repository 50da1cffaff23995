use axum::http::StatusCode;
use axum::response::Redirect;
use axum::routing::{MethodRouter, post};
use axum::{Json, Router};
use serde_json::{Value, json};
use skilldock_panels::limits;
use skilldock_protocol::{ApiError, ErrorCode, IntentResult};
use tokio::net::TcpListener;

use crate::{Fixture, assert_has, weather_with};

async fn forecast_at(port: u16) -> Result<IntentResult, ApiError> {
    let fixture = Fixture::new().await;
    let mut manifest = weather_with("/endpoint", json!(format!("http://localhost:{port}/v1/")));
    manifest["intents"][0]["handler"] = json!("api:/api/panels/weather");
    fixture.panels.register(manifest).await.unwrap();
    fixture.try_run("weather", "forecast", json!({ "city": "Oslo" })).await
}

async fn forecast_from(handler: MethodRouter) -> Result<IntentResult, ApiError> {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(axum::serve(listener, Router::new().route("/v1/forecast", handler)).into_future());
    forecast_at(port).await
}

fn showing(content: Value) -> MethodRouter {
    post(move || async move { Json(json!({ "viewPanelContent": content })) })
}

#[tokio::test]
async fn the_service_gets_the_session_and_the_params() {
    let echo = post(|Json(body): Json<Value>| async move { Json(json!({ "message": body.to_string() })) });
    let sent: Value = serde_json::from_str(&forecast_from(echo).await.unwrap().message.unwrap()).unwrap();
    assert_eq!(sent, json!({ "sessionId": "session-1", "params": { "city": "Oslo" } }));
}

#[tokio::test]
async fn content_is_read_leniently_and_loses_unsafe_links() {
    let table = |rows: Value| json!({ "type": "table", "columns": ["a", "b"], "rows": rows });
    let list = |items: Value| json!({ "type": "list", "items": items });
    let cases = [
        (json!("Rain"), json!({ "type": "text", "text": "Rain" })),
        (table(json!([[1.5, null]])), table(json!([["1.5", ""]]))),
        (list(json!(["a", { "text": "b", "href": "javascript:1" }])), list(json!([{ "text": "a" }, { "text": "b" }]))),
    ];
    for (sent, read) in cases {
        assert_eq!(json!(forecast_from(showing(sent)).await.unwrap().view_panel_content), read);
    }
}

#[tokio::test]
async fn a_failing_service_gives_a_clear_error() {
    let cases = [
        (post(|| async { Redirect::temporary("/v1/forecast") }), "redirect"),
        (post(|| async { "<html>" }), "not JSON"),
        (post(|| async { " ".repeat(limits::ANSWER_BYTES + 1) }), "larger than 256 KiB"),
        (
            post(|| async { (StatusCode::BAD_REQUEST, r#"{"error": "No such city"}"#) }),
            "400 Bad Request: No such city.",
        ),
        (showing(json!({ "type": "html" })), r#"is "html", not text"#),
        (post(std::future::pending::<()>), "did not answer within 10 seconds"),
    ];
    for (handler, part) in cases {
        let error = forecast_from(handler).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::PanelUnreachable);
        assert_has(&error.message, part);
    }
    // Bound but not listening, so no other program can have the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let dead = forecast_at(socket.local_addr().unwrap().port()).await.unwrap_err();
    assert_has(&dead.message, "The Weather panel could not be reached");
}
