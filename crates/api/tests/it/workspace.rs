use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::App;

#[tokio::test]
async fn grants_and_changes_are_listed_and_taken_back_also_after_a_restart() {
    let mut app = App::new().await;
    app.write("work/kept.txt", "old\n");
    app.config["agents"][0]["workingDir"] = json!("work");
    app.start().await;
    let mut client = app.chat().await;
    let route = |rest: &str, session: &str| format!("/api/sessions/{session}/{rest}");
    let session = client.session.clone();
    app.model.push(Reply::tool_call("write", json!({"path": "docs/new.txt", "content": "new\n"})));
    app.model.push(Reply::tool_call("edit", json!({"path": "kept.txt", "oldText": "old", "newText": "new"})));
    client.send("text_input", json!({"text": "Go"})).await;
    let turn_seq = client.until("turn_started").await["seq"].take();
    let call_id = client.until("approval_request").await["callId"].take();
    app.ok("POST", &route("approvals", &session), json!({"callId": call_id, "decision": "session"})).await;
    client.until("turn_settled").await;
    app.stop().await;
    app.start().await;

    let grant = app.get(&route("grants", &session)).await["grants"][0].take();
    assert_eq!((&grant["covers"], &grant["lasting"]), (&json!("all file changes"), &json!(false)));
    let revoke = route(&format!("grants/{}", grant["grantId"].as_str().unwrap()), &session);
    assert_eq!(app.call("DELETE", &revoke, Value::Null).await.0, 204);
    assert_eq!(app.get(&route("grants", &session)).await, json!({"grants": []}));

    let files = json!([{"path": "docs/new.txt", "change": "added"}, {"path": "kept.txt", "change": "modified"}]);
    assert_eq!(app.get(&route(&format!("changes?turnSeq={turn_seq}"), &session)).await["files"], files);
    app.write("work/kept.txt", "mine\n");
    let undo = async |force: bool| {
        app.ok("POST", &route("undo", &session), json!({"turnSeq": turn_seq, "force": force})).await
    };
    assert_eq!(undo(false).await, json!({"restored": ["docs/new.txt"], "conflicts": ["kept.txt"]}));
    assert_eq!(undo(true).await, json!({"restored": ["kept.txt"], "conflicts": []}));
    assert!(!app.path("work/docs").exists());
    app.ok("POST", &route("redo", &session), json!({"turnSeq": turn_seq})).await;
    assert_eq!(std::fs::read_to_string(app.path("work/kept.txt")).unwrap(), "mine\n");
    assert!(app.path("work/docs/new.txt").exists());
}

#[tokio::test]
async fn the_model_learns_no_title_of_another_chat() {
    let app = App::started().await;
    app.patch(&app.new_session().await, json!({"title": "Salary talks"})).await;
    let mut client = app.chat().await;
    app.patch(&client.session, json!({"showPanelIds": ["recent"]})).await;
    for (panel, intent, params) in [
        ("core", "open_chat", json!({"name": "nothing like it"})),
        ("core", "open_chat", json!({"name": "sal"})),
        ("recent", "show_recents", json!({})),
        ("recent", "open_recent", json!({"name": "nothing like it"})),
    ] {
        app.model
            .push(Reply::tool_call("panel_intent", json!({"panelId": panel, "intentName": intent, "params": params})));
    }
    client.turn(json!({"text": "Look around"})).await;
    assert!(json!(app.events(&client.session).await).to_string().contains("Salary"));
    assert!(!app.model.requests().pop().unwrap().body.to_string().contains("Salary"));
}
