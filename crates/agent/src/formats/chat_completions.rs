//! Chat completions, in all the ways that compatible servers bend them.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use skilldock_protocol::{Quirk, ThinkingLevel, Usage};

use super::output::arguments_text;
use super::{BodyOptions, Decoder, Dialect, Failure, Feature, Lax, OPENAI_DIALECT, Output, Path, WireFormat};
use crate::{AssistantMessage, Ending, Message, ModelRequest, NamedResult, Part, ToolSpec, UserContent};

const BEFORE_IMAGES: &str = "[The results' images follow.]";
const SHORT_ID_CHARS: usize = 9;

pub(crate) struct ChatCompletions {
    name: &'static str,
    output_limit_key: &'static str,
}

impl ChatCompletions {
    pub const COMPATIBLE: Self = Self { name: "OpenaiCompatible", output_limit_key: "max_tokens" };
    pub const OPENAI: Self = Self { name: OPENAI_DIALECT.name, output_limit_key: "max_completion_tokens" };
}

/// What comes back with a stretch of reasoning.
#[derive(Default, Serialize, Deserialize)]
struct Reasoning {
    /// The field that its text came in.
    field: Option<String>,
    /// OpenRouter's `reasoning_details`, which hold the signatures.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    details: Vec<Map<String, Value>>,
}

impl WireFormat for ChatCompletions {
    fn dialect(&self) -> Dialect {
        Dialect { name: self.name, ..OPENAI_DIALECT }
    }

    fn chat_path(&self, _model_name: &str) -> Path {
        Path::new(&["chat", "completions"])
    }

    fn body(&self, request: &ModelRequest, options: &BodyOptions) -> Value {
        let mut messages = messages(request, options, written);
        if options.has(Quirk::CacheMarkersForClaude) && request.model_name.contains("anthropic/") {
            mark_for_cache(&mut messages);
        }
        let mut body = json!({ "model": request.model_name, "messages": messages, "stream": true });
        if options.allows(Feature::UsageOption) {
            body["stream_options"] = json!({ "include_usage": true });
        }
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(tool).collect();
        }
        match options.thinking {
            ThinkingLevel::Auto => {}
            ThinkingLevel::Off if options.has(Quirk::ThinkingSwitch) => {
                body["thinking"] = json!({ "type": "disabled" });
            }
            _ => body["reasoning_effort"] = options.effort().unwrap_or("none").into(),
        }
        if let Some(limit) = options.max_output_tokens {
            body[self.output_limit_key] = limit.into();
        }
        body
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Stream>::default()
    }
}

pub(super) fn tool(tool: &ToolSpec) -> Value {
    let function = json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
    json!({ "type": "function", "function": function })
}

/// Gives the entries for one message. It is told whether that is part of a tool loop.
type Writer = fn(&Message, bool, &BodyOptions) -> Vec<Value>;

pub(super) fn messages(request: &ModelRequest, options: &BodyOptions, write: Writer) -> Vec<Value> {
    let system = (!request.system.is_empty()).then(|| json!({ "role": "system", "content": request.system }));
    let entries = |(position, message)| write(message, request.is_in_tool_loop(position), options);
    system.into_iter().chain(request.messages.iter().enumerate().flat_map(entries)).collect()
}

fn written(message: &Message, is_in_tool_loop: bool, options: &BodyOptions) -> Vec<Value> {
    match message {
        Message::User(content) => vec![user(content)],
        Message::Assistant(said) => vec![assistant(said, is_in_tool_loop, options)],
        Message::ToolResults(results) => {
            let mut messages: Vec<Value> = results.iter().map(|named| result(named, options)).collect();
            if let Some(images) = NamedResult::images_as_message(results) {
                if !options.allows(Feature::UserAfterResults) {
                    messages.push(json!({ "role": "assistant", "content": BEFORE_IMAGES }));
                }
                messages.push(user(&images));
            }
            messages
        }
    }
}

fn result(NamedResult { result, .. }: &NamedResult, options: &BodyOptions) -> Value {
    json!({ "role": "tool", "tool_call_id": call_id(&result.call_id, options), "content": result.result })
}

/// Plain text unless there are images, since not every server takes a list of parts.
fn user(UserContent { text, images }: &UserContent) -> Value {
    if images.is_empty() {
        return json!({ "role": "user", "content": text });
    }
    let images = images.iter().map(|image| json!({ "type": "image_url", "image_url": { "url": image.data_url() } }));
    json!({ "role": "user", "content": images.chain([json!({ "type": "text", "text": text })]).collect::<Value>() })
}

fn assistant(said: &AssistantMessage, is_in_tool_loop: bool, options: &BodyOptions) -> Value {
    let mut message = json!({ "role": "assistant", "content": Some(said.text()).filter(|text| !text.is_empty()) });
    let mut all_details = Vec::new();
    // Reasoning returns in the field that it came in, and to no server that did not send it.
    for part in said.parts.iter().filter(|_| is_in_tool_loop && options.allows(Feature::ReasoningReplay)) {
        let Part::Thinking { text, replay } = part else { continue };
        let Reasoning { field, details } = options.origin.open(replay.as_ref()).unwrap_or_default();
        if let Some(field) = field {
            message[&field] = format!("{}{text}", message[&field].as_str().unwrap_or_default()).into();
        }
        all_details.extend(details);
    }
    if !all_details.is_empty() && options.allows(Feature::SignedThinking) {
        message["reasoning_details"] = json!(all_details);
    }
    let needs_reasoning = options.has(Quirk::ReasoningOnEveryStep) || !options.allows(Feature::StepsWithoutReasoning);
    if needs_reasoning && message.get("reasoning_content").is_none() {
        message["reasoning_content"] = "".into();
    }
    let calls = said.calls().map(|call| {
        let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
        let mut entry = json!({ "id": call_id(&call.call_id, options), "type": "function", "function": function });
        if let Some(extra) = options.origin.open::<Value>(call.replay.as_ref()) {
            entry["extra_content"] = extra;
        }
        entry
    });
    let calls: Vec<Value> = calls.collect();
    if !calls.is_empty() {
        message["tool_calls"] = calls.into();
    }
    message
}

/// Mistral takes only nine letters and digits, so there another provider's id becomes its hash.
fn call_id(id: &str, options: &BodyOptions) -> String {
    let is_short = id.len() == SHORT_ID_CHARS && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if is_short || (options.allows(Feature::AnyCallIds) && !options.has(Quirk::NineCharacterCallIds)) {
        return id.to_owned();
    }
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    format!("{:016x}", hasher.finish())[..SHORT_ID_CHARS].to_owned()
}

/// Marks the system prompt, the person's last message and the request's last message.
fn mark_for_cache(messages: &mut [Value]) {
    let last_of = |role: &str| messages.iter().rposition(|message| message["role"] == role);
    for position in [last_of("system"), last_of("user"), messages.len().checked_sub(1)].into_iter().flatten() {
        let content = &mut messages[position]["content"];
        if content.is_string() {
            *content = json!([{ "type": "text", "text": content.take() }]);
        }
        if let Some(part) = content.as_array_mut().and_then(|parts| parts.last_mut()) {
            part["cache_control"] = json!({ "type": "ephemeral" });
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Lax<ChunkUsage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choice {
    delta: Option<Delta>,
    /// A server that ignores `stream` sends the whole message at once.
    message: Option<Delta>,
    finish_reason: Lax<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Delta {
    content: Option<Content>,
    refusal: Lax<String>,
    reasoning_content: Lax<String>,
    reasoning: Lax<String>,
    reasoning_details: Lax<Vec<Map<String, Value>>>,
    tool_calls: Option<Vec<CallDelta>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    /// As Mistral's reasoning models send it.
    Parts(Vec<ContentPart>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContentPart {
    text: Lax<String>,
    thinking: Lax<Vec<ContentPart>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CallDelta {
    index: Lax<Option<u64>>,
    id: Lax<String>,
    function: Lax<FunctionDelta>,
    /// Where Gemini's compatible endpoint puts a thought signature.
    extra_content: Lax<Option<Map<String, Value>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FunctionDelta {
    name: Lax<String>,
    arguments: Value,
}

#[derive(Default, Deserialize)]
struct ChunkUsage {
    prompt_tokens: Lax<u64>,
    completion_tokens: Lax<u64>,
    total_tokens: Lax<u64>,
    prompt_tokens_details: Lax<InputDetails>,
}

#[derive(Default, Deserialize)]
pub(super) struct InputDetails {
    pub cached_tokens: Lax<u64>,
    pub cache_write_tokens: Lax<u64>,
}

#[derive(Default)]
struct Stream {
    calls: Vec<PartialCall>,
    /// That of the open stretch of thinking.
    reasoning: Reasoning,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    extra: Option<Map<String, Value>>,
}

impl PartialCall {
    fn is_whole(&self) -> bool {
        serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
    }

    /// An index may be missing or shared, and an id missing or repeated, so no one field tells calls apart.
    fn is_continued_by(&self, id: &str, name: &str, arguments: &str) -> bool {
        if name.is_empty() || self.name.is_empty() {
            return true;
        }
        let other_id = !id.is_empty() && !self.id.is_empty() && id != self.id;
        let starts_over = (id.is_empty() || !arguments.trim().is_empty()) && self.is_whole();
        !other_id && name == self.name && !starts_over
    }
}

impl Decoder for Stream {
    fn frame(&mut self, frame: &Value, output: &mut Output) -> serde_json::Result<()> {
        let Chunk { choices, usage: Lax(usage) } = Chunk::deserialize(frame)?;
        match choices.into_iter().flatten().next() {
            Some(choice) => self.choice(choice, output),
            // Usage with no choices comes last of all, so it ends an answer that has no finish reason.
            None if usage.completion_tokens.0 > 0 => output.ending = output.ending.or(Some(Ending::Complete)),
            None => {}
        }
        output.usage(Usage {
            input_tokens: usage.prompt_tokens.0,
            // Where reasoning is left out of the completion's count, it is still in the total.
            output_tokens: usage.completion_tokens.0.max(usage.total_tokens.0.saturating_sub(usage.prompt_tokens.0)),
            cached_input_tokens: usage.prompt_tokens_details.0.cached_tokens.0,
            cache_write_tokens: usage.prompt_tokens_details.0.cache_write_tokens.0,
            estimated: false,
        });
        Ok(())
    }

    fn finish(&mut self, output: &mut Output) {
        self.end_thinking(output);
        if !self.calls.is_empty() && self.calls.iter().all(PartialCall::is_whole) {
            output.ending.get_or_insert(Ending::Complete);
        }
        for call in self.calls.drain(..) {
            output.call(&call.id, &call.name, &call.arguments, call.extra);
        }
    }
}

impl Stream {
    fn choice(&mut self, choice: Choice, output: &mut Output) {
        let delta = choice.delta.or(choice.message).unwrap_or_default();
        let fields = [("reasoning_content", delta.reasoning_content.0), ("reasoning", delta.reasoning.0)];
        if let Some((field, text)) = fields.into_iter().find(|(_, text)| !text.is_empty()) {
            self.reasoning.field = Some(field.to_owned());
            output.thinking(&text);
        }
        delta.reasoning_details.0.into_iter().for_each(|detail| self.detail(detail, output));
        match delta.content {
            Some(Content::Text(text)) => self.text(&text, output),
            Some(Content::Parts(parts)) => {
                for part in parts {
                    part.thinking.0.iter().for_each(|thought| output.thinking(&thought.text.0));
                    self.text(&part.text.0, output);
                }
            }
            None => {}
        }
        self.text(&delta.refusal.0, output);
        delta.tool_calls.into_iter().flatten().for_each(|call| self.call(call, output));
        match choice.finish_reason.0.as_str() {
            "" => {}
            "length" | "model_length" => output.ending = Some(Ending::OutputLimit),
            "content_filter" => output.ending = Some(Ending::ContentFilter),
            reason @ ("error" | "insufficient_system_resource") => {
                output.failure = Some(Failure::Final(reason.to_owned()));
            }
            _ => output.ending = output.ending.or(Some(Ending::Complete)),
        }
    }

    fn text(&mut self, text: &str, output: &mut Output) {
        if !text.is_empty() {
            // Details alone wait for the end, so that a late signature does not cut the text in two.
            if self.reasoning.field.is_some() {
                self.end_thinking(output);
            }
            output.text(text);
        }
    }

    fn end_thinking(&mut self, output: &mut Output) {
        if self.reasoning.field.is_some() || !self.reasoning.details.is_empty() {
            output.end_thinking(std::mem::take(&mut self.reasoning));
        }
    }

    /// Joins the pieces of a text or a summary, since a signature is valid only for the whole.
    fn detail(&mut self, detail: Map<String, Value>, output: &mut Output) {
        const GROWING: [&str; 2] = ["text", "summary"];
        output.bytes += detail.values().filter_map(Value::as_str).map(str::len).sum::<usize>();
        let is_same =
            |last: &&mut Map<String, Value>| ["type", "index"].iter().all(|&key| last.get(key) == detail.get(key));
        let is_whole = detail.contains_key("data");
        let Some(last) = self.reasoning.details.last_mut().filter(|last| !is_whole && is_same(last)) else {
            return self.reasoning.details.push(detail);
        };
        for (key, value) in detail.into_iter().filter(|(_, value)| !value.is_null() && value != "") {
            match (last.get_mut(&key), value) {
                (Some(Value::String(text)), Value::String(more)) if GROWING.contains(&key.as_str()) => {
                    text.push_str(&more);
                }
                (_, value) => drop(last.insert(key, value)),
            }
        }
    }

    fn call(&mut self, delta: CallDelta, output: &mut Output) {
        let CallDelta { index: Lax(index), id: Lax(id), function: Lax(function), extra_content: Lax(extra) } = delta;
        let (name, arguments) = (function.name.0, arguments_text(&function.arguments));
        let at_index = |call: &PartialCall| index.is_none() || call.index.is_none() || call.index == index;
        let known = self.calls.iter().rposition(|call| at_index(call) && !id.is_empty() && call.id == id);
        let continued = known
            .or_else(|| self.calls.iter().rposition(at_index))
            .filter(|&position| self.calls[position].is_continued_by(&id, &name, &arguments));
        let position = continued.unwrap_or_else(|| {
            output.calls += 1;
            self.calls.push(PartialCall { index, ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[position];
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                output.bytes += value.len();
                *field = value;
            }
        }
        call.arguments.push_str(&arguments);
        output.bytes += arguments.len();
        call.extra = extra.or(call.extra.take());
    }
}
