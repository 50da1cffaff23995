use serde_json::{Value, json};
use skilldock_test_support::Reply;

use super::{add_task, attributes, call, chat_with_board, follow, has, post, post_call};
use crate::support::{App, types};

#[tokio::test]
async fn an_example_runs_with_no_model_and_later_reaches_one_as_text() {
    let app = App::started().await;
    let mut client = chat_with_board(&app).await;
    let (_, result) = follow(&mut client, json!({"text": "Show my tasks!"}), "deny").await;
    assert_eq!(result["intent"]["viewPanelContent"]["type"], "board");
    let events = app.events(&client.session).await;
    assert_eq!(types(&events), ["user_message", "turn_started", "tool_call", "tool_result", "turn_settled"]);
    assert_eq!((&events[1]["model"], &events[4]["status"]), (&json!(""), &json!("completed")));
    assert_eq!(events[2]["arguments"], call("taskboard", "list_tasks", json!({})));
    assert_eq!(client.all("panel_shown", "panelId"), ["taskboard"]);
    assert_eq!(attributes(&app, &client.session).await["focusedPanelId"], "taskboard");
    assert!(app.model.requests().is_empty());

    client.turn(json!({"text": "show my tasks for Monday"})).await;
    let messages = app.model.requests()[0].body["messages"].clone();
    let roles: Vec<&Value> = messages.as_array().unwrap().iter().map(|message| &message["role"]).collect();
    assert_eq!(roles, ["system", "user", "assistant", "user"]);
    assert!(has(&messages[1], "0 tasks") && !has(&messages, "tool_calls"), "{messages}");
}

#[tokio::test]
async fn commands_need_no_agent() {
    for agents in [json!([]), json!([{"agentId": "bare"}]), json!([{"agentId": "far", "type": "external"}])] {
        let mut app = App::started().await;
        let session = app.new_session().await;
        app.stop().await;
        app.config["agents"] = agents.clone();
        app.start().await;
        if let Some(agent) = agents.get(0) {
            app.patch(&session, json!({"agentId": agent["agentId"]})).await;
        }
        let mut client = crate::support::Client::join(&app, &session, json!({})).await;
        let (_, result) = follow(&mut client, json!({"text": "Task Board: list tasks"}), "deny").await;
        assert_eq!(result["ok"], true, "{agents}: {result}");
    }
}

#[tokio::test]
async fn a_write_asks_and_can_be_stopped_retried_denied_and_granted() {
    let app = App::started().await;
    let mut client = chat_with_board(&app).await;
    client.send("text_input", json!({"text": "", "intent": add_task("Milk")})).await;
    let asked = client.until("approval_request").await;
    assert_eq!(client.all("user_message", "text"), ["Task Board: add task (Milk)"]);
    assert_eq!(
        (&asked["preview"]["type"], &asked["grant"]["covers"]),
        (&json!("intent"), &json!("changes to Task Board"))
    );
    client.send("control", json!({"action": "cancel"})).await;
    assert_eq!(client.until("turn_settled").await["status"], "interrupted");

    client.send("control", json!({"action": "retry"})).await;
    let again = client.until("approval_request").await;
    assert_ne!(again["callId"], asked["callId"]);
    client.send("approval_response", json!({"callId": again["callId"], "decision": "deny"})).await;
    assert_eq!(client.until("tool_result").await["intent"]["status"], "denied");
    client.until("turn_settled").await;

    follow(&mut client, json!({"text": "", "intent": add_task("Tea")}), "session").await;
    let (asked, result) = follow(&mut client, json!({"text": "", "intent": add_task("Jam")}), "deny").await;
    assert!(asked.is_null() && has(&result, "Tea") && has(&result, "Jam") && !has(&result, "Milk"), "{result}");
}

#[tokio::test]
async fn rest_stores_nothing_until_a_write_needs_approval() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let session = client.session.clone();
    let unknown = post(&app, &session, json!({"text": "show my tasks"})).await;
    assert!(unknown["status"] == "unsupported" && has(&unknown["supportedActions"], "new_chat"), "{unknown}");
    let invalid = post_call(&app, &session, call("taskboard", "add_task", json!({"title": 3}))).await;
    assert!(invalid["status"] == "invalid" && has(&invalid["message"], "title"), "{invalid}");
    assert_eq!(post(&app, &session, json!({"text": "Task Board: list tasks"})).await["status"], "done");
    assert_eq!(app.call("POST", &format!("/api/sessions/{session}/intents"), json!({})).await.0, 400);
    assert!(app.events(&session).await.is_empty());

    let waiting = post_call(&app, &session, add_task("Milk")).await;
    assert_eq!(waiting["status"], "needs_approval");
    assert_eq!(app.events(&session).await.pop().unwrap()["callId"], waiting["callId"]);
    client.send("approval_response", json!({"callId": waiting["callId"], "decision": "session"})).await;
    client.until("turn_settled").await;
    let stored = app.events(&session).await.len();
    let done = post_call(&app, &session, add_task("Tea")).await;
    assert!(done["status"] == "done" && has(&done, "Milk"), "{done}");
    assert_eq!(app.events(&session).await.len(), stored);
    let now = attributes(&app, &session).await;
    assert_eq!((&now["visiblePanelIds"], &now["focusedPanelId"]), (&json!(["taskboard"]), &Value::Null));
}

#[tokio::test]
async fn a_write_over_rest_queues_behind_a_running_turn() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let (reply, hold) = Reply::held();
    app.model.push(reply);
    client.say("think").await;
    app.model.wait_for_requests(1).await;
    let waiting = post_call(&app, &client.session, add_task("Milk")).await;
    assert_eq!((&waiting["status"], &waiting["callId"]), (&json!("needs_approval"), &Value::Null));
    hold.finish();
    assert_eq!(client.until("approval_request").await["arguments"], add_task("Milk"));
}

#[tokio::test]
async fn core_intents_act_on_the_chat_or_say_why_not() {
    let app = App::started().await;
    let (one, two) = (app.new_session().await, app.new_session().await);
    app.patch(&one, json!({"title": "Trip to Rome"})).await;
    app.patch(&two, json!({"title": "Trip to Oslo"})).await;
    let mut client = app.chat().await;
    let session = client.session.clone();
    let rename = call("core", "rename_chat", json!({"title": "Plans"}));
    follow(&mut client, json!({"text": "", "intent": rename}), "session").await;
    let core = async |name: &str, params: Value| post_call(&app, &session, call("core", name, params)).await;

    assert_eq!(core("open_chat", json!({"name": "OSLO"})).await["open"], format!("/chat/{two}"));
    assert!(has(&core("new_chat", json!({})).await["open"], "/chat/"));
    for (name, params, cause) in [
        ("open_chat", json!({"name": "trip"}), "Trip to Rome"),
        ("open_workspace", json!({"path": "nowhere"}), "no folder"),
        ("show_panel", json!({"panel": "core"}), "Task Board"),
        ("attach_skill", json!({"skill": "juggling"}), "juggling"),
        ("detach_skill", json!({"skill": "notes"}), "not selected"),
    ] {
        let refused = core(name, params).await;
        assert!(refused["status"] == "invalid" && has(&refused["message"], cause), "{refused}");
    }
    for (name, params) in [
        ("open_workspace", json!({"path": "skills"})),
        ("show_panel", json!({"panel": "task board"})),
        ("show_panel", json!({"panel": "recent"})),
        ("hide_panel", json!({"panel": "Recent"})),
        ("attach_skill", json!({"skill": "notes"})),
        ("attach_skill", json!({"skill": "lists"})),
        ("detach_skill", json!({"skill": "notes"})),
    ] {
        assert_eq!(core(name, params).await["status"], "done", "{name}");
    }
    let now = attributes(&app, &session).await;
    assert_eq!(
        json!([now["title"], now["workingDir"], now["visiblePanelIds"], now["selectedSkillIds"]]),
        json!(["Plans", app.path("skills"), ["taskboard"], ["lists"]])
    );
    for id in ["core", "nothing"] {
        let route = format!("/api/sessions/{session}/attributes");
        let (status, refusal) = app.call("PATCH", &route, json!({"focusedPanelId": id})).await;
        assert!(status == 400 && has(&refusal, id), "{refusal}");
    }
}

#[tokio::test]
async fn recent_follows_a_chat_through_its_first_message_a_rename_and_its_end() {
    let app = App::started().await;
    let (mut chat, mut watcher) = (app.chat().await, app.chat().await);
    watcher.send("watch", json!({})).await;
    watcher.send("ping", json!({})).await;
    watcher.until("pong").await;
    let mut after_change = async || {
        assert_eq!(watcher.until("panel_changed").await["panelId"], "recent");
        post(&app, &watcher.session, json!({"text": "Recent: show recents"})).await["viewPanelContent"].clone()
    };
    chat.turn(json!({"text": "Bake bread"})).await;
    assert!(has(&after_change().await, "Bake bread"));
    app.patch(&chat.session, json!({"title": "Sourdough"})).await;
    let renamed = after_change().await;
    assert!(has(&renamed, "Sourdough") && !has(&renamed, "Bake bread"), "{renamed}");
    app.ok("DELETE", &format!("/api/sessions/{}", chat.session), Value::Null).await;
    assert_eq!(after_change().await["items"], json!([]));
}
