//! Hands a turn to another agent's program: Codex, or one that speaks ACP. It knows no storage.

mod acp;
mod codex;
mod driver;
mod peer;
mod pool;
mod report;
mod turn;
mod words;

pub(crate) use driver::Driver;
pub use driver::check;
pub use pool::Delegates;
pub use report::as_observed;
pub use turn::{DelegatedTurn, Launch, Thread, ThreadKeeper};

pub type Result<T> = std::result::Result<T, skilldock_protocol::ApiError>;
