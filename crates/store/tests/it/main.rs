mod age_and_damage;
mod skill_uses;
mod upgrade;
mod usage;

use serde_json::json;
use skilldock_protocol::{Attributes, Event, StoredEvent, Unfinished};
use skilldock_store::{Change, Checkpoint, CheckpointChange, SessionKind, SessionRecord, Store, StoreError};

async fn store_with_session(folder: &tempfile::TempDir) -> Store {
    let store = Store::open(&folder.path().join("test.db")).await.unwrap();
    let session = SessionRecord {
        id: "s".into(),
        attributes: Attributes::default(),
        revision: 0,
        last_seq: 0,
        kind: SessionKind::Blank,
        unread: false,
        created_at: 1,
        updated_at: 1,
    };
    store.create_session(&session).await.unwrap();
    store
}

async fn append(store: &Store, expected_seq: u64, text: &str) -> Result<(), StoreError> {
    let event = Event::TextDone { text: text.into(), replay: None };
    let events = [StoredEvent { session_id: "s".into(), seq: expected_seq + 1, at: 2, event }];
    let checkpoint = CheckpointChange::Clear;
    store
        .commit(Change {
            session_id: "s",
            expected_seq,
            events: &events,
            attributes: None,
            checkpoint,
            updated_at: 2,
            waiting: false,
            unread: false,
        })
        .await
}

#[tokio::test]
async fn an_append_that_expects_the_wrong_seq_stores_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    append(&store, 0, "first").await.unwrap();
    assert!(matches!(append(&store, 0, "again").await, Err(StoreError::Conflict)));
    assert!(matches!(append(&store, 5, "gap").await, Err(StoreError::Conflict)));
    let events = store.events("s", 0, u64::MAX).await.unwrap();
    assert_eq!(
        events.iter().map(|stored| &stored.event).collect::<Vec<_>>(),
        [&Event::TextDone { text: "first".into(), replay: None }]
    );
}

#[tokio::test]
async fn a_late_checkpoint_does_not_bring_a_finished_turn_back() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    let checkpoint =
        Checkpoint { unfinished: Unfinished { text: "so far".into(), ..Default::default() }, ..Default::default() };
    store.save_checkpoint("s", 0, &checkpoint).await.unwrap();
    assert_eq!(store.sessions_in_mid_turn().await.unwrap(), ["s"]);
    append(&store, 0, "done").await.unwrap();
    store.save_checkpoint("s", 0, &checkpoint).await.unwrap();
    assert_eq!(store.session("s").await.unwrap().unwrap().1, None);
}

#[tokio::test]
async fn checkpoints_saved_at_once_each_reach_their_own_session() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    let (record, _) = store.session("s").await.unwrap().unwrap();
    let checkpoint_of = |id: &str| Checkpoint {
        unfinished: Unfinished { text: format!("\"{id}\"\n\0é"), ..Default::default() },
        ..Default::default()
    };
    let ids: Vec<String> = (0..20).map(|number| number.to_string()).collect();
    for id in &ids {
        store.create_session(&SessionRecord { id: id.clone().into(), ..record.clone() }).await.unwrap();
    }
    let mut saves = tokio::task::JoinSet::new();
    for id in ids.clone() {
        let (store, checkpoint) = (store.clone(), checkpoint_of(&id));
        saves.spawn(async move { store.save_checkpoint(&id, 0, &checkpoint).await.unwrap() });
    }
    saves.join_all().await;
    for id in &ids {
        assert_eq!(store.session(id).await.unwrap().unwrap().1, Some(checkpoint_of(id)));
    }
    assert_eq!(store.session("s").await.unwrap().unwrap().1, None);
}

#[tokio::test]
async fn a_blank_session_joins_the_list_when_used_and_deleting_takes_its_events() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    assert!(store.list_sessions().await.unwrap().is_empty());
    append(&store, 0, "first").await.unwrap();
    assert_eq!(store.list_sessions().await.unwrap().len(), 1);
    assert_eq!(store.blank_sessions(i64::MAX).await.unwrap(), [""; 0]);
    assert_eq!(store.delete_blank_sessions(&["s".into()]).await.unwrap(), [""; 0]);
    store.delete_session("s").await.unwrap();
    assert!(store.events("s", 0, u64::MAX).await.unwrap().is_empty());
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    store_with_session(&folder).await.close().await;
    let file = folder.path().join("test.db");
    let later =
        sqlx::SqlitePool::connect_with(sqlx::sqlite::SqliteConnectOptions::new().filename(&file)).await.unwrap();
    sqlx::query(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
         VALUES (9999, 'later', 1, x'00', 0)",
    )
    .execute(&later)
    .await
    .unwrap();
    later.close().await;
    let before = std::fs::read(&file).unwrap();
    assert!(matches!(Store::open(&file).await, Err(StoreError::NewerVersion)));
    assert_eq!(std::fs::read(&file).unwrap(), before);
}

#[tokio::test]
async fn requests_come_back_exactly_and_cost_what_they_add() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.db");
    store_with_session(&folder).await.close().await;
    let mut messages = vec![json!(null)];
    let mut sizes = vec![file.metadata().unwrap().len()];
    for _ in 0..2 {
        let store = Store::open(&file).await.unwrap();
        for _ in 0..100 {
            messages[0] = json!({"role": "system", "content": format!("changes each time: {}", messages.len())});
            messages.push(json!({"role": "user", "content": format!("{} {}", messages.len(), "word ".repeat(100))}));
            let body = json!({"model": "m", "messages": messages, "tools": []});
            let digest = store.save_request("s", body.as_object().unwrap()).await.unwrap();
            if messages.len() % 50 == 0 {
                assert_eq!(store.request("s", &digest).await.unwrap(), Some(body));
                assert_eq!(store.request("another", &digest).await.unwrap(), None);
            }
        }
        store.close().await;
        sizes.push(file.metadata().unwrap().len());
    }
    // Growth with the square would make the second hundred cost three times the first.
    assert!((sizes[2] - sizes[1]) * 2 < (sizes[1] - sizes[0]) * 3, "{sizes:?}");
}

#[tokio::test]
async fn search_takes_any_text_as_text() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    for (seq, text) in (0..).zip(["The École of retry\nlogic", "say \"NOT\" a* (b) in Go", "如何冲泡绿茶"]) {
        append(&store, seq, text).await.unwrap();
    }
    for (query, expected) in [
        ("LOGIC école", vec![(1, "École")]),
        ("\"not\" a* (b)", vec![(2, "\"NOT\"")]),
        ("go", vec![(2, "Go")]),
        ("绿茶", vec![(3, "绿茶")]),
        ("retry OR tea", vec![]),
        (" \0", vec![]),
    ] {
        let hits = store.search(query).await.unwrap();
        assert_eq!(hits.iter().map(|hit| (hit.seq, hit.matched.as_str())).collect::<Vec<_>>(), expected, "{query}");
    }
    store.delete_session("s").await.unwrap();
    assert!(store.search("retry").await.unwrap().is_empty());
}

#[tokio::test]
async fn a_database_of_the_first_schema_opens_whole_and_becomes_searchable() {
    use sqlx::migrate::{Migration, MigrationType, Migrator};
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.db");
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(&file).create_if_missing(true);
    let old = sqlx::SqlitePool::connect_with(options).await.unwrap();
    let schema = sqlx::SqlStr::from_static(include_str!("../../migrations/0001_sessions.sql"));
    let first = Migration::new(1, "sessions".into(), MigrationType::Simple, schema, false);
    Migrator::with_migrations(vec![first]).run(&old).await.unwrap();
    sqlx::raw_sql(
        r#"INSERT INTO sessions VALUES ('s', '{"title": "Old", "agentId": "a"}', 0, 1, 0, NULL, 1, 1);
           INSERT INTO events VALUES ('s', 1, 1, 1, '{"type": "user_message", "text": "written long ago"}');"#,
    )
    .execute(&old)
    .await
    .unwrap();
    old.close().await;

    let store = Store::open(&file).await.unwrap();
    assert_eq!(store.events("s", 0, 1).await.unwrap().len(), 1);
    assert_eq!(store.search("long ago").await.unwrap()[0].title, "Old");
}

#[tokio::test]
async fn a_fork_is_searchable_at_once_and_a_replay_once_it_is_promoted() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    append(&store, 0, "Lisbon is hilly").await.unwrap();
    append(&store, 1, "So is Porto").await.unwrap();
    let (source, _) = store.session("s").await.unwrap().unwrap();
    for (id, kind) in [("fork", SessionKind::Chat), ("replay", SessionKind::Replay { source_id: "s".into() })] {
        store.fork_session("s", &SessionRecord { id: id.into(), kind, ..source.clone() }).await.unwrap();
    }
    let found = async || store.search("hilly").await.unwrap().into_iter().map(|hit| hit.session_id).collect::<Vec<_>>();
    assert_eq!(found().await, ["fork", "s"]);
    for _ in 0..2 {
        store.promote_replay("replay", 3).await.unwrap();
        assert_eq!(found().await, ["replay", "fork", "s"]);
    }
}

#[tokio::test]
async fn content_goes_with_the_last_session_that_refers_to_it() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    store.save_contents("s", &[("shared", b"1")]).await.unwrap();
    let (source, _) = store.session("s").await.unwrap().unwrap();
    for (id, kind) in [("fork", SessionKind::Chat), ("replay", SessionKind::Replay { source_id: "s".into() })] {
        store.fork_session("s", &SessionRecord { id: id.into(), kind, ..source.clone() }).await.unwrap();
    }
    for id in ["s", "replay"] {
        store.save_contents(id, &[(id, b"2")]).await.unwrap();
    }
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(folder.path().join("test.db"));
    let pool = sqlx::SqlitePool::connect_with(options).await.unwrap();
    for (deleted, left) in [("s", vec!["shared"]), ("fork", vec![])] {
        store.delete_session(deleted).await.unwrap();
        let digests = sqlx::query_scalar::<_, String>("SELECT digest FROM contents");
        assert_eq!(digests.fetch_all(&pool).await.unwrap(), left);
    }
}
