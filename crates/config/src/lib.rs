//! Reads, checks and edits config.json.

mod check;
mod command;
mod document;
mod edit;
mod external;
mod import;
mod load;
mod mcp;
mod paths;
mod presets;
mod private_file;
mod rules;
mod schema;
mod trust;
mod variables;

pub use edit::input as json_input;
pub use edit::{EditError, edit_agents};
pub use external::ExternalConfig;
pub use import::Import;
pub use load::{ConfigProblem, LoadedConfig, MAX_CONFIG_BYTES, load, parse};
pub use mcp::{McpServerConfig, McpTransport, add_mcp_servers, read_snippet, remove_mcp_server, switch_mcp_server};
pub use paths::{LOCK_FILE, Paths, resolve_path};
pub use presets::{PresetFile, PresetFinder, SharedPreset, find_preset};
pub use private_file::replace_private_file;
pub use rules::{Rule, Rules, edit_rules};
pub use schema::{AgentConfig, AgentKind, ChatConfig, Config, ToolExposure};
pub use trust::{Trust, TrustFile};
pub use variables::{UnsetVariable, expand_environment, expand_variables};
