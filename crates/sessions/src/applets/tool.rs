//! Applets as the model gets them: their slugs in the prompt, and a tool for the rest.

use async_trait::async_trait;
use serde_json::json;
use skilldock_agent::{CallContext, ToolOutput, ToolSpec, Toolbox};
use skilldock_applets::catalogue::{details, prompt_section};
use skilldock_protocol::{LIST_APPLETS, SessionId, ToolCall};
use skilldock_tools::Workspace;

use crate::{Result, Sessions};

const DESCRIPTION: &str = "Lists the applets that a link can open for the user, with the URL params of each.";

pub(crate) struct AppletTool {
    sessions: Sessions,
    session_id: SessionId,
    slugs: Vec<String>,
    workspace: Workspace,
}

impl AppletTool {
    pub async fn new(sessions: &Sessions, session_id: &SessionId, workspace: Workspace) -> Result<Self> {
        let slugs = sessions.freeze_applets(session_id).await?;
        Ok(Self { sessions: sessions.clone(), session_id: session_id.to_owned(), slugs, workspace })
    }
}

#[async_trait]
impl Toolbox for AppletTool {
    fn specs(&self) -> Vec<ToolSpec> {
        let parameters = json!({ "type": "object", "properties": {} });
        vec![ToolSpec { name: LIST_APPLETS.to_owned(), description: DESCRIPTION.to_owned(), parameters }]
    }

    async fn call(&self, _call: &ToolCall, _context: &CallContext) -> ToolOutput {
        match self.sessions.open(&self.session_id).applets().await {
            Ok(list) => ToolOutput::success(details(&list.applets, &self.workspace)),
            Err(error) => ToolOutput::refusal(error.message),
        }
    }

    fn prompt_sections(&self, with_tools: bool) -> Vec<String> {
        vec![prompt_section(&self.slugs, with_tools)]
    }
}
