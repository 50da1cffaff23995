//! Anthropic's Messages API.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skilldock_protocol::{ThinkingLevel, Usage};

use super::openai_models::Meta;
use super::output::NO_REPLAY;
use super::{BodyOptions, Decoder, Dialect, Feature, Lax, OPENAI_DIALECT, Origin, Output, Path, Size, WireFormat};
use crate::{
    AssistantMessage, Ending, Image, ListedModel, Message, ModelEvent, ModelFacts, ModelRequest, NamedResult, Part,
    ThinkingOff,
};

/// The API insists on a limit, and every current model allows this one.
const DEFAULT_OUTPUT_TOKENS: u32 = 32_000;
const MIN_THINKING_BUDGET: u32 = 1024;
const FIRST_ADAPTIVE_VERSION: (u8, u8) = (4, 6);
const FIRST_VERSION_THINKING_BY_DEFAULT: (u8, u8) = (5, 0);

pub(super) struct Messages;

/// What comes back with thinking.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Signed {
    Thinking { signature: String },
    RedactedThinking { data: String },
}

impl WireFormat for Messages {
    fn dialect(&self) -> Dialect {
        Dialect {
            name: "Anthropic",
            takes_any_version: false,
            endpoints: &["/messages"],
            key_header: ("x-api-key", ""),
            headers: &[("anthropic-version", "2023-06-01")],
            max_tools: 512,
            ..OPENAI_DIALECT
        }
    }

    fn chat_path(&self, _model_name: &str) -> Path {
        Path::new(&["messages"])
    }

    fn body(&self, request: &ModelRequest, options: &BodyOptions) -> Value {
        // Only this turn's thinking is needed, and a signature may not outlive a change of the system prompt.
        let turn_start = request.messages.iter().rposition(|message| matches!(message, Message::User(_)));
        let replays = |position| Some(position) > turn_start && options.allows(Feature::SignedThinking);
        let messages = request.messages.iter().enumerate().map(|(position, message)| match message {
            Message::User(content) => json!({ "role": "user", "content": blocks(&content.text, &content.images) }),
            Message::Assistant(said) => assistant(said, replays(position).then_some(options.origin)),
            Message::ToolResults(results) => {
                json!({ "role": "user", "content": results.iter().map(result).collect::<Value>() })
            }
        });
        let max_tokens = options.max_output_tokens.unwrap_or_else(|| output_limit(request, options.facts));
        let mut body = json!({ "model": request.model_name, "max_tokens": max_tokens, "stream": true });
        body["messages"] = messages.collect();
        if !request.system.is_empty() {
            body["system"] = json!([{ "type": "text", "text": request.system }]);
        }
        if !request.tools.is_empty() {
            let tools = request.tools.iter();
            body["tools"] = tools
                .map(|it| json!({ "name": it.name, "description": it.description, "input_schema": it.parameters }))
                .collect();
        }
        mark_for_cache(&mut body, &request.messages);
        ask_for_thinking(&mut body, &request.model_name, max_tokens, options);
        body
    }

    fn headers_for(&self, body: &Value) -> &'static [(&'static str, &'static str)] {
        match body["thinking"].get("block_binding") {
            Some(_) => &[("anthropic-beta", "thinking-binding-controls-2026-08-01")],
            None => &[],
        }
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Stream>::default()
    }

    fn list_path(&self) -> Path {
        Path::new(&["models"]).with_query("limit", "1000")
    }

    fn read_list(&self, list: &Value) -> serde_json::Result<Vec<ListedModel>> {
        let entries = Vec::<Entry>::deserialize(&list["data"])?;
        Ok(entries.into_iter().filter(|entry| entry.lifecycle.0 != "retired").map(Entry::into_model).collect())
    }
}

/// The model's own limit, as far as the context has room for it beside the request.
fn output_limit(request: &ModelRequest, facts: &ModelFacts) -> u32 {
    let Some(most) = facts.max_output_tokens else { return DEFAULT_OUTPUT_TOKENS };
    let densest_input = u32::try_from(request.estimated_tokens() * 2).unwrap_or(u32::MAX);
    let room = facts.context_tokens.map_or(most, |context| context.saturating_sub(densest_input));
    most.min(room.max(DEFAULT_OUTPUT_TOKENS))
}

fn ask_for_thinking(body: &mut Value, model_name: &str, max_tokens: u32, options: &BodyOptions) {
    let facts = options.facts;
    let is_since = |first| version(model_name).is_some_and(|version| version >= first);
    let by_default = facts.thinks_by_default.unwrap_or_else(|| is_since(FIRST_VERSION_THINKING_BY_DEFAULT));
    let is_adaptive = facts.thinks_adaptively.unwrap_or_else(|| is_since(FIRST_ADAPTIVE_VERSION));
    // Newer models leave their thinking out of the stream unless asked for it, and their words between calls too.
    let adaptive = json!({ "type": "adaptive", "display": "summarized" });
    body["thinking"] = match options.thinking {
        ThinkingLevel::Auto if by_default && options.allows(Feature::ShownThinking) => adaptive,
        ThinkingLevel::Auto => return,
        ThinkingLevel::Off if facts.thinking_off == Some(ThinkingOff::BetweenTools) => {
            json!({ "type": "between_tools" })
        }
        ThinkingLevel::Off => json!({ "type": "disabled" }),
        _ if is_adaptive => {
            body["output_config"] = json!({ "effort": options.effort() });
            adaptive
        }
        _ => {
            // Thinking counts against the output limit, so some of that is left for the answer.
            let budget = options.thinking_budget().min(max_tokens / 4 * 3).max(MIN_THINKING_BUDGET);
            json!({ "type": "enabled", "budget_tokens": budget })
        }
    };
    // A summary or a cleared result changes what came before a signed block, which these models would refuse.
    if by_default && options.thinking != ThinkingLevel::Off && options.allows(Feature::ThinkingBinding) {
        body["thinking"]["block_binding"] = json!({ "prefix_mismatch_behavior": "drop_block" });
    }
}

/// From names such as `claude-opus-4-6` and `claude-3-7-sonnet-20250219`. A Claude with no number counts as new.
fn version(model_name: &str) -> Option<(u8, u8)> {
    let (_, rest) = model_name.split_once("claude")?;
    let mut numbers = rest.split(['-', '.', '@']).filter_map(|part| part.parse::<u8>().ok());
    Some((numbers.next().unwrap_or(u8::MAX), numbers.next().unwrap_or(0)))
}

/// The API takes four markers. The one on the person's message before the last is where a new turn's request parts
/// from the previous turn's, whose thinking it leaves out.
fn mark_for_cache(body: &mut Value, messages: &[Message]) {
    let last = messages.len().saturating_sub(1);
    let earlier = messages[..last].iter().rposition(|message| matches!(message, Message::User(_)));
    let contents = earlier.into_iter().chain([last]).map(|position| format!("/messages/{position}/content"));
    for list in ["/tools".to_owned(), "/system".to_owned()].into_iter().chain(contents) {
        if let Some(block) = body.pointer_mut(&list).and_then(Value::as_array_mut).and_then(|list| list.last_mut()) {
            block["cache_control"] = json!({ "type": "ephemeral" });
        }
    }
}

/// Always blocks, so that a message is the same with a marker and without.
fn blocks(text: &str, images: &[Image]) -> Value {
    let images = images.iter().map(|image| {
        let source = json!({ "type": "base64", "media_type": image.media_type, "data": &*image.base64 });
        json!({ "type": "image", "source": source })
    });
    images.chain([json!({ "type": "text", "text": text })]).collect()
}

fn result(NamedResult { result, images, .. }: &NamedResult) -> Value {
    let content = if images.is_empty() { result.result.as_str().into() } else { blocks(&result.result, images) };
    json!({ "type": "tool_result", "tool_use_id": result.call_id, "content": content, "is_error": !result.ok })
}

fn assistant(said: &AssistantMessage, replay_to: Option<&Origin>) -> Value {
    let block = |part: &Part| match part {
        Part::Thinking { text, replay } => Some(match replay_to?.open(replay.as_ref())? {
            Signed::Thinking { signature } => json!({ "type": "thinking", "thinking": text, "signature": signature }),
            redacted @ Signed::RedactedThinking { .. } => json!(redacted),
        }),
        Part::Text { text, .. } => Some(json!({ "type": "text", "text": text })),
        Part::Call(call) => {
            Some(json!({ "type": "tool_use", "id": call.call_id, "name": call.name, "input": call.arguments }))
        }
    };
    json!({ "role": "assistant", "content": said.parts.iter().filter_map(block).collect::<Value>() })
}

#[derive(Deserialize)]
struct Entry {
    id: String,
    lifecycle: Lax<String>,
    max_input_tokens: Size,
    max_tokens: Size,
    capabilities: Lax<Capabilities>,
    /// llama-server lists its models in OpenAI's form alone.
    meta: Lax<Meta>,
}

#[derive(Default, Deserialize)]
struct Capabilities {
    thinking: ThinkingSupport,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ThinkingSupport {
    supported: Option<bool>,
    types: BTreeMap<String, Support>,
}

#[derive(Deserialize)]
struct Support {
    supported: bool,
}

impl Entry {
    fn into_model(self) -> ListedModel {
        let thinking = self.capabilities.0.thinking;
        let takes = |kind: &str| thinking.types.get(kind).map(|kind| kind.supported);
        let facts = ModelFacts {
            context_tokens: self.max_input_tokens.tokens().or(self.meta.0.n_ctx.tokens()),
            max_output_tokens: self.max_tokens.tokens(),
            thinks: thinking.supported,
            thinks_adaptively: takes("adaptive"),
            thinking_off: takes("disabled").map(|takes_disabled| match takes("between_tools") {
                _ if takes_disabled => ThinkingOff::Usual,
                Some(true) => ThinkingOff::BetweenTools,
                _ => ThinkingOff::Impossible,
            }),
            ..ModelFacts::default()
        };
        ListedModel { id: self.id, facts, is_retiring: self.lifecycle.0 == "deprecated" }
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Lax<Started>,
    },
    ContentBlockStart {
        index: u64,
        content_block: Block,
    },
    ContentBlockDelta {
        index: u64,
        delta: Delta,
    },
    ContentBlockStop {
        index: u64,
    },
    MessageDelta {
        delta: Stop,
        usage: Lax<Tokens>,
    },
    MessageStop,
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct Started {
    usage: Tokens,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        #[serde(default)]
        text: String,
    },
    Thinking {
        #[serde(default)]
        thinking: String,
        signature: Lax<String>,
    },
    RedactedThinking {
        data: String,
    },
    ToolUse {
        #[serde(default)]
        id: String,
        name: String,
        #[serde(default)]
        input: Value,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Delta {
    #[serde(rename = "text_delta")]
    Text { text: String },
    #[serde(rename = "thinking_delta")]
    Thinking { thinking: String },
    #[serde(rename = "signature_delta")]
    Signature { signature: String },
    #[serde(rename = "input_json_delta")]
    Input { partial_json: String },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stop {
    stop_reason: Lax<String>,
    stop_details: Lax<StopDetails>,
}

#[derive(Default, Deserialize)]
struct StopDetails {
    explanation: Option<String>,
}

#[derive(Default, Deserialize)]
struct Tokens {
    input_tokens: Lax<u64>,
    cache_creation_input_tokens: Lax<u64>,
    cache_read_input_tokens: Lax<u64>,
    output_tokens: Lax<u64>,
}

#[derive(Default)]
struct Stream {
    /// By index, each with the pieces of its signature or its input.
    open: BTreeMap<u64, (Block, String)>,
    /// Fresh input, input written to the cache, input read from it, and output.
    tokens: [u64; 4],
}

impl Decoder for Stream {
    fn frame(&mut self, frame: &Value, output: &mut Output) -> serde_json::Result<()> {
        match Event::deserialize(frame)? {
            Event::MessageStart { message } => self.usage(message.0.usage, output),
            Event::ContentBlockStart { index, content_block } => {
                match &content_block {
                    Block::Text { text } => output.text(text),
                    Block::Thinking { thinking, .. } => output.thinking(thinking),
                    Block::RedactedThinking { data } => output.bytes += data.len(),
                    Block::ToolUse { name, .. } => {
                        output.calls += 1;
                        output.bytes += name.len();
                    }
                    Block::Other => {}
                }
                self.open.insert(index, (content_block, String::new()));
            }
            Event::ContentBlockDelta { index, delta } => match delta {
                Delta::Text { text } => output.text(&text),
                Delta::Thinking { thinking } => output.thinking(&thinking),
                Delta::Signature { signature: piece } | Delta::Input { partial_json: piece } => {
                    output.bytes += piece.len();
                    self.open.entry(index).and_modify(|(_, gathered)| gathered.push_str(&piece));
                }
                Delta::Other => {}
            },
            Event::ContentBlockStop { index } => {
                if let Some((block, gathered)) = self.open.remove(&index) {
                    close_block(block, gathered, output);
                }
            }
            Event::MessageDelta { delta, usage } => {
                self.usage(usage.0, output);
                stop(delta, output);
            }
            Event::MessageStop => output.closed = true,
            Event::Other => {}
        }
        Ok(())
    }
}

impl Stream {
    fn usage(&mut self, new: Tokens, output: &mut Output) {
        let new = [new.input_tokens, new.cache_creation_input_tokens, new.cache_read_input_tokens, new.output_tokens];
        for (count, Lax(new)) in self.tokens.iter_mut().zip(new) {
            *count = new.max(*count);
        }
        let [fresh, cache_write_tokens, cached_input_tokens, output_tokens] = self.tokens;
        let input_tokens = fresh.saturating_add(cache_write_tokens).saturating_add(cached_input_tokens);
        output.usage(Usage { input_tokens, output_tokens, cached_input_tokens, cache_write_tokens, estimated: false });
    }
}

fn close_block(block: Block, gathered: String, output: &mut Output) {
    match block {
        Block::Thinking { signature, .. } => {
            output.end_thinking(Signed::Thinking { signature: signature.0 + &gathered })
        }
        Block::RedactedThinking { data } => output.end_thinking(Signed::RedactedThinking { data }),
        Block::ToolUse { id, name, input } => {
            output.call(&id, &name, &if gathered.is_empty() { input.to_string() } else { gathered }, NO_REPLAY);
        }
        Block::Text { .. } | Block::Other => {}
    }
}

fn stop(Stop { stop_reason, stop_details }: Stop, output: &mut Output) {
    output.ending = match stop_reason.0.as_str() {
        "" => output.ending,
        "max_tokens" | "model_context_window_exceeded" => Some(Ending::OutputLimit),
        "refusal" => Some(Ending::ContentFilter),
        _ => Some(Ending::Complete),
    };
    output.events.extend(stop_details.0.explanation.map(ModelEvent::StopExplained));
}
