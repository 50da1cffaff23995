//! Reads, checks and edits config.json.

mod check;
mod command;
mod document;
mod edit;
mod external;
mod load;
mod mcp_server;
mod paths;
mod presets;
mod private_file;
mod schema;
mod trust;
mod variables;

pub use edit::input as json_input;
pub use edit::{EditError, edit_agents};
pub use external::ExternalConfig;
pub use load::{ConfigProblem, LoadedConfig, MAX_CONFIG_BYTES, load, parse};
pub use mcp_server::{McpServerConfig, McpTransport};
pub use paths::{LOCK_FILE, Paths, resolve_path};
pub use presets::{PresetFile, PresetFinder, find_preset};
pub use schema::{AgentConfig, AgentKind, ChatConfig, Config, ToolExposure};
pub use trust::{Trust, TrustFile};
pub use variables::{UnsetVariable, expand_environment, expand_variables};
