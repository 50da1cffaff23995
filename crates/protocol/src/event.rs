use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    ApiError, ApprovalRequest, Checkpoints, Decision, FilesChanged, IntentResult, SeenFile, SessionId, TextInput,
};

/// Something that happened in a session and is stored for good.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Event {
    UserMessage {
        #[serde(flatten)]
        input: TextInput,
        /// Another turn was running when it arrived.
        #[serde(default, skip_serializing_if = "crate::is_default")]
        queued: bool,
    },
    MessageWithdrawn {
        message_seq: u64,
    },
    /// A second start for the same message is a retry, and takes the place of the first.
    TurnStarted {
        message_seq: u64,
        agent_id: String,
        #[serde(default)]
        kind: TurnKind,
        /// The model's name, for people to read. Empty when none takes part, or until `model_chosen` gives it.
        model: String,
    },
    /// A queued message has joined the running turn.
    TurnSteered {
        message_seq: u64,
        text: String,
    },
    /// The running turn's model, where the turn started before the provider had listed its models.
    ModelChosen {
        model: String,
    },
    ThinkingDone {
        text: String,
        /// What the provider needs to be sent back with this part, opaque to everyone else.
        #[serde(default, skip_serializing_if = "crate::is_default")]
        replay: Option<Value>,
    },
    TextDone {
        text: String,
        /// What the provider needs to be sent back with this part, opaque to everyone else.
        #[serde(default, skip_serializing_if = "crate::is_default")]
        replay: Option<Value>,
    },
    ToolCall(ToolCall),
    ApprovalRequest(ApprovalRequest),
    ApprovalResolved {
        call_id: String,
        decision: Decision,
        /// Why the person denied it, or their answer to a question.
        #[serde(default, skip_serializing_if = "crate::is_default")]
        reason: Option<String>,
    },
    ToolResult(ToolResult),
    RequestSent(SentRequest),
    Compacted(Compaction),
    /// An earlier turn's changes were undone.
    ChangesUndone {
        turn_seq: u64,
        /// Left out if no file was restored.
        #[serde(default, skip_serializing_if = "crate::is_default")]
        checkpoints: Option<Checkpoints>,
        conflicts: Vec<String>,
    },
    /// The undoing of a turn's changes was undone.
    ChangesRedone {
        turn_seq: u64,
        conflicts: Vec<String>,
    },
    /// Something that the person should know about how the turn ran.
    Notice {
        message: String,
    },
    /// Why the turn failed. `turn_settled` follows.
    Error(ApiError),
    TurnSettled(Outcome),
}

/// Who answers a turn's message.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum TurnKind {
    /// A model, in Skilldock's own loop.
    #[default]
    Model,
    /// Another agent's program, such as Codex.
    Program,
    /// A service that replies over HTTP.
    External,
    /// A panel, with one call and no model.
    Command,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    /// Unique in its session.
    pub call_id: String,
    pub name: String,
    pub arguments: Value,
    /// Which of the turn's model requests made the call, from 0.
    #[serde(default)]
    pub step: u32,
    /// How many of its answer's texts and thoughts the model wrote after it. Calls are stored last, as they run.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub blocks_after: u32,
    /// A line of an invoked skill asked for it, and no model did.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub for_skill: bool,
    /// What the provider needs to be sent back with this call, opaque to everyone else.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub replay: Option<Value>,
}

/// What came of a tool call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ToolResult {
    pub call_id: String,
    pub status: ToolStatus,
    /// Whether `status` is `completed`.
    pub ok: bool,
    /// What the model reads.
    pub result: String,
    /// What a write or edit changed, as a unified diff. It is for the person alone.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub diff: Option<String>,
    /// What came of a `panel_intent` call. It is for the person alone.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub intent: Option<Box<IntentResult>>,
    /// The digests of the images that came with it, which are kept as attachments are.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub images: Vec<String>,
    /// The file that it read or wrote, by which a later `write` notices a change.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub seen: Option<Box<SeenFile>>,
    /// The id of the skill that the text came from.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub skill_id: Option<String>,
}

/// How a tool call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    Completed,
    /// It went wrong, or was refused.
    Failed,
    /// Its turn ended first, as by Stop or a crash.
    Interrupted,
}

impl ToolResult {
    pub fn new(call_id: String, status: ToolStatus, result: String) -> Self {
        let ok = status == ToolStatus::Completed;
        Self { call_id, status, ok, result, diff: None, intent: None, images: Vec::new(), seen: None, skill_id: None }
    }
}

/// A request to the model. Its body is kept by digest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SentRequest {
    /// Without credentials or query.
    pub url: String,
    pub digest: String,
}

/// From here on the model gets `summary` in place of the turns up to and with `through_turn_seq`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Compaction {
    pub through_turn_seq: u64,
    pub summary: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub status: TurnStatus,
    pub receipt: Receipt,
    /// The model had more to do when the turn ran out of steps.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub reached_step_limit: bool,
    /// What it changed in the project folder, if anything.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub changes: Option<Box<FilesChanged>>,
}

impl Outcome {
    pub fn new(status: TurnStatus, receipt: Receipt) -> Self {
        Self { status, receipt, reached_step_limit: false, changes: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum TurnStatus {
    Completed,
    Interrupted,
    Error,
}

/// What a turn used.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub skills: Vec<SkillReceipt>,
    /// How many more skills the model could have used, in Auto.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub other_skills: u32,
    /// The best matches that went with the message, where the prompt could not list every skill.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub matched_skill_ids: Vec<String>,
    /// Selected skills that could not be used, so that the turn ran without them.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub missing_skill_ids: Vec<String>,
    /// Summed over the turn's requests.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub usage: Option<Usage>,
    /// An estimate in US dollars, left out where no price is known.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub cost_usd: Option<f64>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub duration_ms: u64,
    /// How much of the model's context the last request and its answer filled.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub context_tokens: u64,
    /// Another program ran the turn, so `unread` only means that no read was seen.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub delegated: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct SkillReceipt {
    pub id: String,
    #[serde(rename = "use")]
    pub used: SkillUse,
    /// An estimate of what the skill added to the request.
    pub tokens: u32,
    /// The SHA-256 of its SKILL.md, in hex.
    pub digest: String,
    /// Its SKILL.md.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub path: String,
    /// How it was handed to another agent's program. In a delegated turn, none means that this was not seen.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub delivery: Option<SkillDelivery>,
    /// It was read or invoked in an earlier turn, and was still in the context.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub earlier: bool,
    /// It was invoked, or the model found it, so it stays in the conversation whatever is selected.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub lasts: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SkillDelivery {
    /// As the program's own kind of skill item.
    Native,
    /// Its body, as text.
    Text,
    /// As an ACP resource block.
    Resource,
    /// Only named in a list.
    Listed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SkillUse {
    Inlined,
    Read,
    Unread,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// All that the model read, cached or not.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The part of the input that was read from the provider's cache.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub cached_input_tokens: u64,
    /// The part of the input that was written to it.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub cache_write_tokens: u64,
    /// The provider gave no figures, so these come from the text's size.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub estimated: bool,
}

/// An event with its place in a session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct StoredEvent {
    pub session_id: SessionId,
    /// Gapless, from 1.
    pub seq: u64,
    /// Milliseconds since 1970.
    pub at: i64,
    #[serde(flatten)]
    pub event: Event,
}
