//! MCP servers' prompts in a session.

use skilldock_protocol::{ApiError, InputItem, McpPrompt, TextInput};

use super::items::slash_name;
use crate::{Result, SessionHandle};

impl SessionHandle<'_> {
    /// Lists the prompts of the session's servers, which it starts.
    pub async fn mcp_prompts(self) -> Result<Vec<McpPrompt>> {
        let (off, registry) = (self.describe().await?.attributes.disabled_mcp_servers, &self.sessions.agent_registry);
        Ok(self.sessions.mcp_servers.prompts(&registry.mcp_servers(), &off, &registry.secret_variables()).await)
    }

    /// Adds the prompt that a message starts with. It is an item, so that no name in a server's text invokes or attaches anything.
    pub(super) async fn add_prompt(self, input: &mut TextInput) -> Result<()> {
        if !slash_name(&input.text).is_some_and(|name| name.contains(':')) {
            return Ok(());
        }
        let (off, registry) = (self.describe().await?.attributes.disabled_mcp_servers, &self.sessions.agent_registry);
        let found = self
            .sessions
            .mcp_servers
            .prompt_in(&input.text, &registry.mcp_servers(), &off, &registry.secret_variables())
            .await;
        if let Some((name, text)) = found.transpose().map_err(ApiError::invalid)? {
            let (text, name) = (format!("What the user asks for with /{name}:\n\n{text}"), format!("{name} prompt"));
            input.items.retain(|item| item.name() != name);
            input.items.push(InputItem::File { name, text: Some(text), path: None, digest: None });
        }
        Ok(())
    }
}
