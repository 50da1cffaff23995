//! The catalogue of applets, what the model is told of it, and what applets may reach.

use serde_json::{Value, json};
use skilldock_test_support::Reply;

use crate::support::{App, Client, TOKEN, system_prompt};

const BUILTIN: &str = "git-status, git-diff, file-browser, text-editor, image-viewer, file-preview, jobs";

fn add_applet(app: &App, slug: &str) {
    app.write(&format!("data/applets/{slug}/meta.json"), r#"{"params": {"day": {"description": "Which day"}}}"#);
    app.write(&format!("data/applets/{slug}/content.html"), "<p>Hello</p>");
}

async fn page_call(app: &App, name: &str, arguments: Value) -> (u16, Value) {
    app.call("POST", &format!("/api/fn/{name}"), arguments).await
}

async fn check(app: &App, session: &str, path: &str) -> Value {
    page_call(app, "check_path", json!({"session_id": session, "path": app.path(path)})).await.1
}

async fn allow(app: &App, session: &str, folder: &str) -> u16 {
    page_call(app, "allow_folder", json!({"session_id": session, "folder": app.path(folder)})).await.0
}

/// Runs a turn in which the model makes one call. Gives the prompt and the call's result.
async fn use_tool(app: &App, session: &str, name: &str, arguments: Value) -> (String, String) {
    app.model.push(Reply::tool_call(name, arguments));
    Client::join(app, session, json!({})).await.turn(json!({"text": "Go"})).await;
    let request = app.model.requests().pop().unwrap();
    let result = request.body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap().to_owned();
    (system_prompt(&request), result)
}

#[tokio::test]
async fn a_sessions_list_is_fixed_by_its_first_message() {
    let mut app = App::started().await;
    let session = app.new_session().await;
    add_applet(&app, "early");
    app.write("data/applets/broken/meta.json", "{");
    let (prompt, details) = use_tool(&app, &session, "list_applets", json!({})).await;
    let section = format!(
        "## Applets\nAvailable applets: {BUILTIN}, early. Use list_applets tool for URL params and details.\n\
         Provide clickable markdown links: [View status](/?applet=git-status&path=/repo)"
    );
    assert!(prompt.split("\n\n").any(|part| part == section) && !prompt.contains("Which day"), "{prompt}");
    let scratch = format!("data/scratch/{session}");
    for part in ["/?applet=git-diff&path=<path>&file=<file>&staged=<staged>", "- day (optional): Which day", &scratch] {
        assert!(details.contains(part), "{details}");
    }

    add_applet(&app, "late");
    app.stop().await;
    app.start().await;
    let fork = app.ok("POST", &format!("/api/sessions/{session}/fork"), json!({})).await;
    for session in [&session, fork["sessionId"].as_str().unwrap()] {
        let (prompt, details) = use_tool(&app, session, "list_applets", json!({})).await;
        assert!(prompt.contains(&section) && !details.contains("### late"), "{prompt}{details}");
        let (_, list) = page_call(&app, "applets", json!({"session_id": session})).await;
        assert_eq!(list["applets"].as_array().unwrap().len(), 8);
    }
    let today = app.get("/api/applets").await;
    assert_eq!(
        (&today["applets"][8]["slug"], &today["applets"][0]["params"]["path"]["required"]),
        (&json!("late"), &json!(true))
    );
    assert!(today["ignored"][0]["reason"].as_str().unwrap().contains("not valid JSON"), "{today}");
    assert!(use_tool(&app, &app.new_session().await, "list_applets", json!({})).await.0.contains("early, late."));
}

#[tokio::test]
async fn an_agent_may_be_kept_from_applets() {
    let mut app = App::new().await;
    app.config["agents"][0]["toolDenylist"] = json!(["list_applets"]);
    app.start().await;
    app.chat().await.turn(json!({"text": "hi"})).await;
    assert!(!app.model.requests()[0].body.to_string().contains("applet"));
}

#[tokio::test]
async fn an_allowed_folder_opens_to_one_sessions_applets_alone() {
    let app = App::started().await;
    app.write("project/a.txt", "");
    app.write("other/b.txt", "not for the model");
    let session = app.new_session().await;
    app.patch(&session, json!({"workingDir": app.path("project")})).await;
    let ask = json!({"ask": {"folder": app.path("other")}});
    assert_eq!(check(&app, &session, "project/a.txt").await, "allowed");
    for path in ["other", "other/b.txt", "other/new/c.txt", "project/../other/b.txt"] {
        assert_eq!(check(&app, &session, path).await, ask, "{path}");
    }
    assert_eq!(check(&app, &session, &format!("data/scratch/{session}/out.txt")).await, "allowed");
    assert!(!app.path("data/scratch").exists());

    assert_ne!(allow(&app, &session, "other/b.txt").await, 200);
    assert_eq!(allow(&app, &session, "data").await, 403);
    assert_eq!(allow(&app, &session, "").await, 200);
    assert_eq!(check(&app, &session, "other/b.txt").await, "allowed");
    for private in ["config.json", "data/token", "data/scratch/another/out.txt"] {
        assert!(check(&app, &session, private).await["refused"].is_object(), "{private}");
    }
    let (_, result) = use_tool(&app, &session, "read", json!({"path": app.path("other/b.txt")})).await;
    assert!(result.contains("outside the project folder"), "{result}");
    let fork = app.ok("POST", &format!("/api/sessions/{session}/fork"), json!({})).await;
    assert_eq!(check(&app, fork["sessionId"].as_str().unwrap(), "other/b.txt").await, ask);
}

#[tokio::test]
async fn a_document_has_its_own_policy_and_recent_takes_only_applet_links() {
    let app = App::started().await;
    add_applet(&app, "mine");
    let get = |slug: &str| app.bare("GET", &format!("/api/applets/{slug}/document"));
    assert_eq!(get("mine").send().await.unwrap().status(), 401);
    assert_eq!(get("..%2Fapplets%2Fmine").bearer_auth(TOKEN).send().await.unwrap().status(), 404);
    let response = get("mine").bearer_auth(TOKEN).send().await.unwrap();
    let policy = response.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("sandbox allow-scripts; default-src 'none';"), "{policy}");

    for (href, is_taken) in [("/?applet=mine", true), ("/settings", false)] {
        let arguments = json!({"label": href, "href": href, "is_file": false});
        assert_eq!(page_call(&app, "note_applet_opened", arguments).await.0 == 200, is_taken);
        let intents = format!("/api/sessions/{}/intents", app.new_session().await);
        let call = json!({"intent": "panel_intent", "args": {"panelId": "recent", "intentName": "show_recents", "params": {}}});
        assert_eq!(app.ok("POST", &intents, call).await.to_string().contains(href), is_taken);
    }
}
