//! Prompts that run on a schedule, each time in a new session.

mod actions;
mod plan;
mod run;
mod scheduler;
mod timetable;

use skilldock_protocol::{ApiError, ErrorCode};
use skilldock_store::StoreError;

pub use plan::{Plan, plan};
pub use scheduler::Jobs;
pub use timetable::{Timetable, preview};

type Result<T> = std::result::Result<T, ApiError>;

fn storage_error(error: StoreError) -> ApiError {
    ApiError::new(ErrorCode::Storage, format!("The database of jobs failed: {error}. Is its disk full?"))
}

fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
