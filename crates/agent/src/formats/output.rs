//! What a decoder makes of a stream.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skilldock_protocol::Usage;
use skilldock_protocol::limits::nests_too_deep;

use super::think_tags::ThinkTags;
use crate::{Ending, ModelEvent, RequestedCall};

pub(crate) struct Output {
    origin: Origin,
    think_tags: ThinkTags,
    /// Those not yet passed on.
    pub events: Vec<ModelEvent>,
    /// How much the model has written, passed on or not.
    pub bytes: usize,
    pub calls: usize,
    /// Set once the stream has shown that the answer is whole.
    pub ending: Option<Ending>,
    pub failure: Option<Failure>,
    /// Nothing more is to come.
    pub closed: bool,
}

/// An ending that is a failure, with the provider's word for it.
pub(crate) enum Failure {
    Final(String),
    /// The model slipped, and may well not do so again.
    Slip(String),
}

impl Output {
    pub fn new(origin: Origin) -> Self {
        let (think_tags, events) = (ThinkTags::default(), Vec::new());
        Self { origin, think_tags, events, bytes: 0, calls: 0, ending: None, failure: None, closed: false }
    }

    /// Passes on the text that was held back because it might have been part of a tag.
    pub fn flush(&mut self) {
        self.think_tags.flush(&mut self.events);
    }

    pub(super) fn text(&mut self, text: &str) {
        self.bytes += text.len();
        self.think_tags.push(text, &mut self.events);
    }

    pub(super) fn thinking(&mut self, text: &str) {
        if !text.is_empty() {
            self.bytes += text.len();
            self.flush();
            self.events.push(ModelEvent::Thinking(text.to_owned()));
        }
    }

    pub(super) fn end_text(&mut self, replay: impl Serialize) {
        self.flush();
        self.events.push(ModelEvent::TextEnd(self.origin.seal(replay)));
    }

    pub(super) fn end_thinking(&mut self, replay: impl Serialize) {
        self.events.push(ModelEvent::ThinkingEnd(self.origin.seal(replay)));
    }

    /// Counts a call that arrives in one piece.
    pub(super) fn whole_call(&mut self, id: &str, name: &str, arguments: &Value, replay: Option<impl Serialize>) {
        let arguments = arguments_text(arguments);
        self.calls += 1;
        self.bytes += name.len() + arguments.len();
        self.call(id, name, &arguments, replay);
    }

    pub(super) fn call(&mut self, id: &str, name: &str, arguments: &str, replay: Option<impl Serialize>) {
        let arguments = match arguments.trim() {
            "" | "null" => json!({}),
            // Nested too deep, they could be stored but never read again.
            text => {
                serde_json::from_str(text).ok().filter(|value| !nests_too_deep(value)).unwrap_or_else(|| text.into())
            }
        };
        self.flush();
        self.events.push(ModelEvent::ToolCall(RequestedCall {
            id: (!id.is_empty()).then(|| id.to_owned()),
            // A call with no name would make every later request invalid.
            name: if name.is_empty() { "unnamed" } else { name }.to_owned(),
            arguments,
            replay: replay.map(|replay| self.origin.seal(replay)),
        }));
    }

    pub(super) fn usage(&mut self, usage: Usage) {
        // Some servers fill in zeros for figures that they do not have.
        if usage.input_tokens > 0 || usage.output_tokens > 0 {
            self.events.push(ModelEvent::Usage(usage));
        }
    }
}

/// For a call that needs nothing sent back.
pub(super) const NO_REPLAY: Option<()> = None;

/// Arguments come as JSON or as a string of it, by provider.
pub(super) fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Names one model of one service, so that replay data returns to its maker alone.
#[derive(Clone)]
pub(crate) struct Origin(pub String);

impl Origin {
    fn seal(&self, data: impl Serialize) -> Value {
        json!({ "origin": self.0, "data": data })
    }

    /// None for what another model made, or another format.
    pub(super) fn open<T: DeserializeOwned>(&self, replay: Option<&Value>) -> Option<T> {
        T::deserialize(&replay.filter(|replay| replay["origin"] == self.0.as_str())?["data"]).ok()
    }
}
