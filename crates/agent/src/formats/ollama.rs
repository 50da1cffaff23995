//! Ollama's own `/api/chat`, since its compatible endpoint cannot set the size of the context.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skilldock_protocol::{ThinkingLevel, Usage};

use super::output::NO_REPLAY;
use super::{BodyOptions, Decoder, Dialect, Feature, Lax, OPENAI_DIALECT, Output, Path, WireFormat, chat_completions};
use crate::{AssistantMessage, Ending, ListedModel, Message, ModelRequest, NamedResult, Part, UserContent};

pub(super) struct Chat;

/// Marks thinking as this model's own. It needs nothing else back.
#[derive(Serialize, Deserialize)]
struct OwnThinking {}

impl WireFormat for Chat {
    fn dialect(&self) -> Dialect {
        Dialect {
            name: "Ollama",
            version: "api",
            takes_any_version: false,
            endpoints: &["/chat"],
            streams_lines: true,
            ..OPENAI_DIALECT
        }
    }

    fn chat_path(&self, _model_name: &str) -> Path {
        Path::new(&["chat"])
    }

    fn body(&self, request: &ModelRequest, options: &BodyOptions) -> Value {
        let mut body = json!({
            "model": request.model_name,
            "messages": chat_completions::messages(request, options, written),
            "stream": true,
            // Without these, a long prompt is cut, and a long answer pushes the prompt out, both without a word.
            "truncate": false,
            "shift": false,
            "options": { "num_ctx": options.context_window },
        });
        if let Some(limit) = options.max_output_tokens {
            body["options"]["num_predict"] = limit.into();
        }
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(chat_completions::tool).collect();
        }
        match options.thinking {
            ThinkingLevel::Auto => {}
            ThinkingLevel::Off => body["think"] = false.into(),
            _ if !options.allows(Feature::NamedLevels) => body["think"] = true.into(),
            ThinkingLevel::Xhigh => body["think"] = "high".into(),
            _ => body["think"] = options.effort().into(),
        }
        body
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Stream>::default()
    }

    fn list_path(&self) -> Path {
        Path::new(&["tags"])
    }

    fn read_list(&self, list: &Value) -> serde_json::Result<Vec<ListedModel>> {
        let entries = Tags::deserialize(list)?.models.into_iter().flatten();
        Ok(entries.map(|entry| ListedModel { id: entry.name, ..ListedModel::default() }).collect())
    }
}

fn written(message: &Message, is_in_tool_loop: bool, options: &BodyOptions) -> Vec<Value> {
    let result = |it: &NamedResult| json!({ "role": "tool", "tool_name": it.name, "content": it.result.result });
    match message {
        Message::User(content) => vec![user(content)],
        Message::Assistant(said) => vec![assistant(said, is_in_tool_loop, options)],
        Message::ToolResults(results) => {
            results.iter().map(result).chain(NamedResult::images_as_message(results).as_ref().map(user)).collect()
        }
    }
}

fn user(UserContent { text, images }: &UserContent) -> Value {
    let mut message = json!({ "role": "user", "content": text });
    if !images.is_empty() {
        message["images"] = images.iter().map(|image| &*image.base64).collect();
    }
    message
}

fn assistant(said: &AssistantMessage, is_in_tool_loop: bool, options: &BodyOptions) -> Value {
    let mut message = json!({ "role": "assistant", "content": said.text() });
    let thoughts = said.parts.iter().filter_map(|part| match part {
        Part::Thinking { text, replay } => options.origin.open(replay.as_ref()).map(|OwnThinking {}| text.as_str()),
        _ => None,
    });
    let thinking: String = thoughts.collect();
    if is_in_tool_loop && !thinking.is_empty() {
        message["thinking"] = thinking.into();
    }
    let calls = said.calls().map(|call| json!({ "function": { "name": call.name, "arguments": call.arguments } }));
    let calls: Vec<Value> = calls.collect();
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    message
}

/// The answer of `/api/tags`.
#[derive(Deserialize)]
pub(crate) struct Tags {
    /// Null when there are none, but never left out.
    #[serde(deserialize_with = "Option::deserialize")]
    pub models: Option<Vec<Tag>>,
}

#[derive(Deserialize)]
pub(crate) struct Tag {
    name: String,
    pub digest: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    message: Option<Said>,
    done: bool,
    done_reason: Lax<String>,
    prompt_eval_count: Lax<u64>,
    eval_count: Lax<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Said {
    content: Lax<String>,
    thinking: Lax<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
struct Call {
    id: Lax<String>,
    function: Function,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Function {
    name: String,
    arguments: Value,
}

#[derive(Default)]
struct Stream {
    is_thinking: bool,
}

impl Decoder for Stream {
    fn frame(&mut self, frame: &Value, output: &mut Output) -> serde_json::Result<()> {
        let chunk = Chunk::deserialize(frame)?;
        let Said { content: Lax(text), thinking: Lax(thinking), tool_calls } = chunk.message.unwrap_or_default();
        let calls = tool_calls.unwrap_or_default();
        self.is_thinking |= !thinking.is_empty();
        output.thinking(&thinking);
        if (!text.is_empty() || !calls.is_empty()) && std::mem::take(&mut self.is_thinking) {
            output.end_thinking(OwnThinking {});
        }
        output.text(&text);
        for Call { id, function } in calls {
            output.whole_call(&id.0, &function.name, &function.arguments, NO_REPLAY);
        }
        if chunk.done {
            let (input_tokens, output_tokens) = (chunk.prompt_eval_count.0, chunk.eval_count.0);
            output.usage(Usage { input_tokens, output_tokens, ..Usage::default() });
            output.ending = Some(if chunk.done_reason.0 == "length" { Ending::OutputLimit } else { Ending::Complete });
            output.closed = true;
        }
        Ok(())
    }
}
