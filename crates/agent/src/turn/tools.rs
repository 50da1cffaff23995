//! Which tools a turn offers. They are settled before its first answer.

use super::Run;
use crate::MCP_TOOL_PREFIX;

const NAMED_TOOLS: usize = 3;

impl Run {
    pub(super) fn offers(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    pub(super) async fn withdraw_tools(&mut self) {
        self.tools.clear();
        self.attachments.folder = None;
        self.written_tools = self.plan.toolbox.written_tools();
        self.prompt_sections = self.plan.toolbox.prompt_sections(false);
        self.inline_skills("This model cannot call tools").await;
    }

    /// Leaves out the last MCP tools where there are more tools than the service takes.
    pub(super) async fn limit_tools(&mut self) {
        let limit = self.plan.model.max_tools();
        let own = self.tools.iter().filter(|tool| !tool.name.starts_with(MCP_TOOL_PREFIX)).count();
        let mut count = own;
        let too_many = self.tools.extract_if(.., |tool| {
            let is_mcp = tool.name.starts_with(MCP_TOOL_PREFIX);
            count += usize::from(is_mcp);
            is_mcp && count > limit
        });
        let names: Vec<String> = too_many.map(|tool| tool.name).collect();
        if !names.is_empty() {
            let named = listed(&names);
            let advice = "To choose which, name others in the agent's toolDenylist.";
            let message = format!("This model takes at most {limit} tools, so it was not offered {named}. {advice}");
            self.record.notice(message).await;
        }
    }

    pub(super) async fn withdraw_refused_tools(&mut self, names: &[String], service_said: &str) {
        self.tools.retain(|tool| !names.contains(&tool.name));
        let message = format!("The service refused a tool's schema, so this turn ran without {}.", listed(names));
        self.record.notice(message + service_said).await;
    }
}

fn listed(names: &[String]) -> String {
    match names.len().saturating_sub(NAMED_TOOLS) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..NAMED_TOOLS].join(", ")),
    }
}
