//! The tools that read and change files.

mod change;
pub(crate) mod edit;
mod ignore_rules;
mod lines;
pub(crate) mod list;
mod near_matches;
pub(crate) mod read;
pub(crate) mod search;
mod seen;
mod walk;
pub(crate) mod write;

pub(crate) use change::Change;
pub(crate) use ignore_rules::IgnoreRules;
pub use seen::SeenFiles;

/// What one call may put before the model.
const MAX_RESULT_BYTES: usize = 50 * 1024;
