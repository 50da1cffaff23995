//! The wire formats, one to a file. They do no I/O.

mod anthropic;
mod chat_completions;
mod gemini;
pub(crate) mod ollama;
mod openai_models;
mod options;
mod output;
mod responses;
mod think_tags;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use skilldock_protocol::Provider;

pub(crate) use self::chat_completions::ChatCompletions;
pub(crate) use self::options::{BodyOptions, Feature};
pub(crate) use self::output::{Failure, Origin, Output};
use crate::{ListedModel, ModelRequest};

/// None for the providers that are not reached over HTTP.
pub(crate) fn of(provider: Provider) -> Option<&'static dyn WireFormat> {
    match provider {
        Provider::OpenaiCompatible => Some(&ChatCompletions::COMPATIBLE),
        Provider::Openai => Some(&responses::Responses),
        Provider::Anthropic => Some(&anthropic::Messages),
        Provider::Gemini => Some(&gemini::GenerateContent),
        Provider::Ollama => Some(&ollama::Chat),
        Provider::Builtin | Provider::Codex | Provider::Acp => None,
    }
}

pub(crate) trait WireFormat: Sync {
    fn dialect(&self) -> Dialect;

    fn chat_path(&self, model_name: &str) -> Path;

    fn body(&self, request: &ModelRequest, options: &BodyOptions) -> Value;

    /// The headers that this body needs, beside those of every request.
    fn headers_for(&self, _body: &Value) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn decoder(&self) -> Box<dyn Decoder>;

    fn list_path(&self) -> Path {
        Path::new(&["models"])
    }

    /// Leaves out the models that the list itself marks as unable to chat. Most lists are like OpenAI's.
    fn read_list(&self, list: &Value) -> serde_json::Result<Vec<ListedModel>> {
        openai_models::read(list)
    }

    /// The format to speak to a server that lacks this one.
    fn fallback(&self) -> Option<&'static dyn WireFormat> {
        None
    }
}

/// The fixed facts of a format.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// Stored with the data that must be sent back, so it never changes.
    pub name: &'static str,
    /// The segment that is added to an address without one.
    pub version: &'static str,
    /// An address may name any version, anywhere in its path.
    pub takes_any_version: bool,
    /// The endings of an address that names the endpoint itself.
    pub endpoints: &'static [&'static str],
    /// The header for the key, and what comes before the key in it.
    pub key_header: (&'static str, &'static str),
    pub headers: &'static [(&'static str, &'static str)],
    /// The stream is a JSON text on each line, and not server-sent events.
    pub streams_lines: bool,
    pub max_tools: usize,
}

/// What the other formats are told apart from.
const OPENAI_DIALECT: Dialect = Dialect {
    name: "Openai",
    version: "v1",
    takes_any_version: true,
    endpoints: &["/chat/completions", "/responses"],
    key_header: ("authorization", "Bearer "),
    headers: &[],
    streams_lines: false,
    max_tools: 128,
};

/// A place under the API's root.
pub(crate) struct Path {
    pub segments: Vec<String>,
    pub query: Option<(&'static str, &'static str)>,
}

impl Path {
    pub fn new(segments: &[&str]) -> Self {
        Self { segments: segments.iter().map(|&segment| segment.to_owned()).collect(), query: None }
    }

    fn with_query(self, name: &'static str, value: &'static str) -> Self {
        Self { query: Some((name, value)), ..self }
    }
}

pub(crate) trait Decoder: Send {
    fn frame(&mut self, frame: &Value, output: &mut Output) -> serde_json::Result<()>;

    /// Hands over what was held back until the stream's end.
    fn finish(&mut self, _output: &mut Output) {}
}

/// A field that servers also leave out, or fill with null or with another type. It then has its default.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lax<T>(pub T);

impl<'de, T: DeserializeOwned + Default> Deserialize<'de> for Lax<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Read as an option, since that is what lets serde do without a field.
        let value = Option::<Value>::deserialize(deserializer)?;
        Ok(Self(value.and_then(|value| T::deserialize(value).ok()).unwrap_or_default()))
    }
}

/// A size in tokens, where a list gives one. Some give zero for "not known".
pub(crate) type Size = Lax<Option<std::num::NonZeroU32>>;

impl Size {
    pub fn tokens_in(value: &Value) -> Option<u32> {
        Self::deserialize(value).ok()?.tokens()
    }

    pub fn tokens(self) -> Option<u32> {
        self.0.map(Into::into)
    }
}
