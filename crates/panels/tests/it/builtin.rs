use serde_json::json;
use skilldock_panels::{PanelChange, RecentKind, limits, model_text};
use skilldock_protocol::{Attributes, IntentStatus, PanelBody};
use skilldock_store::SessionRecord;

use crate::{Fixture, assert_has};

#[tokio::test]
async fn tasks_are_found_by_number_or_title_and_outlive_a_restart() {
    let fixture = Fixture::new().await;
    let mut changes = fixture.panels.changes();
    for title in ["Buy milk", "Buy bread", "Call Ann"] {
        fixture.run("taskboard", "add_task", json!({ "title": title })).await;
    }
    assert_eq!(changes.try_recv().unwrap(), PanelChange::Content("taskboard".into()));
    assert_has(
        &fixture.say("taskboard", "complete_task", json!({ "task": "buy" })).await,
        "#1 Buy milk, #2 Buy bread.",
    );
    assert_has(&fixture.say("taskboard", "delete_task", json!({ "task": "milk" })).await, "No task fits “milk”.");
    fixture.run("taskboard", "complete_task", json!({ "task": "BUY MILK" })).await;
    fixture.run("taskboard", "move_task", json!({ "task": "#2", "column": "doing" })).await;
    fixture.run("taskboard", "delete_task", json!({ "task": 3 })).await;
    let board = model_text(&fixture.restart().await.run("taskboard", "list_tasks", json!({})).await);
    assert_has(&board, "To do:\nDoing:\n- Buy bread (#2)\nDone:\n- Buy milk (#1, done)");
}

#[tokio::test]
async fn links_are_web_addresses_or_paths_of_the_page() {
    let fixture = Fixture::new().await;
    let accepted = [
        ("example.com", "https://example.com/"),
        ("example.com:8080/a", "https://example.com:8080/a"),
        ("/settings", "/settings"),
    ];
    for (position, (typed, stored)) in (1..).zip(accepted) {
        fixture.run("quick-links", "add_link", json!({ "url": typed })).await;
        assert_eq!(
            fixture.run("quick-links", "open_link", json!({ "position": position })).await.open.unwrap(),
            stored
        );
    }
    for typed in
        ["javascript:alert(1)", "file:///a", "//example.com", "/\\example.com", "mailto:a@example.com", "two words"]
    {
        assert_eq!(
            fixture.run("quick-links", "add_link", json!({ "url": typed })).await.status,
            IntentStatus::Invalid,
            "{typed}"
        );
    }
    assert_has(&fixture.say("quick-links", "open_link", json!({ "position": 9 })).await, "#3 /settings");

    let content = fixture.run("quick-links", "show_links", json!({})).await.view_panel_content.unwrap();
    let PanelBody::List { items } = content.body else { panic!("not a list") };
    let remove = items[0].actions[0].clone();
    assert_eq!(fixture.say("quick-links", &remove.intent_name, remove.params).await, "Removed “example.com”.");
}

#[tokio::test]
async fn a_further_list_is_a_panel_of_its_own() {
    let fixture = Fixture::new().await;
    let id = fixture.run("quick-links", "new_list", json!({ "title": "Work" })).await.call.unwrap().panel_id;
    fixture.run(&id, "add_link", json!({ "url": "example.com" })).await;
    assert_eq!(fixture.say("quick-links", "show_links", json!({})).await, "0 links.");
    fixture.run(&id, "rename_list", json!({ "title": "Office" })).await;
    assert_eq!(fixture.panels.registry().await.panel(&id).unwrap().title, "Office");
    assert_eq!(fixture.say(&id, "delete_list", json!({})).await, "Deleted the list and its 1 link.");
    assert!(fixture.panels.registry().await.panel(&id).is_none());
    assert_eq!(fixture.run("quick-links", "delete_list", json!({})).await.status, IntentStatus::Unsupported);
}

#[tokio::test]
async fn recent_follows_its_chats_and_stays_bounded() {
    let fixture = Fixture::new().await;
    let attributes = Attributes { title: "Present title".into(), ..Attributes::default() };
    let chat = SessionRecord {
        id: "a".into(),
        attributes,
        revision: 0,
        last_seq: 0,
        kind: skilldock_store::SessionKind::Chat,
        unread: false,
        created_at: 0,
        updated_at: 0,
    };
    fixture.store.create_session(&chat).await.unwrap();
    let mut changes = fixture.panels.changes();
    for _ in 0..2 {
        fixture.panels.note_opened(RecentKind::Chat, "Old title".into(), "/chat/a".into()).await;
    }
    assert!(changes.try_recv().is_ok() && changes.try_recv().is_err());
    assert_eq!(fixture.run("recent", "open_recent", json!({ "name": "present" })).await.open.unwrap(), "/chat/a");
    fixture.store.delete_session("a").await.unwrap();
    assert_eq!(fixture.say("recent", "show_recents", json!({})).await, "0 recent items.");

    for number in (0..=limits::RECENT_ITEMS).chain([7]) {
        fixture.panels.note_opened(RecentKind::File, format!("{number}.txt"), format!("/file/{number}")).await;
    }
    assert_eq!(fixture.say("recent", "show_recents", json!({})).await, "50 recent items.");
    assert_eq!(fixture.say("recent", "open_recent", json!({ "position": 1 })).await, "Opening “7.txt”.");
    fixture.run("recent", "clear_recents", json!({})).await;
    assert_eq!(fixture.say("recent", "show_recents", json!({})).await, "0 recent items.");
}

#[tokio::test]
async fn a_failure_of_the_database_comes_with_advice() {
    let fixture = Fixture::new().await;
    fixture.store.close().await;
    let error = fixture.panels.register(crate::weather()).await.unwrap_err();
    crate::assert_has(&error.message, "free some space");
}
