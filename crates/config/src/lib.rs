//! Reads and checks config.json.

mod check;
mod document;
mod load;
mod paths;
mod schema;

pub use load::{ConfigProblem, LoadedConfig, MAX_CONFIG_BYTES, load, parse};
pub use paths::{Paths, resolve_path};
pub use schema::{AgentConfig, AgentKind, ChatConfig, Config, ToolExposure};
