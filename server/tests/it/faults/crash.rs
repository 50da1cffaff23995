//! What a turn and its queue look like after SIGKILL.

use serde_json::json;
use skilldock_test_support::Reply;

use crate::support::{App, Client, PATIENCE, types};

#[tokio::test]
async fn after_a_kill_the_turn_is_interrupted_and_the_queue_waits_for_resume() {
    let mut app = App::started().await;
    let (reply, hold) = Reply::held();
    app.model.push(reply);
    let mut client = app.chat().await;
    let session = client.session.clone();
    client.send("text_input", json!({"text": "first", "clientMessageId": "1", "skillIds": ["lists"]})).await;
    hold.text("words before the crash");
    client.until("text_delta").await;
    client.say("second").await;
    client.until("user_message").await;
    wait_until_on_disk(&app, "words before the crash").await;
    app.kill().await;

    app.start().await;
    assert_eq!(app.get("/api/sessions").await["sessions"][0]["running"], false);
    let events = app.events(&session).await;
    assert_eq!(
        types(&events),
        ["user_message", "turn_started", "request_sent", "user_message", "text_done", "notice", "turn_settled"]
    );
    assert_eq!(events[4]["text"], "words before the crash");
    assert_eq!(
        (&events[6]["status"], &events[6]["receipt"]["skills"][0]["id"]),
        (&json!("interrupted"), &json!("lists"))
    );

    let mut client = Client::join(&app, &session, json!({"afterSeq": 7})).await;
    assert_eq!(client.ready["selectedSkillIds"], json!(["lists"]));
    client.send("text_input", json!({"text": "first", "clientMessageId": "1"})).await;
    assert_eq!(client.next().await["type"], "already_accepted");
    assert_eq!(app.model.requests().len(), 1);
    client.send("control", json!({"action": "resume"})).await;
    assert_eq!(client.until("turn_started").await["messageSeq"], 4);
    assert_eq!(client.until("turn_settled").await["status"], "completed");
}

/// Unfinished text is saved now and then, and no message says when.
async fn wait_until_on_disk(app: &App, text: &str) {
    let mut looks = tokio::time::interval(std::time::Duration::from_millis(20));
    let saved = async {
        while !String::from_utf8_lossy(&std::fs::read(app.path("data/skilldock.db-wal")).unwrap()).contains(text) {
            looks.tick().await;
        }
    };
    tokio::time::timeout(PATIENCE, saved).await.unwrap();
    // There is one writer, so that write has committed once a later one has.
    app.new_session().await;
}
