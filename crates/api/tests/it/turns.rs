use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, Client, types};

#[tokio::test]
async fn an_answer_streams_to_every_client_and_is_stored_without_gaps() {
    let app = App::started().await;
    let mut first = app.chat().await;
    let mut second = Client::join(&app, &first.session, json!({})).await;
    app.model.push(Reply::text("Hello there"));
    assert_eq!(first.turn(json!({"text": "Greet me", "clientMessageId": "m1"})).await["status"], "completed");
    second.until("turn_settled").await;
    assert_eq!(second.streamed_text(), "Hello there");
    assert_eq!(second.all("user_message", "clientMessageId"), ["m1"]);

    let events = app.events(&first.session).await;
    assert_eq!(types(&events), ["user_message", "turn_started", "request_sent", "text_done", "turn_settled"]);
    assert_eq!(events.iter().map(|event| event["seq"].as_u64().unwrap()).collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
    assert_eq!(second.seen.into_iter().filter(|frame| frame.get("seq").is_some()).collect::<Vec<_>>(), events);
    assert_eq!(app.get("/api/sessions").await["sessions"][0]["title"], "Greet me");
}

#[tokio::test]
async fn a_client_that_comes_back_in_mid_answer_gets_each_word_once() {
    let app = App::started().await;
    let (reply, hold) = Reply::held();
    app.model.push(reply);
    let mut client = app.chat().await;
    client.say("Count").await;
    hold.text("one ");
    client.until("text_delta").await;
    let session = client.session.clone();
    drop(client);

    hold.text("two ");
    let mut client = Client::join(&app, &session, json!({"afterSeq": 1})).await;
    hold.text("three");
    hold.finish();
    client.until("turn_settled").await;
    assert_eq!(client.streamed_text(), "one two three");
    assert_eq!(client.all("text_done", "text"), ["one two three"]);
    assert_eq!(client.seen[1]["seq"], 2);
}

#[tokio::test]
async fn a_posted_message_is_accepted_with_its_seq_however_often_it_comes() {
    let app = App::started().await;
    let route = format!("/api/sessions/{}/messages", app.new_session().await);
    for _ in 0..2 {
        let (status, answer) = app.call("POST", &route, json!({"text": "hi", "clientMessageId": "a"})).await;
        assert_eq!((status, &answer["seq"]), (202, &json!(1)));
    }
}

#[tokio::test]
async fn a_missing_key_keeps_the_message_and_names_the_variable() {
    let mut app = App::new().await;
    app.config["agents"][0]["chat"]["apiKeyEnv"] = json!("MY_KEY");
    app.start().await;
    let mut client = app.chat().await;
    assert_eq!(client.turn(json!({"text": "hi"})).await["status"], "error");
    assert!(client.all("error", "message")[0].as_str().unwrap().contains("set MY_KEY"));
    assert_eq!(client.all("user_message", "text"), ["hi"]);
}

#[tokio::test]
async fn bad_frames_get_an_error_and_the_socket_stays_open() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let session = client.session.clone();
    let cases = [
        ("{".to_owned(), "invalid_request"),
        (json!({"type": "dance"}).to_string(), "invalid_request"),
        (json!({"type": "hello", "protocolVersion": 2, "sessionId": session}).to_string(), "unsupported_protocol"),
        (json!({"type": "hello", "protocolVersion": 1, "sessionId": "nope"}).to_string(), "not_found"),
        (json!({"type": "text_input", "sessionId": session, "text": " "}).to_string(), "invalid_request"),
        (
            json!({"type": "text_input", "sessionId": session, "text": "a", "skillMode": "x"}).to_string(),
            "invalid_request",
        ),
        (json!({"type": "text_input", "sessionId": session, "text": "a".repeat(2 << 20)}).to_string(), "too_large"),
        (" ".repeat(5 << 20), "too_large"),
    ];
    for (frame, code) in cases {
        client.send_raw(frame).await;
        assert_eq!(client.until("error").await["code"], code);
    }
    assert_eq!(client.turn(json!({"text": "hi", "aLaterField": 1})).await["status"], "completed");
}

#[tokio::test]
async fn rest_errors_have_one_shape() {
    let app = App::started().await;
    let session = app.new_session().await;
    let cases = [
        ("GET", "/api/sessions/nope".to_owned(), Value::Null, 404, "nope"),
        ("POST", "/api/fn/refresh".to_owned(), json!({"session_id": "nope"}), 404, "nope"),
        ("PUT", "/api/sessions".to_owned(), Value::Null, 405, "PUT"),
        ("POST", "/api/sessions".to_owned(), json!({"agentId": "nope"}), 422, "coding"),
        ("POST", "/api/sessions".to_owned(), json!({"workingDir": "missing"}), 400, "missing"),
        ("GET", format!("/api/sessions/{session}/events?afterSeq=x"), Value::Null, 400, "afterSeq"),
        ("PATCH", format!("/api/sessions/{session}/attributes"), json!({"addSkillIds": 1}), 400, "addSkillIds"),
        ("PATCH", format!("/api/sessions/{session}/attributes"), json!({"model": "nope"}), 422, "nope"),
    ];
    for (method, route, body, expected, cause) in cases {
        let (status, answer) = app.call(method, &route, body).await;
        assert_eq!(status, expected, "{method} {route}");
        assert!(
            answer["error"]["code"].is_string() && answer["error"]["message"].as_str().unwrap().contains(cause),
            "{answer}"
        );
    }
}

#[tokio::test]
async fn deleting_a_session_in_mid_turn_tells_its_clients() {
    let app = App::started().await;
    let (reply, _hold) = Reply::held();
    app.model.push(reply);
    let mut client = app.chat().await;
    client.say("Go").await;
    client.until("turn_started").await;
    let route = format!("/api/sessions/{}", client.session);
    app.ok("DELETE", &route, Value::Null).await;
    client.until("session_deleted").await;
    assert_eq!(app.call("GET", &route, Value::Null).await.0, 404);
    assert_eq!(app.get("/api/sessions").await["sessions"], json!([]));
}

#[tokio::test]
async fn the_openapi_document_is_as_released() {
    let mut document = App::started().await.get("/api/openapi.json").await;
    document["info"]["version"] = json!("any");
    let hello = &document["components"]["schemas"]["ClientMessage"]["oneOf"][0];
    assert_eq!(hello["required"], json!(["protocolVersion", "sessionId", "type"]));
    insta::assert_json_snapshot!(document);
}
