//! Tool calls in an answer, and the approvals that they wait for.

mod approval;
mod diff;
mod intent;
mod row;
mod visible;

pub use diff::DiffView;
pub use row::ToolRow;
