//! What a turn needs of a model, in no provider's terms.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;
use skilldock_protocol::{ApiError, ThinkingLevel, ToolCall, ToolResult, Usage, estimate_tokens};
use tokio::sync::mpsc;

use crate::ToolSpec;
use crate::limits::IMAGE_TOKENS;

/// Whatever answers a turn's requests: a service, or the built-in model.
#[async_trait]
pub trait Model: Send + Sync {
    /// False when the model of this name is known to take no tools.
    fn supports_tools(&self, model_name: &str) -> bool;

    /// False when the model of this name is known to take no images.
    fn supports_images(&self, model_name: &str) -> bool;

    /// The most tools that a request may offer.
    fn max_tools(&self) -> usize {
        usize::MAX
    }

    /// What one request cost, in US dollars, where a price is known.
    fn cost(&self, _usage: &Usage) -> Option<f64> {
        None
    }

    /// Streams one answer. To stop it, the caller drops this future and closes `events`.
    async fn answer(&self, request: &ModelRequest, events: mpsc::Sender<ModelEvent>) -> Result<Ending, ModelFailure>;
}

/// All that a model is given for one answer.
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

/// One entry of the conversation that a model is sent.
#[derive(Debug, Clone, PartialEq)]
pub enum Message {
    User(UserContent),
    Assistant(AssistantMessage),
    /// One for each call of the message before, in the same order.
    ToolResults(Vec<NamedResult>),
}

/// What the person's side says in one message.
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

/// An image, encoded as requests carry it.
#[derive(Debug, Clone, PartialEq)]
pub struct Image {
    pub media_type: &'static str,
    pub base64: Arc<str>,
}

impl Image {
    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

/// One answer, in the order in which the model wrote it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct AssistantMessage {
    pub parts: Vec<Part>,
}

/// `replay` is what a model asked to get back with the part, though perhaps another model.
#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Thinking {
        text: String,
        replay: Option<Value>,
    },
    Text {
        text: String,
        replay: Option<Value>,
    },
    /// Its arguments are always an object.
    Call(ToolCall),
}

impl Part {
    pub(crate) fn replay(&self) -> Option<&Value> {
        match self {
            Self::Thinking { replay, .. } | Self::Text { replay, .. } | Self::Call(ToolCall { replay, .. }) => {
                replay.as_ref()
            }
        }
    }
}

impl<T: Into<String>> From<T> for AssistantMessage {
    fn from(text: T) -> Self {
        Self { parts: vec![Part::Text { text: text.into(), replay: None }] }
    }
}

impl AssistantMessage {
    /// Its texts as paragraphs, for a format that has one text to a message.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| if let Part::Call(call) = part { Some(call) } else { None })
    }
}

/// A tool's result with the tool's name, which some formats need.
#[derive(Debug, Clone, PartialEq)]
pub struct NamedResult {
    pub name: String,
    pub result: ToolResult,
    pub images: Vec<Image>,
}

impl NamedResult {
    /// For a format whose results hold only text.
    pub(crate) fn images_as_message(results: &[Self]) -> Option<UserContent> {
        let images: Vec<Image> = results.iter().flat_map(|named| named.images.clone()).collect();
        let text = "[These images came with the results above, in the same order. The person did not send them.]";
        (!images.is_empty()).then(|| UserContent { text: text.to_owned(), images })
    }
}

/// What a model reports while it answers.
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
    /// The same for a stretch of text.
    TextEnd(Value),
    ToolCall(RequestedCall),
    /// The provider's own words on why the answer ended as it did.
    StopExplained(String),
    /// The request's figures so far; a later one replaces an earlier.
    Usage(Usage),
    /// What is being waited for. It is shown and not kept.
    Progress(String),
    Notice(String),
}

/// A tool call as the model wrote it, before it is checked.
#[derive(Debug, Clone, PartialEq)]
pub struct RequestedCall {
    pub id: Option<String>,
    pub name: String,
    /// The text itself, as a string, when the model wrote something other than JSON.
    pub arguments: Value,
    pub replay: Option<Value>,
}

/// Why an answer ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Complete,
    OutputLimit,
    ContentFilter,
}

/// Why a request failed. A turn can try again without what was refused.
#[derive(Debug, Clone, PartialEq)]
pub enum ModelFailure {
    /// The request was refused, before any output, because it offered tools.
    ToolsRefused,
    /// The same for the schemas of these tools.
    SchemaRefused {
        tools: Vec<String>,
        service_said: String,
    },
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

    /// Whether the answer at `position` makes calls or follows their results.
    pub(crate) fn is_in_tool_loop(&self, position: usize) -> bool {
        self.messages[position.saturating_sub(1)..].iter().take(3).any(|it| matches!(it, Message::ToolResults(_)))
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
                said.text().len() + said.calls().map(|call| call.arguments.to_string().len()).sum::<usize>()
            }
            Self::ToolResults(results) => results.iter().map(|named| named.result.result.len()).sum(),
        }
    }

    fn image_tokens(&self) -> u64 {
        let images = match self {
            Self::User(content) => content.images.len(),
            Self::Assistant(_) => 0,
            Self::ToolResults(results) => results.iter().map(|named| named.images.len()).sum(),
        };
        images as u64 * IMAGE_TOKENS
    }
}
