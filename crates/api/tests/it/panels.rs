//! Panels and their intents: from a message, from the model and over REST.

mod commands;
mod custom;
mod model;

use serde_json::{Value, json};

use crate::support::{App, Client};

fn call(panel: &str, intent: &str, params: Value) -> Value {
    json!({"panelId": panel, "intentName": intent, "params": params})
}

fn add_task(title: &str) -> Value {
    call("taskboard", "add_task", json!({"title": title}))
}

async fn chat_with_board(app: &App) -> Client {
    let session = app.new_session().await;
    app.patch(&session, json!({"visiblePanelIds": ["taskboard"]})).await;
    Client::join(app, &session, json!({})).await
}

async fn post(app: &App, session: &str, body: Value) -> Value {
    app.ok("POST", &format!("/api/sessions/{session}/intents"), body).await
}

async fn post_call(app: &App, session: &str, args: Value) -> Value {
    post(app, session, json!({"intent": "panel_intent", "args": args})).await
}

async fn attributes(app: &App, session: &str) -> Value {
    app.get(&format!("/api/sessions/{session}")).await["attributes"].clone()
}

/// Sends a message and follows its turn, giving `decision` if asked. Gives the question and the last tool result.
async fn follow(client: &mut Client, input: Value, decision: &str) -> (Value, Value) {
    client.send("text_input", input).await;
    let (mut asked, mut result) = (Value::Null, Value::Null);
    loop {
        let frame = client.next().await;
        match frame["type"].as_str().unwrap() {
            "approval_request" => {
                client.send("approval_response", json!({"callId": frame["callId"], "decision": decision})).await;
                asked = frame;
            }
            "tool_result" => result = frame,
            "error" => panic!("{frame}"),
            "turn_settled" => return (asked, result),
            _ => {}
        }
    }
}

fn has(value: &Value, text: &str) -> bool {
    value.to_string().contains(text)
}
