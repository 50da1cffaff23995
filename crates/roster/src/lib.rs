//! The agents on offer: from the config, or from what the machine has.

mod agent;
mod builtin;
mod connection;
mod detect;
mod keys;
mod offers;
mod program;
mod roster;
mod secrets;
mod settings;

pub use agent::{Agent, ChosenModel};
pub use program::AgentProgram;
pub use roster::{Roster, RosterChange};

pub type Result<T> = std::result::Result<T, skilldock_protocol::ApiError>;
