//! Both sides of MCP: the client that gives a turn the tools of servers, and the host that serves Skilldock's own.

mod client;
pub mod host;

pub use client::{McpServers, McpTool, McpTools};
