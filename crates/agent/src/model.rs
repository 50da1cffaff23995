//! What a turn needs of a model, in no provider's terms.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use skilldock_protocol::{ApiError, ThinkingLevel, ToolCall, ToolResult, Usage, estimate_tokens};
use tokio::sync::mpsc;

use crate::ToolSpec;
use crate::limits::IMAGE_TOKENS;

#[async_trait]
pub trait Model: Send + Sync {
    /// False when the model of this name is known to take no tools.
    fn supports_tools(&self, model_name: &str) -> bool;

    /// False when the model of this name is known to take no images.
    fn supports_images(&self, model_name: &str) -> bool;

    /// Streams one answer. To stop it, the caller drops this future and closes `events`.
    async fn answer(&self, request: &ModelRequest, events: mpsc::Sender<ModelEvent>) -> Result<Ending, ModelFailure>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct ModelRequest {
    pub model_name: String,
    /// Empty for none.
    pub system: String,
    /// None is empty, and the assistant's alternate with the others. Without `tools`, none holds a call or a result.
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    pub thinking: ThinkingLevel,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    User(UserContent),
    Assistant(AssistantMessage),
    /// One for each call of the message before, in the same order.
    ToolResults(Vec<NamedResult>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct UserContent {
    pub text: String,
    pub images: Vec<Image>,
}

impl<T: Into<String>> From<T> for UserContent {
    fn from(text: T) -> Self {
        Self { text: text.into(), images: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    pub media_type: &'static str,
    pub base64: Arc<str>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct AssistantMessage {
    pub thoughts: Vec<Thought>,
    pub text: String,
    /// Their arguments are always objects.
    pub calls: Vec<ToolCall>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Thought {
    pub text: String,
    /// From `ModelEvent::ThinkingEnd`, though perhaps another model's.
    pub replay: Value,
}

#[derive(Debug, Clone, PartialEq)]
pub struct NamedResult {
    pub name: String,
    pub result: ToolResult,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ModelEvent {
    /// What is about to go out. The address has no credentials or query.
    Request {
        url: String,
        body: Value,
    },
    Text(String),
    Thinking(String),
    /// Closes a stretch of thinking with what the model needs to be sent back with it.
    ThinkingEnd(Value),
    ToolCall(RequestedCall),
    /// The request's figures so far; a later one replaces an earlier.
    Usage(Usage),
    /// What is being waited for. It is shown and not kept.
    Progress(String),
    Notice(String),
}

#[derive(Debug, Clone, PartialEq)]
pub struct RequestedCall {
    pub id: Option<String>,
    pub name: String,
    /// The text itself, as a string, when the model wrote something other than JSON.
    pub arguments: Value,
    pub replay: Option<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Complete,
    OutputLimit,
    ContentFilter,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ModelFailure {
    /// The request was refused, before any output, because it offered tools.
    ToolsRefused,
    /// The same for its images. `service_said` is empty, or a sentence that starts with a space.
    ImagesRefused {
        service_said: String,
    },
    Failed(ApiError),
}

impl From<ApiError> for ModelFailure {
    fn from(error: ApiError) -> Self {
        Self::Failed(error)
    }
}

impl ModelRequest {
    /// The size of all the text that the model has to read.
    pub fn text_bytes(&self) -> u64 {
        let tools =
            self.tools.iter().map(|tool| tool.name.len() + tool.description.len() + tool.parameters.to_string().len());
        (self.system.len() + tools.chain(self.messages.iter().map(Message::text_bytes)).sum::<usize>()) as u64
    }

    pub fn image_tokens(&self) -> u64 {
        self.messages.iter().map(Message::image_tokens).sum()
    }

    pub fn estimated_tokens(&self) -> u64 {
        u64::from(estimate_tokens(self.text_bytes())) + self.image_tokens()
    }
}

impl Message {
    pub(crate) fn estimated_tokens(messages: &[Self]) -> u64 {
        let bytes: usize = messages.iter().map(Self::text_bytes).sum();
        u64::from(estimate_tokens(bytes as u64)) + messages.iter().map(Self::image_tokens).sum::<u64>()
    }

    fn text_bytes(&self) -> usize {
        match self {
            Self::User(content) => content.text.len(),
            Self::Assistant(said) => {
                said.text.len() + said.calls.iter().map(|call| call.arguments.to_string().len()).sum::<usize>()
            }
            Self::ToolResults(results) => results.iter().map(|named| named.result.result.len()).sum(),
        }
    }

    fn image_tokens(&self) -> u64 {
        if let Self::User(content) = self { content.images.len() as u64 * IMAGE_TOKENS } else { 0 }
    }
}
