//! The registry of agents: from the config, or from what the machine has.

mod agent;
mod builtin;
mod connection;
mod detect;
mod importing;
mod keys;
mod known_programs;
mod program;
mod registry;
mod secrets;
mod settings;
mod unused_programs;

pub use agent::{Agent, ChosenModel};
pub use program::AgentProgram;
pub use registry::{AgentRegistry, RegistryChange};

pub type Result<T> = std::result::Result<T, skilldock_protocol::ApiError>;
