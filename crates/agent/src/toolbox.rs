use async_trait::async_trait;
use serde_json::Value;
use skilldock_protocol::{ApprovalRequest, ToolCall};
use tokio::sync::{mpsc, oneshot};

use crate::TurnEvent;

/// The tool without which a model cannot follow a reference to a skill.
pub const READ_SKILL: &str = "read_skill";

#[derive(Debug, Clone, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolOutput {
    pub ok: bool,
    pub text: String,
    /// The id of the skill that this text came from.
    pub skill_read: Option<String>,
    /// What changed, for the person to see.
    pub diff: Option<String>,
}

/// How a running call reaches the person.
#[derive(Clone)]
pub struct CallContext {
    call_id: String,
    events: mpsc::Sender<TurnEvent>,
}

impl CallContext {
    pub fn new(call_id: String, events: mpsc::Sender<TurnEvent>) -> Self {
        Self { call_id, events }
    }

    /// Waits for the answer, which is at once for what the session has granted. With nobody to ask, it is no.
    pub async fn approve(&self, request: ApprovalRequest) -> bool {
        let (answer, answered) = oneshot::channel();
        self.events.send(TurnEvent::Approval(request, answer)).await.is_ok() && answered.await.unwrap_or(false)
    }

    pub async fn show_output(&self, delta: String) {
        let _ = self.events.send(TurnEvent::ToolOutput { call_id: self.call_id.clone(), delta }).await;
    }
}

#[async_trait]
pub trait Toolbox: Send + Sync {
    fn specs(&self) -> Vec<ToolSpec>;

    /// Gets only calls that name one of `specs` and have an object of arguments. Stopping the turn drops the future.
    async fn call(&self, call: &ToolCall, context: &CallContext) -> ToolOutput;
}
