//! SIGTERM. That children end with it is shown beside their other tests: `shell`, `mcp_tools` and `delegates`.

use serde_json::json;
use skilldock_test_support::Reply;

use super::{DATABASE, assert_database_is_sound, query};
use crate::delegates::{scripted, started};
use crate::support::{Client, types};

#[tokio::test]
async fn sigterm_ends_every_turn_with_its_text_and_starts_no_other() {
    let mut app = started(scripted()).await;
    // It ignores Stop, which keeps the server from ending for some seconds.
    app.write("act", "say 'From a program'; sleep 600");
    let mut delegated = app.chat().await;
    delegated.say("Go").await;
    delegated.until("text_delta").await;

    let (mut own, mut holds) = (Vec::new(), Vec::new());
    for _ in 0..2 {
        let (reply, hold) = Reply::held();
        app.model.push(reply);
        let mut client = app.chat().await;
        app.patch(&client.session, json!({"agentId": "coding"})).await;
        client.say("Go").await;
        hold.text("From a model");
        client.until("text_delta").await;
        own.push(client);
        holds.push(hold);
    }
    let [mut with_queue, mut hasty] = <[Client; 2]>::try_from(own).ok().unwrap();
    with_queue.say("Queued").await;
    with_queue.until("user_message").await;

    let write_while_it_stops = async {
        while let Ok(frame) = hasty.try_next().await {
            if frame["type"] == "turn_settled" && frame["status"] == "interrupted" {
                let _ = hasty.try_send("text_input", json!({"text": "Too late"})).await;
            }
        }
    };
    let (status, ()) = tokio::join!(app.terminate(), write_while_it_stops);
    assert_eq!((status.code(), app.stderr().as_str()), (Some(0), ""));
    assert!(!app.path(&format!("{DATABASE}-wal")).exists(), "the database was not closed");
    assert_eq!(query(&app, "SELECT id FROM sessions WHERE checkpoint IS NOT NULL").await, [""; 0]);
    assert_database_is_sound(&app).await;

    app.start().await;
    for (client, text) in [(&delegated, "From a program"), (&with_queue, "From a model"), (&hasty, "From a model")] {
        let events = app.events(&client.session).await;
        let [.., done, settled] = &events[..] else { panic!("{events:?}") };
        assert_eq!((&done["text"], &settled["status"]), (&json!(text), &json!("interrupted")), "{:?}", types(&events));
    }
    assert_eq!(app.model.requests().len(), 2);
    let mut client = Client::join(&app, &with_queue.session, json!({})).await;
    client.until("turn_settled").await;
    client.send("control", json!({"action": "resume"})).await;
    assert_eq!(client.until("turn_settled").await["status"], "completed");
}
