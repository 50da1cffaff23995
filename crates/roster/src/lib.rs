//! The agents on offer: from the config, or from what the machine has.

mod agent;
mod builtin;
mod detect;
mod keys;
mod offers;
mod program;
mod roster;
mod secrets;
mod settings;

pub use agent::Agent;
pub use program::AgentProgram;
pub use roster::{Roster, RosterChange};

pub type Result<T> = std::result::Result<T, skilldock_protocol::ApiError>;

/// A panic elsewhere leaves these values whole, so a poisoned lock is still good.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
