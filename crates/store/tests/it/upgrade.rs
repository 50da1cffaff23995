//! What version 0.1.0 left to be inferred is written out when its database is opened.

use std::path::Path;

use serde_json::{Value, json};
use skilldock_protocol::{Event, ToolStatus, TurnKind};
use skilldock_store::{SessionKind, Store, StoreError};
use sqlx::SqlitePool;
use sqlx::sqlite::SqliteConnectOptions;

/// A copy of the released database, not yet upgraded.
async fn released(file: &Path) -> SqlitePool {
    let fixture = "../../server/tests/fixtures/0.1.0/home/data/skilldock.db";
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join(fixture), file).unwrap();
    SqlitePool::connect_with(SqliteConnectOptions::new().filename(file)).await.unwrap()
}

/// Adds a session to the released database, and gives its events as they are after the upgrade.
async fn upgraded(events: &[Value], checkpoint: Option<Value>) -> Vec<Event> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.db");
    let pool = released(&file).await;
    let session = sqlx::query(
        "INSERT INTO sessions (id, attributes, revision, last_seq, blank, checkpoint, created_at, updated_at)
         VALUES ('old', '{}', 0, ?, 0, ?, 1, 1)",
    );
    session.bind(events.len() as i64).bind(checkpoint.map(|it| it.to_string())).execute(&pool).await.unwrap();
    for (seq, event) in (1_i64..).zip(events) {
        let insert = sqlx::query("INSERT INTO events VALUES ('old', ?, 1, 1, ?)");
        insert.bind(seq).bind(event.to_string()).execute(&pool).await.unwrap();
    }
    pool.close().await;
    let stored = Store::open(&file).await.unwrap().events("old", 0, u64::MAX).await.unwrap();
    assert_eq!(stored.len(), events.len());
    stored.into_iter().map(|stored| stored.event).collect()
}

#[tokio::test]
async fn each_turn_gets_its_kind() {
    let started = |model| json!({"type": "turn_started", "messageSeq": 1, "agentId": "a", "model": model});
    let receipt = |delegated| json!({"skills": [], "delegated": delegated});
    let settled = |delegated| json!({"type": "turn_settled", "status": "completed", "receipt": receipt(delegated)});
    let call = json!({"type": "tool_call", "callId": "c", "name": "panel_intent", "arguments": {}});
    let error = json!({"type": "error", "code": "unknown_model", "message": "No model."});
    let turns = [
        (vec![started("m"), call.clone(), settled(false)], TurnKind::Model),
        (vec![started("Codex"), settled(true)], TurnKind::Program),
        (vec![started(""), call.clone(), settled(false)], TurnKind::Command),
        (vec![started(""), error, settled(false)], TurnKind::Model),
        (vec![started(""), call, settled(true)], TurnKind::Program),
        (vec![started("external"), settled(false)], TurnKind::External),
        // A crash cut this one off.
        (vec![started("Codex")], TurnKind::Program),
    ];
    let (events, expected): (Vec<_>, Vec<_>) = turns.into_iter().unzip();
    let checkpoint = json!({"unfinished": {"thinking": "", "text": ""}, "receipt": receipt(true)});
    let kinds = upgraded(&events.concat(), Some(checkpoint)).await.into_iter().filter_map(|event| match event {
        Event::TurnStarted { kind, .. } => Some(kind),
        _ => None,
    });
    assert_eq!(kinds.collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn each_result_gets_its_status_and_keeps_its_text() {
    let cases = [
        (true, "\"Caf\u{e9}\"\n\0\\u0041 \u{1f600}", ToolStatus::Completed),
        (true, "The turn was stopped before this call finished.", ToolStatus::Completed),
        (false, "There is no such file.", ToolStatus::Failed),
        (false, "The turn was stopped before this call finished.", ToolStatus::Interrupted),
        (false, "The call was interrupted, and was not run again.", ToolStatus::Interrupted),
        (false, "The turn ended before this call had a result.", ToolStatus::Interrupted),
    ];
    let events = cases.map(|(ok, text, _)| json!({"type": "tool_result", "callId": "c", "ok": ok, "result": text}));
    for (event, expected) in upgraded(&events, None).await.into_iter().zip(cases) {
        let Event::ToolResult(result) = event else { panic!("{event:?}") };
        assert_eq!((result.ok, result.result.as_str(), result.status), expected);
    }
}

#[tokio::test]
async fn each_session_gets_its_kind_and_one_trigger_is_left() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.db");
    let pool = released(&file).await;
    let sessions = sqlx::query(
        "INSERT INTO sessions (id, attributes, revision, last_seq, blank, replay_of, created_at, updated_at)
         VALUES ('a', '{}', 0, 0, 1, NULL, 1, 1), ('b', '{}', 0, 0, 0, NULL, 1, 1), ('c', '{}', 0, 0, 0, 'b', 1, 1)",
    );
    sessions.execute(&pool).await.unwrap();

    let store = Store::open(&file).await.unwrap();
    let replay = SessionKind::Replay { source_id: "b".into() };
    for (id, kind) in [("a", SessionKind::Blank), ("b", SessionKind::Chat), ("c", replay)] {
        assert_eq!(store.session(id).await.unwrap().unwrap().0.kind, kind);
    }
    let triggers = sqlx::query_scalar::<_, String>("SELECT name FROM sqlite_schema WHERE type IN ('trigger', 'view')");
    assert_eq!(triggers.fetch_all(&pool).await.unwrap(), ["unindex_event"]);
}

#[tokio::test]
async fn a_copy_that_fails_leaves_no_part_of_itself_and_spares_the_last_one() {
    let folder = tempfile::tempdir().unwrap();
    let [file, copy, unfinished] =
        ["test.db", "test.db.before-upgrade", "test.db.unfinished-copy"].map(|name| folder.path().join(name));
    released(&file).await.close().await;
    std::fs::create_dir(&copy).unwrap();
    assert!(matches!(Store::open(&file).await, Err(StoreError::NoUpgradeCopy(_))));
    assert!(!unfinished.exists());

    std::fs::rename(&copy, &unfinished).unwrap();
    std::fs::write(&copy, "the last copy").unwrap();
    assert!(matches!(Store::open(&file).await, Err(StoreError::NoUpgradeCopy(_))));
    assert_eq!(std::fs::read(&copy).unwrap(), b"the last copy");
}

#[tokio::test]
async fn the_copy_goes_with_a_session_that_has_a_title_and_no_events() {
    let folder = tempfile::tempdir().unwrap();
    let (file, copy) = (folder.path().join("test.db"), folder.path().join("test.db.before-upgrade"));
    let pool = released(&file).await;
    let session = sqlx::query(
        r#"INSERT INTO sessions (id, attributes, revision, last_seq, blank, created_at, updated_at)
           VALUES ('named', '{"title": "Private"}', 0, 0, 0, 1, 1)"#,
    );
    session.execute(&pool).await.unwrap();
    pool.close().await;
    let store = Store::open(&file).await.unwrap();
    store.drop_upgrade_copy_with("newer").await.unwrap();
    assert!(copy.exists());
    store.drop_upgrade_copy_with("named").await.unwrap();
    assert!(!copy.exists());
}
