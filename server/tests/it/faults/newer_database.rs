use serde_json::json;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use super::DATABASE;
use crate::support::App;

const LATER_MIGRATION: &str = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
    VALUES (9999, 'later', 1, x'00', 0)";

/// The database and its log. An empty log is the same as none.
fn files(app: &App) -> [Vec<u8>; 2] {
    ["", "-wal"].map(|ending| std::fs::read(app.path(&format!("{DATABASE}{ending}"))).unwrap_or_default())
}

#[tokio::test]
async fn a_newer_database_is_refused_with_its_bytes_untouched() {
    for left_by in ["a clean stop", "a crash", "a copy with no log"] {
        let mut app = App::started().await;
        app.chat().await.turn(json!({"text": "Keep me"})).await;
        let mut newer = SqliteConnectOptions::new().filename(app.path(DATABASE)).connect().await.unwrap();
        sqlx::query(LATER_MIGRATION).execute(&mut newer).await.unwrap();
        // While the server has the database open, closing this connection leaves the log as it is.
        if left_by == "a crash" {
            newer.close().await.unwrap();
            app.kill().await;
        } else {
            app.kill().await;
            if left_by == "a copy with no log" {
                sqlx::query("PRAGMA journal_mode = DELETE").execute(&mut newer).await.unwrap();
            }
            newer.close().await.unwrap();
        }
        let before = files(&app);
        assert_eq!(before[1].is_empty(), left_by != "a crash");

        let output = app.run(&["--config", "config.json", "--data-dir", "data", "--port", "0", "--no-open"]).await;
        let said = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), said.lines().count()), (Some(1), 1), "{said}");
        assert!(said.contains("newer version of Skilldock") && said.contains("skilldock.db"), "{said}");
        assert!(files(&app) == before, "the database left by {left_by} was changed");
    }
}
