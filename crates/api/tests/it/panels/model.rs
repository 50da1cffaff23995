use serde_json::{Value, json};
use skilldock_test_support::Reply;

use super::{add_task, attributes, call, chat_with_board, follow, has, post_call};
use crate::support::{App, system_prompt};

#[tokio::test]
async fn the_prompt_lists_visible_panels_before_the_skills_and_the_tool_runs_them() {
    let app = App::started().await;
    let mut client = chat_with_board(&app).await;
    app.model.push(Reply::tool_call("panel_intent", add_task("Milk")));
    let (asked, result) = follow(&mut client, json!({"text": "We need milk", "skillIds": ["notes"]}), "once").await;
    assert_eq!((&asked["preview"]["panel"], &result["intent"]["status"]), (&json!("Task Board"), &json!("done")));
    let requests = app.model.requests();
    let prompt = system_prompt(&requests[0]);
    let places = ["new_chat", "list_tasks", "Available skills"].map(|text| prompt.find(text).unwrap());
    assert!(places.is_sorted() && !prompt.contains("quick-links"), "{prompt}");
    assert_eq!(requests[1].body["messages"][3]["content"], result["result"]);
}

#[tokio::test]
async fn an_agent_may_be_kept_from_the_tool() {
    for (key, value) in [("toolExposure", json!("skills")), ("toolDenylist", json!(["panel_*"]))] {
        let mut app = App::new().await;
        app.config["agents"][0][key] = value;
        app.start().await;
        chat_with_board(&app).await.turn(json!({"text": "hi"})).await;
        assert!(!has(&app.model.requests()[0].body, "panel_intent"), "{key}");
    }
}

#[tokio::test]
async fn an_agent_limited_to_read_cannot_write_by_any_path() {
    let mut app = App::new().await;
    app.config["agents"][0]["panelPermission"] = json!("Read");
    app.start().await;
    let mut client = chat_with_board(&app).await;
    app.model.push(Reply::tool_call("panel_intent", add_task("Milk")));
    for input in [json!({"text": "We need milk"}), json!({"text": "", "intent": add_task("Milk")})] {
        let (asked, result) = follow(&mut client, input, "once").await;
        assert_eq!((asked, &result["intent"]["status"]), (Value::Null, &json!("denied")));
    }
    assert_eq!(post_call(&app, &client.session, add_task("Milk")).await["status"], "denied");
    let (_, listed) = follow(&mut client, json!({"text": "list tasks"}), "once").await;
    assert!(listed["ok"] == true && !has(&listed, "Milk"), "{listed}");
}

#[tokio::test]
async fn the_model_always_asks_before_it_moves_the_workspace() {
    let app = App::started().await;
    let mut client = app.chat().await;
    let open = |folder: &str| call("core", "open_workspace", json!({"path": app.path(folder)}));
    follow(&mut client, json!({"text": "", "intent": open("skills")}), "session").await;
    for (folder, decision, after) in
        [("skills/notes", "session", "skills/notes"), ("skills/personal", "deny", "skills/notes")]
    {
        app.model.push(Reply::tool_call("panel_intent", open(folder)));
        let (asked, _) = follow(&mut client, json!({"text": "Work elsewhere"}), decision).await;
        assert!(asked["grant"].is_null() && has(&asked["caution"], folder), "{asked}");
        assert_eq!(attributes(&app, &client.session).await["workingDir"], json!(app.path(after)));
    }
}

#[tokio::test]
async fn a_model_without_tool_calls_writes_json_and_can_correct_itself() {
    for configured in [true, false] {
        let mut app = App::new().await;
        if configured {
            app.config["agents"][0]["chat"]["supportsTools"] = json!(false);
        } else {
            app.model.push(Reply::status(400, json!({"error": {"message": "smol does not support tools"}})));
        }
        app.start().await;
        let mut client = chat_with_board(&app).await;
        let written = |args: Value| json!({"intent": "panel_intent", "args": args});
        app.model.push(Reply::text(&written(call("taskboard", "add_task", json!({}))).to_string()));
        app.model.push(Reply::text(&format!("```json\n{:#}\n```", written(add_task("Milk")))));
        app.model.push(Reply::text(r#"{"intent": "none"}"#));
        let (_, result) = follow(&mut client, json!({"text": "We need milk"}), "once").await;
        assert!(result["ok"] == true && has(&result, "Milk"), "{result}");
        assert_eq!(client.all("text_done", "text"), [r#"{"intent": "none"}"#]);
        assert_eq!(client.streamed_text(), r#"{"intent": "none"}"#);

        let last = app.model.requests().pop().unwrap();
        assert!(last.body.get("tools").is_none() && system_prompt(&last).contains(r#""intent""#));
        let messages = &last.body["messages"];
        assert!(messages[2]["content"].as_str().unwrap().starts_with(r#"{"intent":"panel_intent""#), "{messages}");
        assert!(messages[3]["role"] == "user" && has(&messages[3], "title"), "{messages}");
    }
}

#[tokio::test]
async fn the_intents_of_a_panel_that_the_model_shows_come_in_the_result_and_not_in_the_prompt() {
    let app = App::started().await;
    let mut client = app.chat().await;
    app.model.push(Reply::tool_call("panel_intent", call("core", "show_panel", json!({"panel": "taskboard"}))));
    let (_, result) = follow(&mut client, json!({"text": "We need a board"}), "once").await;
    assert!(has(&result["result"], "add_task("), "{result}");
    let prompts: Vec<_> = app.model.requests().iter().map(system_prompt).collect();
    assert!(prompts[0] == prompts[1] && !prompts[0].contains("add_task("), "{prompts:?}");
}
