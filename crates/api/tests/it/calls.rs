use std::collections::HashSet;

use serde_json::json;
use skilldock_api::calls::answer_in_process;
use skilldock_protocol::calls::{Call, CallKind, LoadSnapshot};
use skilldock_protocol::{ChatSnapshot, ErrorCode};

use crate::support::App;

#[test]
fn no_two_calls_share_a_route() {
    assert_eq!(CallKind::ALL.iter().map(|(name, _)| name).collect::<HashSet<_>>().len(), CallKind::ALL.len());
}

#[tokio::test]
async fn a_refusal_is_an_error_with_its_own_status() {
    let app = App::started().await;
    let session = app.new_session().await;
    let job_folder = json!({"agent_id": "coding", "working_dir": app.path("nowhere")});
    for (name, arguments, status, code, words) in [
        ("snapshot", json!({}), 400, "invalid_request", "session_id"),
        ("earlier_turns", json!({"session_id": session, "before": "one"}), 400, "invalid_request", "\"one\""),
        ("snapshot", json!([session]), 400, "invalid_request", "object"),
        ("snapshot", json!({"session_id": "gone"}), 404, "not_found", "gone"),
        ("image_info", json!({"session_id": session, "path": "gone.png"}), 404, "not_found", "gone.png"),
        ("job_catalog", job_folder, 400, "invalid_request", "nowhere"),
        ("preview_schedule", json!({"schedule": {"interval": {"seconds": 4}}}), 400, "invalid_request", "5 seconds"),
        ("previewed_text", json!({"ticket": "old", "id": "a", "name": "b"}), 404, "not_found", "Fetch the source"),
        ("later", json!({}), 404, "not_found", "/api/fn/later"),
    ] {
        let (given, body) = app.call("POST", &format!("/api/fn/{name}"), arguments).await;
        assert_eq!((given, &body["error"]["code"]), (status, &json!(code)), "{name}: {body}");
        assert!(body["error"]["message"].as_str().unwrap().contains(words), "{name}: {body}");
    }
}

#[tokio::test]
async fn a_call_is_answered_alike_in_process_and_over_http() {
    let app = App::started().await;
    let ask = |session_id| answer_in_process(app.services(), LoadSnapshot::KIND, Box::new(LoadSnapshot { session_id }));
    let session = app.new_session().await;
    let snapshot = ask(session.clone().into()).await.unwrap().downcast::<ChatSnapshot>().unwrap();
    assert_eq!(json!(snapshot), app.ok("POST", "/api/fn/snapshot", json!({"session_id": session})).await);
    assert_eq!(ask("gone".into()).await.unwrap_err().code, ErrorCode::NotFound);
}
