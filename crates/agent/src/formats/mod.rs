//! Each provider's wire format: a pure function that makes the request's body, and a decoder of its stream.

mod anthropic;
mod gemini;
pub(crate) mod ollama;
mod openai;
mod openai_stream;

use serde_json::{Value, json};
use skilldock_protocol::limits::nests_too_deep;
use skilldock_protocol::{ThinkingLevel, Usage};

use crate::{Api, Ending, ModelEvent, ModelRequest, RequestedCall};

/// What shapes a body besides the request.
pub(crate) struct BodyOptions<'a> {
    pub origin: &'a Origin,
    /// Takes the place of the request's level, which the model may have refused.
    pub thinking: ThinkingLevel,
    pub max_output_tokens: Option<u32>,
    /// The context that Ollama is to allocate.
    pub context_window: Option<u32>,
    pub ask_for_usage: bool,
    pub replay_reasoning: bool,
}

pub(crate) fn body(provider: Api, request: &ModelRequest, options: &BodyOptions) -> Value {
    match provider {
        Api::OpenaiCompatible => openai::body(request, options, "max_tokens"),
        Api::Openai => openai::body(request, options, "max_completion_tokens"),
        Api::Anthropic => anthropic::body(request, options),
        Api::Gemini => gemini::body(request, options),
        Api::Ollama => ollama::body(request, options),
    }
}

pub(crate) fn decoder(provider: Api) -> Box<dyn Decoder> {
    match provider {
        Api::OpenaiCompatible | Api::Openai => Box::<openai_stream::Stream>::default(),
        Api::Anthropic => Box::<anthropic::Stream>::default(),
        Api::Gemini => Box::new(gemini::Stream),
        Api::Ollama => Box::new(ollama::Stream),
    }
}

pub(crate) trait Decoder: Send {
    fn frame(&mut self, frame: &Value, output: &mut Output);

    /// Hands over what was held back until the stream's end.
    fn finish(&mut self, _output: &mut Output) {}
}

/// What a decoder has made of a stream so far.
pub(crate) struct Output {
    origin: Origin,
    /// Those not yet passed on.
    pub events: Vec<ModelEvent>,
    /// How much the model has written, passed on or not.
    pub bytes: usize,
    pub calls: usize,
    /// Set once the stream has shown that the answer is whole.
    pub ending: Option<Ending>,
    /// The provider's word for an ending that is a failure.
    pub failure: Option<String>,
    /// Nothing more is to come.
    pub closed: bool,
}

impl Output {
    pub fn new(origin: Origin) -> Self {
        Self { origin, events: Vec::new(), bytes: 0, calls: 0, ending: None, failure: None, closed: false }
    }

    fn text(&mut self, text: &str) {
        self.words(text, ModelEvent::Text);
    }

    fn thinking(&mut self, text: &str) {
        self.words(text, ModelEvent::Thinking);
    }

    fn words(&mut self, text: &str, event: fn(String) -> ModelEvent) {
        if !text.is_empty() {
            self.bytes += text.len();
            self.events.push(event(text.to_owned()));
        }
    }

    fn end_thinking(&mut self, replay: Value) {
        self.events.push(ModelEvent::ThinkingEnd(self.origin.seal(replay)));
    }

    /// Counts a call that arrives in one piece.
    fn whole_call(&mut self, id: &str, name: &str, arguments: &Value, replay: Option<Value>) {
        let arguments = arguments_text(arguments);
        self.calls += 1;
        self.bytes += name.len() + arguments.len();
        self.call(id, name, &arguments, replay);
    }

    fn call(&mut self, id: &str, name: &str, arguments: &str, replay: Option<Value>) {
        let arguments = match arguments.trim() {
            "" | "null" => json!({}),
            // Nested too deep, they could be stored but never read again.
            text => {
                serde_json::from_str(text).ok().filter(|value| !nests_too_deep(value)).unwrap_or_else(|| text.into())
            }
        };
        self.events.push(ModelEvent::ToolCall(RequestedCall {
            id: (!id.is_empty()).then(|| id.to_owned()),
            // A call with no name would make every later request invalid.
            name: if name.is_empty() { "unnamed" } else { name }.to_owned(),
            arguments,
            replay: replay.map(|replay| self.origin.seal(replay)),
        }));
    }

    fn usage(&mut self, input_tokens: u64, output_tokens: u64, cached_input_tokens: u64) {
        // Some servers fill in zeros for figures that they do not have.
        if input_tokens > 0 || output_tokens > 0 {
            let usage = Usage { input_tokens, output_tokens, cached_input_tokens, ..Usage::default() };
            self.events.push(ModelEvent::Usage(usage));
        }
    }
}

/// Names one model of one service, so that replay data returns to its maker alone.
#[derive(Clone)]
pub(crate) struct Origin(pub String);

impl Origin {
    fn seal(&self, data: Value) -> Value {
        json!({ "origin": self.0, "data": data })
    }

    fn open<'a>(&self, replay: &'a Value) -> Option<&'a Value> {
        (replay["origin"] == self.0.as_str()).then(|| &replay["data"])
    }
}

fn level_name(level: ThinkingLevel) -> Option<&'static str> {
    match level {
        ThinkingLevel::Auto | ThinkingLevel::Off => None,
        ThinkingLevel::Low => Some("low"),
        ThinkingLevel::Medium => Some("medium"),
        ThinkingLevel::High | ThinkingLevel::Xhigh | ThinkingLevel::Max => Some("high"),
    }
}

/// For models that take a number of tokens instead of a level.
fn thinking_budget(level: ThinkingLevel) -> u32 {
    match level {
        ThinkingLevel::Auto | ThinkingLevel::Off => 0,
        ThinkingLevel::Low => 2048,
        ThinkingLevel::Medium => 8192,
        ThinkingLevel::High | ThinkingLevel::Xhigh | ThinkingLevel::Max => 24_000,
    }
}

/// Arguments come as JSON or as a string of it, by provider.
fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub(crate) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(crate) fn items_of(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn count_of(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}
