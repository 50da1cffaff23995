//! Agents that run elsewhere.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode, header};
use axum::routing::post;
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::support::{App, Client, PATIENCE, TOKEN};

/// A message as the agent got it. The POST stays open until `status` is used.
struct Posted {
    headers: HeaderMap,
    body: Value,
    status: oneshot::Sender<u16>,
}

struct Inbox(mpsc::UnboundedReceiver<Posted>);

impl Inbox {
    async fn next(&mut self) -> Posted {
        tokio::time::timeout(PATIENCE, self.0.recv()).await.unwrap().unwrap()
    }

    async fn answer(&mut self, status: u16) -> Value {
        let posted = self.next().await;
        // The server hangs up when it is killed.
        let _ = posted.status.send(status);
        posted.body
    }
}

async fn with_external_agent() -> (App, Inbox) {
    let (sender, inbox) = mpsc::unbounded_channel();
    let sender = Arc::new(sender);
    let take = move |headers: HeaderMap, Json(body): Json<Value>| async move {
        let (status, chosen) = oneshot::channel();
        sender.send(Posted { headers, body, status }).unwrap();
        (StatusCode::from_u16(chosen.await.unwrap_or(500)).unwrap(), [(header::LOCATION, "/input")])
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let input_url = format!("http://{}/input?key=hush", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, Router::new().route("/input", post(take))).await });
    let mut app = App::new().await;
    let agent = json!({"agentId": "far", "type": "external", "external": {"inputUrl": input_url}});
    app.config["agents"].as_array_mut().unwrap().insert(0, agent);
    app.start().await;
    (app, Inbox(inbox))
}

async fn reply_as(app: &App, session: &str, token: &str, text: &str) -> u16 {
    let request = app.bare("POST", &format!("/api/external/{session}/reply")).bearer_auth(token);
    request.json(&json!({"text": text})).send().await.unwrap().status().as_u16()
}

async fn reply(app: &App, posted: &Value, text: &str) -> u16 {
    reply_as(app, posted["sessionId"].as_str().unwrap(), posted["callbackToken"].as_str().unwrap(), text).await
}

#[tokio::test]
async fn a_message_is_posted_and_an_early_and_a_second_reply_are_kept() {
    let (app, mut inbox) = with_external_agent().await;
    let mut client = app.chat().await;
    client.say("Hello").await;
    assert_eq!(client.until("turn_progress").await["message"], "Waiting for far to reply…");
    let Posted { headers, body, status } = inbox.next().await;
    let callback = format!("http://127.0.0.1:{}/api/external/{}/reply", app.port, client.session);
    assert_eq!((&body["text"], &body["callbackUrl"]), (&json!("Hello"), &json!(callback)));
    assert!(!format!("{headers:?} {body}").contains(TOKEN));

    assert_eq!(reply(&app, &body, "Before the POST ends").await, 202);
    assert_eq!(client.until("turn_settled").await["status"], "completed");
    status.send(200).unwrap();
    assert_eq!(reply(&app, &body, " ").await, 400);
    assert_eq!(reply(&app, &body, "And more").await, 202);
    client.until("text_done").await;
    assert_eq!(client.all("text_done", "text"), ["Before the POST ends", "And more"]);

    let fork = app.ok("POST", &format!("/api/sessions/{}/fork", client.session), json!({})).await;
    assert_eq!(app.events(fork["sessionId"].as_str().unwrap()).await.last().unwrap()["text"], "And more");
}

#[tokio::test]
async fn the_callback_token_opens_one_route_of_one_session_for_as_long_as_it_exists() {
    let (mut app, mut inbox) = with_external_agent().await;
    let mut client = app.chat().await;
    client.say("Hello").await;
    let posted = inbox.answer(202).await;
    let (session, token) = (client.session.as_str(), posted["callbackToken"].as_str().unwrap());
    for wrong in ["", "00", TOKEN, &token[..token.len() - 2]] {
        assert_eq!(reply_as(&app, session, wrong, "No").await, 401, "{wrong}");
    }
    assert_eq!(reply_as(&app, &app.new_session().await, token, "No").await, 401);
    let route = format!("/api/external/{session}/reply");
    for (method, route) in [("GET", format!("/api/sessions/{session}/events")), ("GET", route.clone())] {
        assert_eq!(app.bare(method, &route).bearer_auth(token).send().await.unwrap().status(), 401);
    }
    let from_a_page = app.bare("POST", &route).bearer_auth(token).header("origin", "http://example.com");
    assert_eq!(from_a_page.json(&json!({"text": "No"})).send().await.unwrap().status(), 403);

    app.kill().await;
    app.start().await;
    assert_eq!(reply(&app, &posted, "After the restart").await, 202);
    assert_eq!(app.events(session).await.last().unwrap()["text"], "After the restart");
    app.ok("DELETE", &format!("/api/sessions/{session}"), Value::Null).await;
    assert_eq!(reply(&app, &posted, "Too late").await, 401);
}

#[tokio::test]
async fn a_silent_agent_gets_later_messages_and_may_reply_after_stop() {
    let (app, mut inbox) = with_external_agent().await;
    let mut client = app.chat().await;
    for text in ["One", "Two", "Three"] {
        client.say(text).await;
    }
    assert_eq!(inbox.answer(200).await["text"], "One");
    assert_eq!(inbox.answer(200).await["text"], "Two");
    let posted = inbox.answer(200).await;
    assert_eq!(posted["text"], "Three");
    client.send("control", json!({"action": "cancel"})).await;
    for _ in 0..3 {
        assert_eq!(client.until("turn_settled").await["status"], "interrupted");
    }
    client.send("seen", json!({})).await;
    client.send("ping", json!({})).await;
    client.until("pong").await;
    assert_eq!(reply(&app, &posted, "Late").await, 202);
    assert_eq!(client.until("text_done").await["text"], "Late");
    assert_eq!(app.get("/api/sessions").await["sessions"][0]["unread"], true);

    app.patch(&client.session, json!({"agentId": "coding"})).await;
    client.turn(json!({"text": "Four"})).await;
    assert_eq!(reply(&app, &posted, "Later still").await, 202);
    assert_eq!(
        client.until("notice").await["message"],
        "The external agent replied to an earlier message: Later still"
    );
}

#[tokio::test]
async fn a_refusal_or_a_redirect_is_an_error_that_can_be_retried() {
    let (app, mut inbox) = with_external_agent().await;
    let mut client = app.chat().await;
    client.say("Hello").await;
    for (status, words) in [(503, "refused the message with 503"), (307, "Redirects are not followed")] {
        inbox.answer(status).await;
        let message = client.until("error").await["message"].to_string();
        assert!(message.contains(words) && !message.contains("hush"), "{message}");
        assert_eq!(client.until("turn_settled").await["status"], "error");
        client.send("control", json!({"action": "retry"})).await;
    }
    reply(&app, &inbox.answer(200).await, "Here").await;
    assert_eq!(client.until("turn_settled").await["status"], "completed");
}

#[tokio::test]
async fn a_missing_or_dead_address_loads_and_is_explained_at_send() {
    // Bound but not listening, so that it refuses connections and no other test can take its port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed = socket.local_addr().unwrap();
    let mut app = App::new().await;
    app.config["agents"] = json!([
        {"agentId": "bare", "type": "external"},
        {"agentId": "dead", "type": "external", "external": {"inputUrl": format!("http://{closed}/")}},
    ]);
    app.start().await;
    assert!(app.stderr().contains("agents[0].external.inputUrl"), "{}", app.stderr());
    let mut client = app.chat().await;
    for (agent, words) in [("bare", "Set external.inputUrl"), ("dead", "cannot be reached")] {
        app.patch(&client.session, json!({"agentId": agent})).await;
        assert_eq!(client.turn(json!({"text": "Hello"})).await["status"], "error");
        let message = client.all("error", "message").pop().unwrap().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[tokio::test]
async fn skills_and_attachments_are_refused_and_the_public_url_is_used() {
    let (mut app, mut inbox) = with_external_agent().await;
    app.terminate().await;
    app.config["publicUrl"] = json!("https://dock.example.com/");
    app.start().await;
    let session = app.new_session().await;
    app.patch(&session, json!({"agentId": "coding", "selectedSkillIds": ["notes"]})).await;
    app.patch(&session, json!({"title": "Kept"})).await;
    app.patch(&session, json!({"agentId": "far"})).await;
    for (mut input, code) in [
        (json!({"skillIds": ["notes"]}), "skills_unavailable"),
        (json!({"skillMode": "inline"}), "skills_unavailable"),
        (json!({"items": [{"type": "skill", "name": "notes"}]}), "skills_unavailable"),
        (json!({"items": [{"type": "file", "name": "a.txt", "text": "a"}]}), "invalid_request"),
    ] {
        input["text"] = json!("Refused");
        let (_, answer) = app.call("POST", &format!("/api/sessions/{session}/messages"), input.clone()).await;
        assert_eq!(answer["error"]["code"], code, "{input}");
    }
    let mut client = Client::join(&app, &session, json!({})).await;
    client.say("Plain").await;
    assert!(client.until("notice").await["message"].to_string().contains("skills were not sent"));
    let posted = inbox.answer(200).await;
    assert_eq!(posted["text"], "Plain");
    assert_eq!(posted["callbackUrl"], format!("https://dock.example.com/api/external/{session}/reply"));
}

#[tokio::test]
async fn doctor_reports_an_external_agent_without_posting() {
    let (app, mut inbox) = with_external_agent().await;
    let output = app.run(&["doctor", "--config", "config.json", "--data-dir", "data"]).await;
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("far: external, at http://127.0.0.1:") && !report.contains("hush"), "{report}");
    assert!(inbox.0.try_recv().is_err());
}
