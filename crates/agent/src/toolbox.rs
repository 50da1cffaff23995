use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;
use skilldock_protocol::{ApprovalRequest, IntentResult, SeenFile, ToolCall, ToolResult, ToolStatus, Usage};
use tokio::sync::{mpsc, oneshot};

use crate::{TurnEvent, TurnSkill};

/// The tool without which a model cannot follow a reference to a skill.
pub const READ_SKILL: &str = "read_skill";
/// The tool that searches the skills on offer.
pub const FIND_SKILLS: &str = "find_skills";
/// The tool that runs a command.
pub const SHELL: &str = "shell";
/// The tool that reads or stops a command in the background.
pub const BACKGROUND: &str = "background";
/// How the name of every tool from an MCP server starts.
pub const MCP_TOOL_PREFIX: &str = "mcp__";

/// A tool as the model is told of it.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

/// What came of one tool call.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ToolOutput {
    pub ok: bool,
    /// The turn ended before the call did.
    pub interrupted: bool,
    pub text: String,
    /// The skill that this text came from.
    pub skill_read: Option<Arc<TurnSkill>>,
    /// What changed, for the person to see.
    pub diff: Option<String>,
    /// What came of an intent, for the person to see.
    pub intent: Option<Box<IntentResult>>,
    /// For a model that can see. Each is of a kind and a size that a person could attach.
    pub images: Vec<Vec<u8>>,
    /// The file that the model now knows the content of.
    pub seen: Option<Box<SeenFile>>,
}

/// The answer to a request for approval.
#[derive(Debug, Clone, PartialEq)]
pub enum Verdict {
    Allowed,
    /// The answer to a question of the model's.
    Answered(String),
    Denied {
        reason: Option<String>,
    },
}

impl From<bool> for Verdict {
    fn from(is_allowed: bool) -> Self {
        if is_allowed { Self::Allowed } else { Self::Denied { reason: None } }
    }
}

impl ToolOutput {
    pub fn success(text: String) -> Self {
        Self { ok: true, text, ..Self::default() }
    }

    pub fn refusal(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn stopped() -> Self {
        Self::interrupted("The turn was stopped before this call finished.")
    }

    pub fn unanswered() -> Self {
        Self::interrupted("The turn ended before this call had a result.")
    }

    pub fn interrupted(text: &str) -> Self {
        Self { interrupted: true, ..Self::refusal(text) }
    }

    pub fn into_result(self, call_id: String) -> ToolResult {
        let status = match (self.ok, self.interrupted) {
            (true, _) => ToolStatus::Completed,
            (false, true) => ToolStatus::Interrupted,
            (false, false) => ToolStatus::Failed,
        };
        ToolResult {
            diff: self.diff,
            intent: self.intent,
            seen: self.seen,
            skill_id: self.skill_read.filter(|_| self.ok).map(|skill| skill.id.clone()),
            ..ToolResult::new(call_id, status, self.text)
        }
    }
}

/// How a running call reaches the person.
#[derive(Clone)]
pub struct CallContext {
    call_id: String,
    events: mpsc::Sender<TurnEvent>,
    questions: Arc<AtomicU32>,
    pub(crate) spent: Spent,
}

/// What each call's subagent has used so far, with its cost.
pub(crate) type Spent = Arc<Mutex<HashMap<String, (Usage, Option<f64>)>>>;

impl CallContext {
    pub fn new(call_id: String, events: mpsc::Sender<TurnEvent>) -> Self {
        Self { call_id, events, questions: Arc::default(), spent: Spent::default() }
    }

    /// Says what the call has used of a model in all, for the turn's receipt.
    pub fn report_spent(&self, usage: Usage, cost_usd: Option<f64>) {
        self.spent.lock().insert(self.call_id.clone(), (usage, cost_usd));
    }

    /// Waits for the answer, which is at once for what the session has granted. With nobody to ask, it is no.
    pub async fn approve(&self, mut request: ApprovalRequest) -> Verdict {
        request.call_id = match self.questions.fetch_add(1, Ordering::Relaxed) {
            0 => self.call_id.clone(),
            asked => format!("{}~{}", self.call_id, asked + 1),
        };
        let (answer, answered) = oneshot::channel();
        let _ = self.events.send(TurnEvent::Approval(request, answer)).await;
        answered.await.unwrap_or_else(|_| false.into())
    }

    pub async fn show_output(&self, delta: String) {
        let _ = self.events.send(TurnEvent::ToolOutput { call_id: self.call_id.clone(), delta }).await;
    }
}

/// A set of tools that a turn offers and runs.
#[async_trait]
pub trait Toolbox: Send + Sync {
    fn specs(&self) -> Vec<ToolSpec>;

    /// Gets only calls that name one of `specs` and have an object of arguments. Stopping the turn drops the future.
    async fn call(&self, call: &ToolCall, context: &CallContext) -> ToolOutput;

    /// Paragraphs for the system prompt, before the skills. A turn asks before its first answer, and not again.
    fn prompt_sections(&self, _with_tools: bool) -> Vec<String> {
        Vec::new()
    }

    /// Those of `specs` that a model without tool calls may run by answering `{"intent": NAME, "args": {…}}`.
    fn written_tools(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Several toolboxes as one. A call goes to the first that has its tool.
pub struct Toolboxes(pub Vec<Arc<dyn Toolbox>>);

#[async_trait]
impl Toolbox for Toolboxes {
    fn specs(&self) -> Vec<ToolSpec> {
        self.0.iter().flat_map(|toolbox| toolbox.specs()).collect()
    }

    async fn call(&self, call: &ToolCall, context: &CallContext) -> ToolOutput {
        match self.0.iter().find(|toolbox| toolbox.specs().iter().any(|spec| spec.name == call.name)) {
            Some(toolbox) => toolbox.call(call, context).await,
            None => ToolOutput::refusal(format!("There is no tool named \"{}\".", call.name)),
        }
    }

    fn prompt_sections(&self, with_tools: bool) -> Vec<String> {
        self.0.iter().flat_map(|toolbox| toolbox.prompt_sections(with_tools)).collect()
    }

    fn written_tools(&self) -> Vec<String> {
        self.0.iter().flat_map(|toolbox| toolbox.written_tools()).collect()
    }
}
