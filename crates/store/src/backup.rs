use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::Result;

/// Writes the database as it stood at one moment into `copy`, an empty file.
///
/// It only reads, so it neither migrates the database nor holds up a server that is writing to it.
pub async fn copy_database(file: &Path, copy: &str) -> Result<()> {
    let mut connection = SqliteConnectOptions::new().filename(file).read_only(true).connect().await?;
    let copied = sqlx::query("VACUUM INTO ?").bind(copy).execute(&mut connection).await;
    connection.close().await?;
    copied?;
    Ok(())
}
