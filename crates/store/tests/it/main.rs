use skilldock_protocol::{Attributes, Event, StoredEvent, Unfinished};
use skilldock_store::{Change, Checkpoint, CheckpointChange, SessionRecord, Store, StoreError};

async fn store_with_session(folder: &tempfile::TempDir) -> Store {
    let store = Store::open(&folder.path().join("test.db")).await.unwrap();
    let session = SessionRecord {
        id: "s".into(),
        attributes: Attributes::default(),
        revision: 0,
        last_seq: 0,
        blank: true,
        created_at: 1,
        updated_at: 1,
    };
    store.create_session(&session).await.unwrap();
    store
}

async fn append(store: &Store, expected_seq: u64, text: &str) -> Result<(), StoreError> {
    let event = Event::TextDone { text: text.into() };
    let events = [StoredEvent { session_id: "s".into(), seq: expected_seq + 1, at: 2, event }];
    let checkpoint = CheckpointChange::Clear;
    store
        .commit(Change { session_id: "s", expected_seq, events: &events, attributes: None, checkpoint, updated_at: 2 })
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
        [&Event::TextDone { text: "first".into() }]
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
async fn a_blank_session_joins_the_list_when_used_and_deleting_takes_its_events() {
    let folder = tempfile::tempdir().unwrap();
    let store = store_with_session(&folder).await;
    assert!(store.list_sessions().await.unwrap().is_empty());
    append(&store, 0, "first").await.unwrap();
    assert_eq!(store.list_sessions().await.unwrap().len(), 1);
    assert_eq!(store.blank_session().await.unwrap(), None);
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
