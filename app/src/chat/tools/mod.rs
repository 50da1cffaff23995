//! Tool calls in an answer, and the approvals that they wait for.

mod approval;
mod intent;
mod row;

pub use row::ToolRow;
