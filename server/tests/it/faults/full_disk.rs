//! A limit on file size fails every write of the running server, its log's too, and takes no privilege to set.

use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
use serde_json::{Value, json};
use skilldock_test_support::{Hold, Reply};

use super::tab::message;
use super::{assert_database_is_sound, text_of};
use crate::support::{App, Client, types};

fn limit_files(app: &App, limit: Rlimit) {
    prlimit(Pid::from_raw(app.pid().cast_signed()), Resource::Fsize, limit).unwrap();
}

fn fill_disk(app: &App) {
    limit_files(app, Rlimit { current: Some(0), ..getrlimit(Resource::Fsize) });
}

fn free_disk(app: &App) {
    limit_files(app, getrlimit(Resource::Fsize));
}

fn assert_blames_the_disk(error: &Value) {
    assert!(error["code"] == "storage" && text_of(&error["message"]).contains("disk is full"), "{error}");
}

/// The disk fills after the answer's first words, and more follow.
async fn fill_in_mid_answer(app: &App) -> (Client, Hold) {
    let (reply, hold) = Reply::held();
    app.model.push(reply);
    let mut client = app.chat().await;
    client.say("Go").await;
    hold.text("Before, ");
    client.until("text_delta").await;
    fill_disk(app);
    hold.text("and after.");
    client.until("text_delta").await;
    (client, hold)
}

#[tokio::test]
async fn a_full_disk_refuses_changes_still_reads_and_recovers_with_no_restart() {
    let mut app = App::started().await;
    let mut client = app.chat().await;
    let (session, route) = (client.session.clone(), format!("/api/sessions/{}", client.session));
    client.turn(message("first")).await;
    let before = (app.get(&route).await, app.events(&session).await);

    fill_disk(&app);
    client.send("text_input", message("second")).await;
    let refusal = client.until("error").await;
    assert_blames_the_disk(&refusal);
    assert_eq!(refusal["clientMessageId"], "second");
    for (method, route, body) in [
        ("POST", format!("{route}/messages"), message("second")),
        ("PATCH", format!("{route}/attributes"), json!({"addSkillIds": ["lists"]})),
        ("POST", "/api/sessions".to_owned(), json!({})),
    ] {
        let (status, answer) = app.call(method, &route, body).await;
        assert_eq!(status, 503, "{method} {route}");
        assert_blames_the_disk(&answer["error"]);
    }
    assert_eq!((app.get(&route).await, app.events(&session).await), before);
    assert_eq!(app.model.requests().len(), 1);

    free_disk(&app);
    assert_eq!(client.turn(message("second")).await["status"], "completed");
    assert_eq!(client.all("user_message", "text"), ["first", "second"]);
    app.kill().await;
    assert_database_is_sound(&app).await;
}

#[tokio::test]
async fn an_answer_that_ends_on_a_full_disk_is_shown_meanwhile_and_saved_once_there_is_room() {
    let mut app = App::started().await;
    let (mut client, hold) = fill_in_mid_answer(&app).await;
    hold.finish();
    assert_blames_the_disk(&client.until("error").await);

    let mut other = Client::join(&app, &client.session, json!({})).await;
    assert!(text_of(&other.until("turn_progress").await["message"]).contains("disk is full"));
    assert_eq!(other.streamed_text(), "Before, and after.");

    free_disk(&app);
    client.until("turn_settled").await;
    assert_eq!(client.all("text_done", "text"), ["Before, and after."]);
    assert_eq!(client.turn(json!({"text": "And now?"})).await["status"], "completed");
    app.kill().await;
    assert_database_is_sound(&app).await;
}

#[tokio::test]
async fn a_turn_that_a_full_disk_stops_keeps_its_text_and_says_why() {
    let mut app = App::started().await;
    let (mut client, hold) = fill_in_mid_answer(&app).await;
    // Thinking ends the text, which then has to be stored while the model goes on.
    hold.thinking("Hmm");
    assert_blames_the_disk(&client.until("error").await);

    free_disk(&app);
    assert_eq!(app.terminate().await.code(), Some(0));
    app.start().await;
    let events = app.events(&client.session).await;
    assert_eq!(types(&events)[3..], ["text_done", "thinking_done", "error", "turn_settled"]);
    assert_eq!((&events[3]["text"], &events[6]["status"]), (&json!("Before, and after."), &json!("error")));
    assert_blames_the_disk(&events[5]);
}
