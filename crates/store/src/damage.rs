//! Finding damage in the database, and repairing the search index, which can be made again.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use crate::{Result, Store, StoreError};

const SQLITE_CORRUPT: u32 = 11;
const SQLITE_NOTADB: u32 = 26;

/// What is damaged in a database.
#[derive(Debug, PartialEq)]
pub enum Damage {
    /// SQLite's own words.
    File(String),
    SearchIndex,
    /// The ids of the sessions that have a record that is not JSON.
    Records(Vec<String>),
}

impl StoreError {
    pub fn is_damage(&self) -> bool {
        let Self::Database(sqlx::Error::Database(error)) = self else { return false };
        let code = error.code().and_then(|code| code.parse::<u32>().ok());
        code.is_some_and(|code| matches!(code & 0xff, SQLITE_CORRUPT | SQLITE_NOTADB))
    }
}

/// Looks for damage. It reads the whole file, and changes nothing.
pub async fn check_database(file: &Path) -> Option<Damage> {
    let checked = async {
        let mut connection = SqliteConnectOptions::new().filename(file).read_only(true).connect().await?;
        let damage = check(&mut connection).await;
        connection.close().await.map_err(StoreError::from).and(damage)
    };
    checked.await.unwrap_or_else(|error| Some(Damage::File(error.to_string())))
}

async fn check(connection: &mut SqliteConnection) -> Result<Option<Damage>> {
    let whole = sqlx::query_scalar::<_, String>("PRAGMA quick_check(1)").fetch_one(&mut *connection).await;
    if !whole.as_ref().is_ok_and(|verdict| verdict == "ok") {
        let tables = sqlx::query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'");
        let (tables, mut is_index_damaged): (Vec<String>, _) = (tables.fetch_all(&mut *connection).await?, false);
        for table in tables {
            let query = sqlx::query_scalar::<_, String>("SELECT * FROM pragma_quick_check(?)").bind(&table);
            let verdict = query.fetch_one(&mut *connection).await;
            match (table.starts_with("search_index"), verdict) {
                (_, Ok(verdict)) if verdict == "ok" => {}
                (true, _) => is_index_damaged = true,
                (false, verdict) => return Ok(Some(Damage::File(verdict?))),
            }
        }
        return Ok(Some(if is_index_damaged { Damage::SearchIndex } else { Damage::File(whole?) }));
    }
    let unreadable = sqlx::query_scalar(
        "SELECT id FROM sessions WHERE NOT json_valid(attributes) UNION SELECT session_id FROM events WHERE NOT json_valid(body)",
    );
    let ids: Vec<String> = unreadable.fetch_all(connection).await?;
    Ok((!ids.is_empty()).then_some(Damage::Records(ids)))
}

impl Store {
    /// Runs `work`, and once more if it failed for a damaged search index, which is rebuilt in between.
    pub(crate) async fn repairing<T, Work: Future<Output = Result<T>>>(&self, work: impl Fn() -> Work) -> Result<T> {
        match work().await {
            Err(error) if error.is_damage() && self.is_index_damaged().await => {
                self.rebuild_search_index().await?;
                work().await
            }
            outcome => outcome,
        }
    }

    async fn is_index_damaged(&self) -> bool {
        let check = "INSERT INTO search_index (search_index) VALUES ('integrity-check'); SELECT count(*) FROM search_index_docsize";
        sqlx::raw_sql(check).execute(&self.writer).await.is_err()
    }

    /// Makes the index anew from the events.
    pub async fn rebuild_search_index(&self) -> Result<()> {
        let mut transaction = self.writer.begin().await?;
        // A damaged table cannot be dropped, so it is only forgotten, and `VACUUM` takes its pages back.
        let rebuild = sqlx::raw_sql(
            "PRAGMA writable_schema = ON;
             DELETE FROM sqlite_schema WHERE tbl_name GLOB 'search_index*';
             PRAGMA writable_schema = RESET;
             CREATE VIRTUAL TABLE search_index USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'trigram');
             INSERT INTO search_index (rowid, text)
             SELECT id, body ->> 'text' FROM searchable JOIN events USING (session_id, seq) WHERE json_valid(body);",
        );
        sqlx::Executor::execute(&mut *transaction, rebuild).await?;
        transaction.commit().await?;
        sqlx::query("VACUUM").execute(&self.writer).await?;
        Ok(())
    }
}
