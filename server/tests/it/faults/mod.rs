//! Kills, broken links, bad streams and a full disk. Random choices come from `SEED`; the timing is the machine's.
#![cfg(unix)]

mod convergence;
mod crash;
mod damage;
#[cfg(target_os = "linux")]
mod full_disk;
mod kills;
mod long_work;
mod newer_database;
mod stopping;
mod streams;
#[cfg(target_os = "linux")]
mod stuck_client;
mod tab;

use serde_json::Value;
use skilldock_protocol::StoredEvent;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::support::App;

const SEED: u64 = 0x5EED;
const DATABASE: &str = "data/skilldock.db";

/// Every event of a session, checked to be gapless.
async fn stored_events(app: &App, session: &str) -> Vec<StoredEvent> {
    let mut events: Vec<StoredEvent> = Vec::new();
    loop {
        let mut page = app.get(&format!("/api/sessions/{session}/events?afterSeq={}", events.len())).await;
        events.extend(serde_json::from_value::<Vec<StoredEvent>>(page["events"].take()).unwrap());
        assert!(events.iter().map(|stored| stored.seq).eq(1..=events.len() as u64), "{events:#?}");
        if page["hasMore"] == false {
            return events;
        }
    }
}

/// The first column of each row. It only reads, so the server finds the files as they were left.
async fn query(app: &App, sql: &'static str) -> Vec<String> {
    let options = SqliteConnectOptions::new().filename(app.path(DATABASE)).read_only(true);
    let mut database = options.connect().await.unwrap();
    let rows = sqlx::query_scalar(sql).fetch_all(&mut database).await.unwrap();
    database.close().await.unwrap();
    rows
}

async fn assert_database_is_sound(app: &App) {
    assert_eq!(query(app, "PRAGMA integrity_check").await, ["ok"]);
    assert_eq!(query(app, "PRAGMA foreign_key_check").await, [""; 0]);
    let miscounted = "SELECT id FROM sessions WHERE last_seq != (SELECT count(*) FROM events WHERE session_id = id)";
    assert_eq!(query(app, miscounted).await, [""; 0]);
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap()
}
