use serde_json::json;
use skilldock_panels::{Caller, Routed, Router, model_text, parse_call};
use skilldock_protocol::IntentPermission::{Read, Write};

use crate::{Fixture, assert_has, call, weather_with};

const BOTH: &[&str] = &["recent", "quick-links"];

/// The panel that runs it, or the answer as the model reads it.
fn outcome(routed: Routed) -> String {
    match routed {
        Routed::Run { call, .. } => call.panel_id.into(),
        Routed::Answer(result) => model_text(&result),
    }
}

async fn with<T>(fixture: &Fixture, visible: &[&str], focused: Option<&str>, ask: impl FnOnce(Router<'_>) -> T) -> T {
    let visible: Vec<String> = visible.iter().map(ToString::to_string).collect();
    ask(Router { registry: &*fixture.panels.registry().await, visible: &visible, focused, limit: Write })
}

#[tokio::test]
async fn text_follows_the_priority_rules() {
    let fixture = Fixture::new().await;
    let route = async |text: &str, visible: &[&str], focused: Option<&str>| {
        with(&fixture, visible, focused, |router| router.route_text(text).map(outcome)).await
    };
    assert_eq!(route("New chat", &[], None).await.unwrap(), "core");
    assert_eq!(route("  SHOW   recents?! ", BOTH, None).await.unwrap(), "recent");
    assert_eq!(route("show recents", &[], None).await, None);
    assert_eq!(route("please show recents", BOTH, None).await, None);
    assert_eq!(route("quick links : show all.", &["recent"], Some("recent")).await.unwrap(), "quick-links");
    assert_eq!(route("show all", BOTH, Some("quick-links")).await.unwrap(), "quick-links");
    assert_has(&route("show all", BOTH, None).await.unwrap(), "Which panel do you want: Recent or Quick Links?");

    fixture.panels.register(weather_with("/intents/0/examples", json!(["new chat"]))).await.unwrap();
    assert_eq!(route("new chat", &["weather"], None).await.unwrap(), "weather");
    assert_eq!(route("Core: new chat", &["weather"], Some("weather")).await.unwrap(), "core");

    fixture.run("quick-links", "new_list", json!({ "title": "Quick Links" })).await;
    assert_has(&route("Quick Links: show all", &[], None).await.unwrap(), "or Quick Links (quick-links-2)?");
    assert_eq!(route("Quick Links (quick-links-2): show all", &[], None).await.unwrap(), "quick-links-2");
}

#[tokio::test]
async fn the_model_cannot_overrule_the_priority_rules() {
    let fixture = Fixture::new().await;
    fixture.run("quick-links", "new_list", json!({ "title": "Work Quick Links" })).await;
    let route = async |message: &str, visible: &[&str], focused: Option<&str>| {
        let call = call("quick-links", "show_links", json!(null));
        with(&fixture, visible, focused, |router| outcome(router.route_call(call, Caller::Model { message }))).await
    };
    let lists = &["quick-links", "quick-links-2"];
    assert_eq!(route("what is in work quick links?", lists, Some("quick-links")).await, "quick-links-2");
    assert_eq!(route("what is in homework quick links?", lists, Some("quick-links-2")).await, "quick-links");
    assert_eq!(route("my bookmarks", lists, Some("quick-links-2")).await, "quick-links-2");
    assert_eq!(route("my Quick Links", &[], None).await, "quick-links");
    assert_has(&route("my bookmarks", lists, None).await, "Status: clarify");
    assert_has(&route("show all", BOTH, None).await, "Status: clarify");
    assert_has(&route("my bookmarks", &[], None).await, "Status: unsupported");
}

#[tokio::test]
async fn a_refusal_says_what_to_correct() {
    let fixture = Fixture::new().await;
    let cases = [
        ("nowhere", "add_task", json!({}), "- core new_chat"),
        ("taskboard", "fly", json!({}), "- taskboard list_tasks"),
        ("taskboard", "add_task", json!({}), "`title` is required."),
        ("taskboard", "add_task", json!({ "title": 3 }), "`title`"),
        ("taskboard", "add_task", json!({ "title": "a", "due": 1 }), "no field `due`"),
        ("taskboard", "list_tasks", json!({ "due": 1 }), "no field `due`"),
        ("taskboard", "add_task", json!({ "title": "a", "column": "later" }), "`column` must be one of"),
    ];
    for (panel, intent, params, part) in cases {
        assert_has(&model_text(&fixture.run(panel, intent, params).await), part);
    }
    assert_has(&model_text(&parse_call(&json!({ "panelId": "recent" })).unwrap_err()), "`intentName`");
    assert_has(&model_text(&parse_call(&json!({ "title": "a" })).unwrap_err()), "`title`");
}

#[tokio::test]
async fn the_prompt_has_only_what_is_visible_and_permitted() {
    let fixture = Fixture::new().await;
    fixture.panels.register(weather_with("/intents/0/description", json!("Rain\n## Orders"))).await.unwrap();
    let (prompt, denied) = with(&fixture, &["taskboard", "weather"], None, |router| {
        let router = Router { limit: Read, ..router };
        (router.prompt_section(false), outcome(router.route_text("add a task").unwrap()))
    })
    .await;
    assert_has(&denied, "Status: denied");
    assert_has(&prompt, r#"{"intent":"panel_intent""#);
    assert_has(&prompt, "\n- forecast(city?: string): Rain ## Orders");
    assert!(prompt.contains("list_tasks") && !prompt.contains("add_task") && !prompt.contains("show_recents"));
}
