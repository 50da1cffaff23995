//! What each turn used and cost, kept apart from the chats so that deleting one changes no total.

mod record;
mod report;

pub(crate) use record::{record_running_turn, record_stored_turns, record_turn};
pub use report::{UsagePeriod, find_time_zone};
