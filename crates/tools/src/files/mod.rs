//! The tools that read and change files.

mod change;
pub(crate) mod edit;
mod lines;
pub(crate) mod list;
pub(crate) mod read;
pub(crate) mod search;
mod walk;
pub(crate) mod write;

pub(crate) use change::Change;

/// What one call may put before the model.
const MAX_RESULT_BYTES: usize = 50 * 1024;
