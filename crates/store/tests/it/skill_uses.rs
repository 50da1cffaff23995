use serde_json::{Value, json};
use skilldock_protocol::{RecordedUse, SkillRecord};
use skilldock_store::{SessionKind, SessionRecord, Store};
use sqlx::SqlitePool;
use sqlx::migrate::{Migration, MigrationType, Migrator};

use crate::usage::append;

const FILE: &str = "/skills/lists/SKILL.md";
const EARLIER: [&str; 6] = [
    include_str!("../../migrations/0001_sessions.sql"),
    include_str!("../../migrations/0002_content_grants_and_search.sql"),
    include_str!("../../migrations/0003_panels.sql"),
    include_str!("../../migrations/0004_jobs.sql"),
    include_str!("../../migrations/0005_applets.sql"),
    include_str!("../../migrations/0006_threads.sql"),
];

/// The four events of the turn with this number, from 0.
fn turn(number: i64, used: &str, digest: &str, delegated: bool) -> [Value; 4] {
    let skill = |path| json!({"id": "lists", "use": used, "tokens": 1, "digest": digest, "path": path});
    let receipt = json!({"skills": [skill(FILE), skill("/elsewhere/lists/SKILL.md")], "delegated": delegated});
    [
        json!({"type": "user_message", "text": format!("message {number}")}),
        json!({"type": "turn_started", "messageSeq": number * 4 + 1, "agentId": "a", "model": "m"}),
        json!({"type": "text_done", "text": "answer"}),
        json!({"type": "turn_settled", "status": "completed", "receipt": receipt}),
    ]
}

async fn record(store: &Store, page: u32) -> SkillRecord {
    store.skill_record(&[FILE.to_owned()], "new", page).await.unwrap()
}

#[tokio::test]
async fn a_record_has_old_and_new_turns_once_each_for_as_long_as_their_chats_exist() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("test.db");
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(&file).create_if_missing(true);
    let pool = SqlitePool::connect_with(options).await.unwrap();
    let earlier = (1..).zip(EARLIER).map(|(version, sql)| {
        Migration::new(version, "earlier".into(), MigrationType::Simple, sqlx::SqlStr::from_static(sql), false)
    });
    Migrator::with_migrations(earlier.collect()).run(&pool).await.unwrap();
    let session = r#"INSERT INTO sessions (id, attributes, revision, last_seq, blank, created_at, updated_at)
                     VALUES ('s', '{"title": "Old", "agentId": "a"}', 0, 8, 0, 1, 1)"#;
    sqlx::query(session).execute(&pool).await.unwrap();
    for (seq, event) in (1_i64..).zip([turn(0, "read", "old", false), turn(1, "unread", "new", true)].concat()) {
        let insert = sqlx::query("INSERT INTO events VALUES ('s', ?, ?, 1, ?)");
        insert.bind(seq).bind(seq).bind(event.to_string()).execute(&pool).await.unwrap();
    }

    let store = Store::open(&file).await.unwrap();
    let at = "2026-03-09T12:00:00Z";
    append(&store, "s", at, &turn(2, "unread", "new", false)).await;
    for number in 3..12 {
        append(&store, "s", at, &turn(number, "inlined", "new", false)).await;
    }
    let (source, _) = store.session("s").await.unwrap().unwrap();
    store.fork_session("s", &SessionRecord { id: "fork".into(), last_seq: 8, ..source.clone() }).await.unwrap();
    let kind = SessionKind::Replay { source_id: "fork".into() };
    let replay = SessionRecord { id: "replay".into(), last_seq: 48, kind, ..source };
    store.fork_session("s", &replay).await.unwrap();

    let newest = record(&store, 0).await;
    assert_eq!((newest.offered, newest.read, newest.inlined, newest.unseen), (12, 1, 9, 1));
    assert_eq!((newest.turns.len(), newest.turns[0].message.as_str()), (10, "message 11"));
    assert_eq!(newest.turns[9].used, RecordedUse::Unread);
    let oldest = record(&store, 1).await.turns;
    let oldest: Vec<_> =
        oldest.iter().map(|turn| (&*turn.session_id, turn.seq, turn.used, turn.is_older_version)).collect();
    assert_eq!(oldest, [("s", 7, RecordedUse::Unseen, false), ("s", 3, RecordedUse::Read, true)]);

    store.delete_session("s").await.unwrap();
    let left = record(&store, 0).await;
    assert_eq!((left.offered, left.turns[0].session_id.as_str()), (2, "fork"));
    store.delete_session("fork").await.unwrap();
    assert_eq!(record(&store, 0).await, SkillRecord::default());
}
