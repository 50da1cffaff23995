//! The config's MCP servers, as the page shows them.

use serde::{Deserialize, Serialize};

/// Where an authorization server sends the browser back to.
pub const MCP_CALLBACK_PATH: &str = "/mcp/callback";

/// An MCP server as Settings shows it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct McpServerInfo {
    pub name: String,
    /// Its command or address, without secrets.
    pub target: String,
    pub state: McpState,
    pub error: Option<String>,
    pub tools: Vec<String>,
    /// An estimate of what its tools and instructions add to each request.
    pub tokens: u32,
    pub is_signed_in: bool,
}

/// How an MCP server stands.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum McpState {
    /// Nothing has needed it yet.
    #[default]
    Idle,
    Off,
    Starting,
    Ready,
    NeedsSignIn,
    Failed,
    /// Its entry cannot be used.
    Skipped,
}

/// What can be done to an MCP server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum McpAction {
    Test,
    Switch(bool),
    Remove,
    SignOut,
}

/// A server's prompt, which a message invokes as `/name`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct McpPrompt {
    /// `server:prompt`.
    pub name: String,
    /// Its arguments and what it does.
    pub about: String,
}
