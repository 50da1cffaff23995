use std::cmp::Ordering;
use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, SqlStr, SqlitePool};

use crate::usage::record_stored_turns;
use crate::{Result, StoreError, upgrade_copy};

/// In order. A released one is never edited, since its checksum is stored.
const MIGRATIONS: &[(&str, &str)] = &[
    ("sessions", include_str!("../migrations/0001_sessions.sql")),
    ("content, grants and search", include_str!("../migrations/0002_content_grants_and_search.sql")),
    ("panels", include_str!("../migrations/0003_panels.sql")),
    ("jobs", include_str!("../migrations/0004_jobs.sql")),
    ("applets", include_str!("../migrations/0005_applets.sql")),
    ("threads", include_str!("../migrations/0006_threads.sql")),
    ("skill uses", include_str!("../migrations/0007_skill_uses.sql")),
    ("replays", include_str!("../migrations/0008_replays.sql")),
    ("skill snapshots", include_str!("../migrations/0009_skill_snapshots.sql")),
    ("turn usage", include_str!("../migrations/0010_turn_usage.sql")),
    ("kinds", include_str!("../migrations/0011_kinds.sql")),
    ("rules", include_str!("../migrations/0012_rules.sql")),
    ("evals", include_str!("../migrations/0013_evals.sql")),
    ("job chats", include_str!("../migrations/0014_job_chats.sql")),
    ("pins", include_str!("../migrations/0015_pins.sql")),
];
const READERS: u32 = 2;

/// The database: one connection that writes, and a few that read.
#[derive(Clone)]
pub struct Store {
    pub(crate) writer: SqlitePool,
    pub(crate) readers: SqlitePool,
    /// A search may read everything, so it has a connection that no turn waits for.
    pub(crate) searcher: SqlitePool,
    /// By session: the `seq` that each belongs to, and its JSON.
    pub(crate) waiting_checkpoints: Arc<Mutex<HashMap<String, (u64, String)>>>,
}

impl Store {
    /// Opens the database, making it or bringing it up to date as needed.
    pub async fn open(file: &Path) -> Result<Self> {
        match schema_version(file).await.map(|version| version.cmp(&(MIGRATIONS.len() as i64))) {
            Ok(Ordering::Greater) => return Err(StoreError::NewerVersion),
            Ok(Ordering::Less) => upgrade_copy::keep(file).await?,
            // Any other fault shows below.
            _ => {}
        }
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            // An acknowledged message outlives a power cut too.
            .synchronous(SqliteSynchronous::Full)
            .pragma("fullfsync", "ON")
            .pragma("secure_delete", "ON");
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
        // Never closed for being idle: opening it anew takes disk space, without which nothing could even be read.
        let writer = pool(1).idle_timeout(None).max_lifetime(None).connect_with(options.clone()).await?;
        if let Err(error) = migrate(&writer).await {
            writer.close().await;
            return Err(match error {
                StoreError::Migration(MigrateError::VersionMissing(_)) => StoreError::NewerVersion,
                other => other,
            });
        }
        let reading = |size| pool(size).connect_lazy_with(options.clone().create_if_missing(false).read_only(true));
        Ok(Self { writer, readers: reading(READERS), searcher: reading(1), waiting_checkpoints: Arc::default() })
    }

    /// Takes what was deleted out of the search index and the write-ahead log, which would both keep it for a while.
    pub async fn erase_deleted(&self) -> Result<()> {
        sqlx::query("INSERT INTO search_index (search_index) VALUES ('optimize')").execute(&self.writer).await?;
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&self.writer).await?;
        Ok(())
    }

    /// Folds the write-ahead log into the database file.
    pub async fn close(&self) {
        self.searcher.close().await;
        self.readers.close().await;
        self.writer.close().await;
    }
}

/// Only reads, since a connection that may write sets the journal mode and folds the log into the file.
async fn schema_version(file: &Path) -> sqlx::Result<i64> {
    let mut connection = SqliteConnectOptions::new().filename(file).read_only(true).connect().await?;
    let version = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations").fetch_one(&mut connection).await;
    connection.close().await?;
    version
}

/// In one transaction, so that a first start flushes the disk once and not twice for each migration.
async fn migrate(writer: &SqlitePool) -> Result<()> {
    let mut transaction = writer.begin().await?;
    let has_usage = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'turn_usage')");
    let had_usage: bool = has_usage.fetch_one(&mut *transaction).await?;
    migrator().run_direct(None, &mut *transaction, false).await?;
    if !had_usage {
        record_stored_turns(&mut transaction).await?;
    }
    Ok(transaction.commit().await?)
}

fn migrator() -> Migrator {
    let migrations = (1..).zip(MIGRATIONS).map(|(version, (name, sql))| {
        Migration::new(version, (*name).into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    });
    Migrator::with_migrations(migrations.collect())
}
