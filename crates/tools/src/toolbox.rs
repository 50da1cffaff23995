use async_trait::async_trait;
use skilldock_agent::{READ_SKILL, ToolOutput, ToolSpec, Toolbox, TurnSkill};
use skilldock_protocol::ToolCall;

use crate::{ToolPolicy, read_skill};

/// The tools of one turn.
pub struct SessionTools {
    pub policy: ToolPolicy,
    pub skills: Vec<TurnSkill>,
}

#[async_trait]
impl Toolbox for SessionTools {
    fn specs(&self) -> Vec<ToolSpec> {
        [read_skill::spec()].into_iter().filter(|spec| self.policy.allows(&spec.name)).collect()
    }

    async fn call(&self, call: &ToolCall) -> ToolOutput {
        let output = match call.name.as_str() {
            READ_SKILL if self.policy.allows(READ_SKILL) => read_skill::call(&self.skills, &call.arguments).await,
            name => Err(format!("There is no tool named `{name}`.")),
        };
        output.unwrap_or_else(|text| ToolOutput { ok: false, text, skill_read: None })
    }
}
