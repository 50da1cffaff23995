//! One task a session: orders commands, stores events and broadcasts them.

mod applets;
mod attachments;
mod compare;
mod drift;
mod external;
mod feed;
mod folders;
mod grants;
mod handle;
mod intents;
mod libraries;
mod manager;
mod missing;
mod prepared;
mod presets;
mod projects;
mod records;
mod registry;
mod resources;
mod session;
mod trial;
mod undo;

use std::time::{SystemTime, UNIX_EPOCH};

use skilldock_base::blocking;
use skilldock_protocol::ApiError;

pub use drift::SkillDrift;
pub use feed::{Announcer, Feed, FeedEnd, Frame, frame};
pub use folders::copy_files;
pub use handle::{EventPage, SessionHandle};
pub use intents::IntentRequest;
pub use libraries::{Libraries, SharedLibrary};
pub use manager::Sessions;
pub use presets::require_skills;
pub use resources::Resources;
pub use session::{Accepted, Joined, Run, RunSpec, working_dir};
pub use trial::{Trial, TrialSkills, TrialSpec};

/// A value, or a refusal that a person can read.
pub type Result<T> = std::result::Result<T, ApiError>;

/// The time, in milliseconds since 1970.
pub fn now_ms() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}
