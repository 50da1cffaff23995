//! Requests that hold too much, or JSON that is not as expected.

use axum::body::Bytes;
use http_body_util::{BodyExt, Full};
use serde_json::{Value, json};
use skilldock_protocol::limits::{MAX_ATTACHMENT_BYTES, MAX_ID_BYTES, MAX_PATH_BYTES};

use crate::support::{App, TOKEN};

#[tokio::test]
async fn an_archive_that_states_no_length_is_refused_as_too_large() {
    let app = App::started().await;
    // A mapped body no longer knows its length.
    let body = Full::new(Bytes::from(vec![0; MAX_ATTACHMENT_BYTES as usize + 1])).map_frame(|frame| frame);
    let request = app.bare("POST", "/api/archives?name=big.zip").bearer_auth(TOKEN).body(reqwest::Body::wrap(body));
    assert_eq!(request.send().await.unwrap().status(), 413);
}

#[tokio::test]
async fn a_long_id_or_path_is_refused_by_its_length() {
    let app = App::started().await;
    let (id, path) = ("a".repeat(MAX_ID_BYTES + 1), "a".repeat(MAX_PATH_BYTES + 1));
    for (method, route, body, words) in [
        ("GET", format!("/api/skills?agentId={id}"), Value::Null, "id may have at most"),
        ("POST", "/api/skills/search".to_owned(), json!({"query": "notes", "agentId": id}), "id may have at most"),
        ("POST", format!("/api/preset-imports?agentId={id}"), json!({}), "id may have at most"),
        ("POST", format!("/api/preset-imports?workingDir={path}"), json!({}), "path may have at most"),
    ] {
        let (_, answer) = app.call(method, &route, body).await;
        assert!(answer["error"]["message"].as_str().unwrap().contains(words), "{answer}");
    }
}

#[tokio::test]
async fn a_key_that_is_given_twice_is_refused_by_its_name() {
    let app = App::started().await;
    let messages = format!("/api/sessions/{}/messages", app.new_session().await);
    for (route, body, key) in [
        ("/api/sessions", r#"{"agentId": "missing", "agentId": "coding"}"#, "agentId"),
        (&*messages, r#"{"text": "One", "t\u0065xt": "Two"}"#, "text"),
        (&*messages, r#"{"items": [{"type": "file", "text": "", "name": "a", "name": "b"}]}"#, "name"),
        ("/api/panels", r#"{"panelId": "one", "panelId": "two"}"#, "panelId"),
        ("/api/fn/search", r#"{"query": "one", "query": "two"}"#, "query"),
    ] {
        let response = app.bare("POST", route).bearer_auth(TOKEN).body(body).send().await.unwrap();
        assert_eq!(response.status(), 400, "{body}");
        let answer = response.text().await.unwrap();
        assert!(answer.contains(&format!("duplicate field `{key}`")), "{answer}");
    }
    let apart = json!({"query": "notes", "other": [{"query": -1}, {"query": 0.5}, {"query": {"query": null}}]});
    app.ok("POST", "/api/skills/search", apart).await;
}

#[tokio::test]
async fn a_presets_field_of_the_wrong_type_is_refused_by_its_name() {
    let app = App::started().await;
    for field in ["skillIds", "pinnedSkillIds", "skillMode", "replace"] {
        let (status, answer) = app.call("POST", "/api/presets", json!({"name": "Mine", field: 7})).await;
        assert_eq!(status, 400, "{answer}");
        assert!(answer["error"]["message"].as_str().unwrap().contains(&format!(" {field}: ")), "{answer}");
    }
}
