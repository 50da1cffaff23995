//! Managing the config's MCP servers.

use std::sync::Arc;

use skilldock_agent_registry::AgentRegistry;
use skilldock_config::{McpServerConfig, add_mcp_servers, read_snippet, remove_mcp_server, switch_mcp_server};
use skilldock_protocol::{ApiError, ErrorCode, MCP_CALLBACK_PATH, McpAction, McpServerInfo, McpState};
use skilldock_sessions::Sessions;

use crate::Result;

/// The use cases of MCP servers.
pub struct McpService {
    registry: Arc<AgentRegistry>,
    sessions: Sessions,
}

impl McpService {
    pub(crate) fn new(registry: Arc<AgentRegistry>, sessions: Sessions) -> Self {
        Self { registry, sessions }
    }

    /// Lists every entry by name, also those that cannot be used.
    pub fn list(&self) -> Vec<McpServerInfo> {
        let mut servers = self.sessions.mcp_servers().describe(&self.registry.mcp_servers());
        let skipped = |(name, why)| McpServerInfo {
            name,
            state: McpState::Skipped,
            error: Some(why),
            ..McpServerInfo::default()
        };
        servers.extend(self.registry.skipped_mcp_servers().into_iter().map(skipped));
        servers.sort_by_cached_key(|server| server.name.to_lowercase());
        servers
    }

    /// Adds the servers of a snippet, and gives their names.
    pub async fn add(&self, snippet: String, name: String) -> Result<Vec<String>> {
        let servers = read_snippet(&snippet, &name).map_err(ApiError::invalid)?;
        let names = servers.iter().map(|(name, _)| name.clone()).collect();
        self.registry.edit_config(|paths| add_mcp_servers(paths, servers)).await.map(|()| names)
    }

    pub async fn act(&self, name: String, action: McpAction) -> Result<()> {
        let (servers, registry) = (self.sessions.mcp_servers(), &self.registry);
        if let (McpAction::SignOut | McpAction::Remove, Ok(config)) = (&action, self.config(&name)) {
            servers.sign_out(&name, &config).await.map_err(ApiError::invalid)?;
        }
        match action {
            McpAction::Test => servers.test(&registry.mcp_servers(), &name, &registry.secret_variables()).await,
            McpAction::Switch(is_on) => {
                registry.edit_config(move |paths| switch_mcp_server(&paths.config_file, &name, is_on)).await?
            }
            McpAction::Remove => registry.edit_config(move |paths| remove_mcp_server(paths, &name)).await?,
            McpAction::SignOut => {}
        }
        // This stops a server that is now off or gone.
        servers.describe(&registry.mcp_servers());
        Ok(())
    }

    /// Gives the address at which the person signs in. It leads back to `origin`.
    pub async fn sign_in(&self, name: &str, origin: &str) -> Result<String> {
        let callback = format!("{origin}{MCP_CALLBACK_PATH}");
        let begun = self.sessions.mcp_servers().begin_sign_in(name, &self.config(name)?, callback).await;
        begun.map_err(|cause| ApiError::invalid(format!("Signing in to {name} could not begin: {cause}.")))
    }

    /// Takes the query with which the browser came back, and connects to the server.
    pub async fn finish_sign_in(&self, query: &str) -> Result<()> {
        let finished = self.sessions.mcp_servers().finish_sign_in(query).await;
        let name = finished.map_err(|cause| ApiError::invalid(format!("The sign-in failed: {cause}.")))?;
        self.act(name, McpAction::Test).await
    }

    fn config(&self, name: &str) -> Result<McpServerConfig> {
        let missing = || ApiError::new(ErrorCode::NotFound, format!("There is no MCP server `{name}`."));
        self.registry.mcp_servers().remove(name).ok_or_else(missing)
    }
}
