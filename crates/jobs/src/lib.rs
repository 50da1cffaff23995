//! Prompts that run on a schedule, each time in a new session.

mod actions;
mod plan;
mod run;
mod scheduler;
mod timetable;

use skilldock_protocol::ApiError;
use skilldock_sessions::now_ms;

pub use plan::{Plan, plan};
pub use scheduler::Jobs;
pub use timetable::{Timetable, preview};

type Result<T> = std::result::Result<T, ApiError>;
