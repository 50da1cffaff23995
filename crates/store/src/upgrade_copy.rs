//! The copy of the database that is made before a migration, as a way back.

use std::path::{Path, PathBuf};

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::{Result, Store, StoreError};

/// After the database's name: its copy from before the last migration.
pub const UPGRADE_COPY_ENDING: &str = ".before-upgrade";

fn path_of(database: &Path) -> PathBuf {
    let mut copy = database.as_os_str().to_owned();
    copy.push(UPGRADE_COPY_ENDING);
    copy.into()
}

/// Copies the file itself, which works even if a part of it is damaged. No connection may be open meanwhile.
pub(crate) async fn keep(database: &Path) -> Result<()> {
    let mut connection = SqliteConnectOptions::new().filename(database).connect().await?;
    sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").execute(&mut connection).await?;
    connection.close().await?;
    let copy = path_of(database);
    // Under another name until it is whole, so that half a copy never stands for a way back.
    let unfinished = copy.with_extension("unfinished-copy");
    let copied = std::fs::copy(database, &unfinished)
        .and_then(|_| std::fs::File::open(&unfinished)?.sync_all())
        .and_then(|()| std::fs::rename(&unfinished, &copy));
    copied.inspect_err(|_| _ = std::fs::remove_file(&unfinished)).map_err(StoreError::NoUpgradeCopy)
}

impl Store {
    /// Removes the copy if it holds this session. Its schema is an older one, so it is not edited.
    pub async fn drop_upgrade_copy_with(&self, session_id: &str) -> sqlx::Result<()> {
        let copy = path_of(self.writer.connect_options().get_filename());
        if !copy.exists() {
            return Ok(());
        }
        let mut connection =
            SqliteConnectOptions::new().filename(&copy).immutable(true).read_only(true).connect().await?;
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM sessions WHERE id = ?)");
        let holds_it: bool = query.bind(session_id).fetch_one(&mut connection).await?;
        connection.close().await?;
        if holds_it {
            std::fs::remove_file(copy)?;
        }
        Ok(())
    }
}
