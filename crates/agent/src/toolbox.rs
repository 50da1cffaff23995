use async_trait::async_trait;
use serde_json::Value;
use skilldock_protocol::ToolCall;

/// The tool without which a model cannot follow a reference to a skill.
pub const READ_SKILL: &str = "read_skill";

#[derive(Debug, Clone, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolOutput {
    pub ok: bool,
    pub text: String,
    /// The id of the skill that this text came from.
    pub skill_read: Option<String>,
}

#[async_trait]
pub trait Toolbox: Send + Sync {
    fn specs(&self) -> Vec<ToolSpec>;

    /// Gets only calls that name one of `specs` and have an object of arguments. Stopping the turn drops the future.
    async fn call(&self, call: &ToolCall) -> ToolOutput;
}
