//! Sessions and their events in SQLite.

mod backup;
mod contents;
mod damage;
mod database;
mod evals;
mod events;
mod grants;
mod index;
mod jobs;
mod kind;
mod listing;
mod panels;
mod replays;
mod request_images;
mod requests;
mod search;
mod sessions;
mod skill_uses;
mod snapshots;
mod threads;
mod upgrade_copy;
mod usage;
mod versions;

use skilldock_protocol::{ApiError, ErrorCode};

pub use backup::copy_database;
pub use damage::{Damage, check_database};
pub use database::Store;
pub use evals::EvalRecord;
pub use events::{Change, Checkpoint, CheckpointChange};
pub use jobs::JobRecord;
pub use kind::{SessionKind, SessionPolicy};
pub use panels::{Link, LinkList, RecentItem, Task};
pub use sessions::SessionRecord;
pub use threads::ThreadRecord;
pub use upgrade_copy::UPGRADE_COPY_ENDING;
pub use usage::{UsagePeriod, find_time_zone};

/// Why the database failed or was refused.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("it was written by a newer version of Skilldock and is left untouched; upgrade to open it")]
    NewerVersion,
    #[error("the session was changed by another writer")]
    Conflict,
    #[error("{}", .0.as_database_error().map_or_else(|| .0.to_string(), |error| error.message().to_owned()))]
    Database(#[from] sqlx::Error),
    #[error("{0}")]
    Migration(#[from] sqlx::migrate::MigrateError),
    #[error("it needs an upgrade, but no copy could be made first: {0}")]
    NoUpgradeCopy(std::io::Error),
    #[error("a stored record cannot be read: {0}")]
    Record(#[from] serde_json::Error),
}

/// A value, or a failure of the database.
pub type Result<T> = std::result::Result<T, StoreError>;

/// Logs a failure of the database, and puts it in words for a person.
impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        tracing::error!("the database failed: {error}");
        let advice = match error {
            _ if error.is_damage() => " It is damaged. Run skilldock doctor, which names the next step.",
            StoreError::Database(_) => " If its disk is full, free some space and try again.",
            _ => "",
        };
        Self::new(ErrorCode::Storage, format!("The chat database failed: {error}.{advice}"))
    }
}
