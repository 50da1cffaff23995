//! The chat's project folder: choosing and trusting it, what may run there unasked, and undoing a turn.

mod advice;
mod approvals;
mod changes;
mod folder;
mod picker;
mod results;
mod review;

pub use advice::FolderBanner;
pub use approvals::{ApprovalsMenu, MODES};
pub use changes::{RetryDialog, TurnChanges, standing_changes, undo_then};
pub use folder::ProjectControls;
