//! The tools that a model may call, and both sides of MCP.

mod files;
mod instructions;
mod list_files;
mod mcp;
pub mod mcp_host;
mod mention;
mod policy;
mod question;
mod read_skill;
#[cfg(unix)]
mod shell;
mod toolbox;

pub use instructions::{Instructions, project_instructions};
pub use list_files::list_files;
pub use mcp::{McpServers, McpTools};
pub use mention::read_mentioned_file;
pub use policy::ToolPolicy;
pub use question::Question;
pub use skilldock_base::permissions::{Access, CheckedPath, Permissions, Workspace};
pub use toolbox::SessionTools;
