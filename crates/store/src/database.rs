use std::path::Path;

use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{SqlStr, SqlitePool};

use crate::{Result, StoreError};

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
];
const READERS: u32 = 2;

#[derive(Clone)]
pub struct Store {
    pub(crate) writer: SqlitePool,
    pub(crate) readers: SqlitePool,
}

impl Store {
    /// Opens the database, making it or bringing it up to date as needed.
    pub async fn open(file: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            // An acknowledged message outlives a power cut too.
            .synchronous(SqliteSynchronous::Full);
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
        let writer = pool(1).connect_with(options.clone()).await?;
        if let Err(error) = migrator().run(&writer).await {
            writer.close().await;
            return Err(match error {
                MigrateError::VersionMissing(_) => StoreError::NewerVersion,
                other => other.into(),
            });
        }
        let readers = pool(READERS).connect_lazy_with(options.create_if_missing(false).read_only(true));
        Ok(Self { writer, readers })
    }

    /// Folds the write-ahead log into the database file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

fn migrator() -> Migrator {
    let migrations = (1..).zip(MIGRATIONS).map(|(version, (name, sql))| {
        Migration::new(version, (*name).into(), MigrationType::Simple, SqlStr::from_static(sql), false)
    });
    Migrator::with_migrations(migrations.collect())
}
