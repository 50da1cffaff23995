//! A model's stream that goes wrong after its first words.

use std::time::Duration;

use serde_json::{Value, json};
use skilldock_test_support::{Hold, Reply};

use super::text_of;
use crate::support::{App, Client};

const BEGINNING: &str = "The first words. ";

fn delta(delta: Value) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": delta}]}))
}

/// Starts a turn and waits for its first words. None if the turn ended before they came.
async fn begin(app: &App, rest: Option<Reply>) -> Option<(Client, Hold)> {
    let (reply, hold) = Reply::held();
    hold.text(BEGINNING);
    app.model.push(rest.into_iter().fold(reply, Reply::followed_by));
    let mut client = app.chat().await;
    client.say("Go").await;
    loop {
        match text_of(&client.next().await["type"]) {
            "text_delta" => return Some((client, hold)),
            "turn_settled" => return None,
            _ => {}
        }
    }
}

async fn assert_fails_and_recovers(mut app: App, mut client: Client, code: &str, words: &str) {
    assert_eq!(client.until("turn_settled").await["status"], "error");
    let (streamed, session) = (client.streamed_text(), client.session.clone());
    let stored: Vec<Value> = client.seen.drain(..).filter(|frame| frame["seq"].is_u64()).collect();
    let error = &stored[stored.len() - 2];
    assert!(error["code"] == code && text_of(&error["message"]).contains(words), "{error}");
    let kept = stored.iter().filter(|event| event["type"] == "text_done").map(|event| text_of(&event["text"]));
    assert!(streamed.starts_with(BEGINNING) && kept.collect::<String>() == streamed, "the text was not kept");
    assert!(stored.iter().all(|event| event["type"] != "tool_call"), "half a call was run");
    assert_eq!(app.model.requests().len(), 1, "asking again would double the text");

    if code != "model_timeout" {
        client.send("control", json!({"action": "retry"})).await;
        assert_eq!(client.until("turn_settled").await["status"], "completed");
    }
    app.kill().await;
    app.config["agents"][0]["chat"].as_object_mut().unwrap().remove("stallTimeoutSeconds");
    app.start().await;
    assert!(app.events(&session).await[..stored.len()] == stored, "a restart changed the turn");
    let last_seq = app.get(&format!("/api/sessions/{session}")).await["lastSeq"].take();
    let mut client = Client::join(&app, &session, json!({"afterSeq": last_seq})).await;
    assert_eq!(client.turn(json!({"text": "And now?"})).await["status"], "completed");
    assert_eq!(client.streamed_text(), "ok");
}

/// `go_wrong` ends the first words, and then `rest` follows.
async fn check(go_wrong: impl FnOnce(&Hold), rest: Option<Reply>, words: &str) {
    let app = App::started().await;
    let (client, hold) = begin(&app, rest).await.unwrap();
    go_wrong(&hold);
    drop(hold);
    assert_fails_and_recovers(app, client, "model_error", words).await;
}

async fn check_endless(chunk: String, words: &str) {
    check(|_| {}, Some(Reply::endless(chunk)), words).await;
}

/// Sends nothing but `filler`. A busy machine may use up a short timeout before the first words; then it takes longer.
async fn check_stall(filler: Option<&str>) {
    for seconds in [1, 4, 12] {
        let mut app = App::new().await;
        app.config["agents"][0]["chat"]["stallTimeoutSeconds"] = json!(seconds);
        app.start().await;
        let Some((client, hold)) = begin(&app, None).await else { continue };
        let filling = async {
            let mut beats = tokio::time::interval(Duration::from_millis(50));
            loop {
                beats.tick().await;
                filler.into_iter().for_each(|filler| hold.raw(filler));
            }
        };
        return tokio::select! {
            () = assert_fails_and_recovers(app, client, "model_timeout", "timed out") => {}
            () = filling => {}
        };
    }
    panic!("the first words never came");
}

#[tokio::test]
async fn a_cut_stream() {
    check(|_| {}, None, "broke off").await;
    check(|hold| hold.raw(r#"data: {"choices": [{"delta": {"content": "half a fr"#), None, "broke off").await;
    check(Hold::reset, None, "broke off").await;
}

#[tokio::test]
async fn a_malformed_stream() {
    check(|hold| hold.raw("data: {\"choices\": oops}\n\n"), None, "could not be read").await;
    check(|hold| hold.raw(b"data: \xff\xfe\x00\n\n"), None, "could not be read").await;
    check(|hold| hold.raw(format!("data: {}\n\n", "[".repeat(100_000))), None, "could not be read").await;
}

#[tokio::test]
async fn a_stalled_stream() {
    check_stall(None).await;
}

#[tokio::test]
async fn keep_alives_for_ever() {
    check_stall(Some(": keep-alive\n\ndata: {\"choices\": []}\n\n")).await;
}

#[tokio::test]
async fn endless_text() {
    check_endless(delta(json!({"content": "word ".repeat(3000)})), "2 MiB for an answer").await;
}

#[tokio::test]
async fn endless_reasoning() {
    check_endless(delta(json!({"reasoning_content": "word ".repeat(3000)})), "2 MiB for an answer").await;
}

#[tokio::test]
async fn endless_tool_arguments() {
    let call = |function: Value| delta(json!({"tool_calls": [{"index": 0, "function": function}]}));
    let opening = call(json!({"name": "write", "arguments": "{\"content\": \""}));
    let rest = Reply::endless(call(json!({"arguments": "word ".repeat(3000)})));
    check(|hold| hold.raw(opening), Some(rest), "2 MiB for an answer").await;
}

#[tokio::test]
async fn one_endless_line() {
    check_endless("x".repeat(16_000), "4 MiB for a line").await;
}
