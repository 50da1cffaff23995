//! The tools that a model may call, and the permission check that they pass.

mod files;
mod find_files;
mod instructions;
mod mcp;
mod permission;
mod place;
mod policy;
mod read_skill;
#[cfg(unix)]
mod shell;
mod toolbox;
mod workspace;

pub use find_files::find_files;
pub use instructions::{Instructions, project_instructions};
pub use mcp::{McpServers, McpTools, Process, Program};
pub use permission::{Access, Permissions, Question};
pub use place::Place;
pub use policy::ToolPolicy;
pub use toolbox::SessionTools;
pub use workspace::{Workspace, read_mentioned_file};
