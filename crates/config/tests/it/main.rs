mod editing;
mod mcp_servers;
mod presets;
mod reading;
