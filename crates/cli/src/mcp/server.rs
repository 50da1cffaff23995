//! Hands each request to the module that answers it.

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::{self, BoxStream};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolResult, GetSkillResult, Implementation, JsonObject, ListResourcesResult, ListSkillsResult,
    ReadResourceResult, ServerCapabilities, ServerConfig, Tool,
};
use skilldock_base::blocking;
use skilldock_mcp::host::{McpResult, McpService};

use super::refresh::ServedUpdates;
use super::served::ServedSkills;
use super::{extension, resources, tools};

const INSTRUCTIONS: &str = "Serves the user's skills: instructions for particular kinds of task. Before a task, look \
                            for one that fits with list_skills, and load it with skill.";

/// The skills, as one client gets them.
pub struct SkillService {
    updates: ServedUpdates,
}

impl SkillService {
    pub fn new(mut updates: ServedUpdates) -> Self {
        updates.mark_unchanged();
        Self { updates }
    }

    /// Runs `work` where it may block on the disk.
    async fn answer<T: Send + 'static>(
        &self,
        work: impl FnOnce(&ServedSkills) -> McpResult<T> + Send + 'static,
    ) -> McpResult<T> {
        let all_served = self.updates.borrow().clone();
        blocking(move || work(&all_served)).await.map_err(|error| ErrorData::internal_error(error.message, None))?
    }
}

#[async_trait]
impl McpService for SkillService {
    fn info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_tool_list_changed()
            .enable_resources()
            .enable_resources_list_changed()
            .enable_skills()
            .build();
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("skilldock", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(&self) -> McpResult<Vec<Tool>> {
        self.answer(|all_served| Ok(tools::list(all_served))).await
    }

    async fn call_tool(&self, name: String, arguments: JsonObject) -> McpResult<CallToolResult> {
        self.answer(move |all_served| tools::call(all_served, &name, arguments)).await
    }

    async fn list_resources(&self, cursor: Option<String>) -> McpResult<ListResourcesResult> {
        self.answer(move |all_served| resources::list(all_served, cursor.as_deref())).await
    }

    async fn read_resource(&self, uri: String) -> McpResult<ReadResourceResult> {
        self.answer(move |all_served| resources::read(all_served, &uri)).await
    }

    async fn list_skills(&self, cursor: Option<String>) -> McpResult<ListSkillsResult> {
        self.answer(move |all_served| extension::list(all_served, cursor.as_deref())).await
    }

    async fn get_skill(&self, uri: String) -> McpResult<GetSkillResult> {
        self.answer(move |all_served| extension::get(all_served, &uri)).await
    }

    fn changes(&self) -> Option<BoxStream<'static, ()>> {
        let next = |mut updates: ServedUpdates| async move { updates.changed().await.ok().map(|()| ((), updates)) };
        Some(stream::unfold(self.updates.clone(), next).boxed())
    }
}
