//! What Codex sends during a turn, as far as we read it. Fields differ between versions, so most may be missing.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Reads a [`Notification`] or a [`Request`]. None for one that we do not know.
pub(super) fn read<T: DeserializeOwned>(method: &str, params: Value) -> Option<T> {
    crate::peer::read(&json!({ "method": method, "params": params }))
}

/// The thread and the turn that a message is about.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Scope {
    pub thread_id: Option<String>,
    pub turn_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(super) enum Notification {
    #[serde(rename = "turn/completed")]
    TurnCompleted { turn: EndedTurn },
    #[serde(rename = "item/started")]
    ItemStarted { item: Item },
    #[serde(rename = "item/completed")]
    ItemCompleted { item: Item },
    #[serde(rename = "item/commandExecution/outputDelta")]
    OutputDelta { item_id: String, delta: String },
    #[serde(rename = "item/agentMessage/delta", alias = "item/plan/delta")]
    TextDelta { item_id: String, delta: String },
    #[serde(rename = "item/reasoning/summaryTextDelta", alias = "item/reasoning/textDelta")]
    ThinkingDelta { item_id: String, delta: String },
    #[serde(rename = "item/reasoning/summaryPartAdded")]
    ThinkingPartAdded { item_id: String },
    #[serde(rename = "turn/plan/updated")]
    PlanUpdated { explanation: Option<String>, plan: Vec<PlanStep> },
    #[serde(rename = "thread/tokenUsage/updated")]
    UsageUpdated { token_usage: ThreadUsage },
    #[serde(rename = "warning")]
    Warning { message: String },
    #[serde(rename = "error")]
    Error { error: TurnError, will_retry: bool },
}

#[derive(Deserialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub(super) enum Request {
    #[serde(rename = "item/tool/call")]
    CallTool { call_id: String, tool: String, arguments: Value },
    #[serde(rename = "item/commandExecution/requestApproval")]
    ApproveCommand(CommandApproval),
    #[serde(rename = "item/fileChange/requestApproval")]
    ApproveChange { item_id: String },
    #[serde(rename = "mcpServer/elicitation/request")]
    Elicit {
        server_name: String,
        #[serde(rename = "_meta")]
        meta: Option<ElicitationMeta>,
    },
    #[serde(rename = "item/permissions/requestApproval")]
    WidenSandbox {},
    #[serde(rename = "item/tool/requestUserInput")]
    AskUser { questions: Vec<UserQuestion> },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CommandApproval {
    pub item_id: String,
    pub command: Option<String>,
    pub cwd: Option<String>,
    pub reason: Option<String>,
    pub network_approval_context: Option<NetworkAccess>,
}

#[derive(Deserialize)]
pub(super) struct NetworkAccess {
    pub host: String,
}

#[derive(Deserialize)]
pub(super) struct ElicitationMeta {
    pub codex_approval_kind: Option<String>,
    pub tool_params: Option<Value>,
}

#[derive(Deserialize)]
pub(super) struct UserQuestion {
    pub question: String,
}

#[derive(Deserialize)]
pub(super) struct EndedTurn {
    pub id: String,
    pub status: String,
    pub error: Option<TurnError>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TurnError {
    pub message: Option<String>,
    /// The name of a cause, or an object from that name to its details.
    pub codex_error_info: Value,
}

#[derive(Deserialize)]
pub(super) struct PlanStep {
    pub step: String,
    pub status: String,
}

#[derive(Deserialize)]
pub(super) struct ThreadUsage {
    pub total: Tokens,
    pub last: Tokens,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Tokens {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cached_input_tokens: u64,
    pub total_tokens: u64,
}

/// One step of a turn: some words, or a call.
#[derive(Deserialize)]
pub(super) struct Item {
    pub id: String,
    pub status: Option<String>,
    #[serde(flatten)]
    pub kind: ItemKind,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(super) enum ItemKind {
    #[serde(alias = "plan")]
    AgentMessage {
        text: String,
    },
    Reasoning {
        summary: Option<Vec<String>>,
        content: Option<Vec<String>>,
    },
    ContextCompaction,
    CommandExecution(Command),
    FileChange {
        changes: Vec<FileChange>,
    },
    McpToolCall(McpCall),
    WebSearch {
        query: Option<String>,
    },
    ImageView {
        path: Option<String>,
    },
    ImageGeneration {
        revised_prompt: Option<String>,
        saved_path: Option<String>,
    },
    CollabAgentToolCall {
        tool: Option<String>,
        prompt: Option<String>,
        agents_states: Option<Value>,
    },
    Sleep {
        duration_ms: Option<u64>,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Command {
    pub command: String,
    pub cwd: String,
    pub command_actions: Vec<CommandAction>,
    pub aggregated_output: Option<String>,
    pub exit_code: Option<i64>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub(super) enum CommandAction {
    Read {
        path: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct FileChange {
    pub path: String,
    pub kind: ChangeKind,
    pub diff: String,
}

#[derive(Deserialize)]
pub(super) struct ChangeKind {
    #[serde(rename = "type")]
    pub name: String,
    pub move_path: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct McpCall {
    pub server: String,
    pub tool: String,
    pub arguments: Value,
    /// As the server gave it.
    pub result: Value,
    pub error: Option<TurnError>,
}
