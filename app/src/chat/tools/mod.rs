//! Tool calls in an answer, and the approvals that they wait for.

mod approval;
mod intent;
mod question;
mod row;
mod subagent;
mod todo;

pub use row::ToolRow;
pub use subagent::hidden_transcript;
