mod editing;
mod mcp_servers;
mod reading;
