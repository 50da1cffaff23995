use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, Client, TOKEN};

fn said(app: &App) -> Vec<Value> {
    let messages = app.model.requests().pop().unwrap().body["messages"].as_array().unwrap().clone();
    messages.into_iter().filter(|message| message["role"] == "user").map(|message| message["content"].clone()).collect()
}

async fn chat_of(app: &App, texts: &[&str]) -> (Client, Vec<Value>) {
    let mut client = app.chat().await;
    for text in texts {
        client.turn(json!({"text": text})).await;
    }
    let turn_seqs = client.all("turn_started", "seq");
    (client, turn_seqs)
}

#[tokio::test]
async fn an_edited_message_replaces_its_turn_and_those_after() {
    let app = App::started().await;
    let (mut client, turns) = chat_of(&app, &["one", "two", "three"]).await;
    client.turn(json!({"text": "deux", "replacesTurnSeq": turns[1]})).await;
    assert_eq!(said(&app), ["one", "deux"]);
    client.send("control", json!({"action": "retry"})).await;
    client.until("turn_settled").await;
    assert_eq!(said(&app), ["one", "deux"]);
    client.send("text_input", json!({"text": "trois", "replacesTurnSeq": turns[2]})).await;
    assert_eq!(client.until("error").await["code"], "conflict");
}

#[tokio::test]
async fn the_model_still_sees_an_answer_whose_retry_failed() {
    let app = App::started().await;
    app.model.push(Reply::text("The good answer."));
    let (mut client, _) = chat_of(&app, &["one"]).await;
    app.model.push(Reply::status(400, json!({"error": {"message": "No."}})));
    client.send("control", json!({"action": "retry"})).await;
    client.until("turn_settled").await;
    client.turn(json!({"text": "two"})).await;
    let sent = app.model.requests().pop().unwrap().body;
    let texts: Vec<_> = sent["messages"].as_array().unwrap()[1..].iter().map(|it| &it["content"]).collect();
    assert_eq!(texts, ["one", "The good answer.", "two"]);
}

#[tokio::test]
async fn a_fork_goes_on_from_its_turn_and_outlives_its_source() {
    let app = App::started().await;
    let (client, turns) = chat_of(&app, &["one", "two"]).await;
    let route = format!("/api/sessions/{}", client.session);
    let fork = app.ok("POST", &format!("{route}/fork"), json!({"throughTurnSeq": turns[0]})).await;
    assert_eq!(fork["title"], "one (fork)");
    app.ok("DELETE", &route, Value::Null).await;

    let id = fork["sessionId"].as_str().unwrap();
    Client::join(&app, id, json!({"afterSeq": fork["lastSeq"]})).await.turn(json!({"text": "other"})).await;
    assert_eq!(said(&app), ["one", "other"]);
    let digest = client.all("request_sent", "digest")[0].as_str().unwrap().to_owned();
    assert_eq!(app.get(&format!("/api/sessions/{id}/requests/{digest}")).await, app.model.requests()[0].body);
}

#[tokio::test]
async fn an_old_turn_keeps_the_skill_text_that_it_used() {
    let app = App::started().await;
    let mut client = app.chat().await;
    client.turn(json!({"text": "go", "skillIds": ["notes"]})).await;
    let asked =
        json!({"session_id": client.session, "turn_seq": client.all("turn_started", "seq")[0], "skill_id": "notes"});
    assert_eq!(app.ok("POST", "/api/fn/skill_version", asked.clone()).await["now"], "same");
    app.write_skill("notes", "Takes notes.", "Sign every note.");
    let version = app.ok("POST", "/api/fn/skill_version", asked).await;
    assert!(version["now"] == "changed" && version["text"].as_str().unwrap().contains("Date every note."), "{version}");
}

#[tokio::test]
async fn search_export_and_the_unread_mark() {
    let app = App::started().await;
    app.model.push(Reply::text("Lisbon is hilly."));
    let (mut client, _) = chat_of(&app, &["Tell me of \"Portugal\""]).await;
    chat_of(&app, &["Something else"]).await;
    let hits = app.get("/api/search?q=HILLY%20lisb").await["hits"].clone();
    assert_eq!(
        (hits.as_array().unwrap().len(), &hits[0]["sessionId"], &hits[0]["matched"]),
        (1, &json!(client.session), &json!("hilly"))
    );

    let route = format!("/api/sessions/{}", client.session);
    let export = app.bare("GET", &format!("{route}/export")).bearer_auth(TOKEN).send().await.unwrap();
    assert_eq!(export.headers()["content-disposition"], "attachment; filename=\"tell-me-of-portugal.md\"");
    assert!(
        export
            .text()
            .await
            .unwrap()
            .contains("## You\n\nTell me of \"Portugal\"\n\n## coding test-model\n\nLisbon is hilly.")
    );
    assert_eq!(
        app.get(&format!("{route}/export?format=json")).await["events"],
        json!(app.events(&client.session).await)
    );

    assert_eq!(app.get("/api/sessions").await["sessions"][1]["unread"], true);
    client.send("seen", json!({})).await;
    client.send("ping", json!({})).await;
    client.until("pong").await;
    assert_eq!(app.get("/api/sessions").await["sessions"][1]["unread"], false);
}
