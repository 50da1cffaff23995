//! Anthropic's Messages API.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use skilldock_protocol::ThinkingLevel;

use super::{BodyOptions, Decoder, Origin, Output, count_of, level_name, text_of, thinking_budget};
use crate::{AssistantMessage, Ending, Message, ModelRequest, UserContent};

/// The API insists on a limit, and every current model allows this one.
const DEFAULT_OUTPUT_TOKENS: u32 = 32_000;
const MIN_THINKING_BUDGET: u32 = 1024;
const FIRST_ADAPTIVE_VERSION: (u8, u8) = (4, 6);

pub(super) fn body(request: &ModelRequest, options: &BodyOptions) -> Value {
    // Only this turn's thinking is needed, and a signature may not outlive a change of the system prompt.
    let turn_start = request.messages.iter().rposition(|message| matches!(message, Message::User(_)));
    let messages = request.messages.iter().enumerate().map(|(position, message)| match message {
        Message::User(content) => user(content),
        Message::Assistant(said) => assistant(said, (Some(position) > turn_start).then_some(options.origin)),
        Message::ToolResults(results) => {
            let blocks = results.iter().map(|named| &named.result).map(|result| {
                json!({
                    "type": "tool_result",
                    "tool_use_id": result.call_id,
                    "content": result.result,
                    "is_error": !result.ok,
                })
            });
            json!({ "role": "user", "content": blocks.collect::<Value>() })
        }
    });
    let max_tokens = options.max_output_tokens.unwrap_or(DEFAULT_OUTPUT_TOKENS);
    let mut body = json!({ "model": request.model_name, "max_tokens": max_tokens, "stream": true });
    body["messages"] = messages.collect();
    if !request.system.is_empty() {
        body["system"] = json!([{ "type": "text", "text": request.system }]);
    }
    if !request.tools.is_empty() {
        let tools = request.tools.iter();
        body["tools"] = tools
            .map(|tool| json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters }))
            .collect();
    }
    mark_for_cache(&mut body, &request.messages);
    match options.thinking {
        ThinkingLevel::Auto => {}
        ThinkingLevel::Off => body["thinking"] = json!({ "type": "disabled" }),
        level if thinks_adaptively(&request.model_name) => {
            // Newer models leave their thinking out of the stream unless asked for it.
            body["thinking"] = json!({ "type": "adaptive", "display": "summarized" });
            body["output_config"] = json!({ "effort": level_name(level) });
        }
        level => {
            // Thinking counts against the output limit, so some of that is left for the answer.
            let budget = thinking_budget(level).min(max_tokens / 4 * 3).max(MIN_THINKING_BUDGET);
            body["thinking"] = json!({ "type": "enabled", "budget_tokens": budget });
        }
    }
    body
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

/// Reads the version from names such as `claude-opus-4-6` and `claude-3-7-sonnet-20250219`.
fn thinks_adaptively(model_name: &str) -> bool {
    let Some((_, rest)) = model_name.split_once("claude") else { return false };
    let mut numbers = rest.split(['-', '.', '@']).filter_map(|part| part.parse::<u8>().ok());
    numbers.next().is_none_or(|major| (major, numbers.next().unwrap_or(0)) >= FIRST_ADAPTIVE_VERSION)
}

/// Always blocks, so that a message is the same with a marker and without.
fn user(UserContent { text, images }: &UserContent) -> Value {
    let images = images.iter().map(|image| {
        let source = json!({ "type": "base64", "media_type": image.media_type, "data": &*image.base64 });
        json!({ "type": "image", "source": source })
    });
    json!({ "role": "user", "content": images.chain([json!({ "type": "text", "text": text })]).collect::<Value>() })
}

fn assistant(said: &AssistantMessage, replay_to: Option<&Origin>) -> Value {
    let thoughts = said.thoughts.iter().filter_map(|thought| {
        let mut block = replay_to?.open(&thought.replay)?.clone();
        if block["type"] == "thinking" {
            block["thinking"] = thought.text.as_str().into();
        }
        Some(block)
    });
    let text = (!said.text.is_empty()).then(|| json!({ "type": "text", "text": said.text }));
    let calls = said
        .calls
        .iter()
        .map(|call| json!({ "type": "tool_use", "id": call.call_id, "name": call.name, "input": call.arguments }));
    json!({ "role": "assistant", "content": thoughts.chain(text).chain(calls).collect::<Value>() })
}

#[derive(Default)]
pub(super) struct Stream {
    /// By index. Only the signature of thinking is kept here, and only the input of a call.
    open: BTreeMap<u64, (Value, String)>,
    /// Fresh input, input written to the cache, input read from it, and output.
    tokens: [u64; 4],
}

impl Decoder for Stream {
    fn frame(&mut self, frame: &Value, output: &mut Output) {
        let index = count_of(&frame["index"]);
        let delta = &frame["delta"];
        match text_of(&frame["type"]) {
            "message_start" => self.usage(&frame["message"]["usage"], output),
            "content_block_start" => {
                let block = &frame["content_block"];
                output.text(text_of(&block["text"]));
                output.thinking(text_of(&block["thinking"]));
                output.calls += usize::from(block["type"] == "tool_use");
                output.bytes += text_of(&block["name"]).len() + text_of(&block["data"]).len();
                self.open.insert(index, (block.clone(), text_of(&block["signature"]).to_owned()));
            }
            "content_block_delta" => {
                output.text(text_of(&delta["text"]));
                output.thinking(text_of(&delta["thinking"]));
                if let Some((_, gathered)) = self.open.get_mut(&index) {
                    let piece = text_of(delta.get("partial_json").unwrap_or(&delta["signature"]));
                    output.bytes += piece.len();
                    gathered.push_str(piece);
                }
            }
            "content_block_stop" => {
                if let Some((block, gathered)) = self.open.remove(&index) {
                    close_block(block, &gathered, output);
                }
            }
            "message_delta" => {
                self.usage(&frame["usage"], output);
                output.ending = match text_of(&delta["stop_reason"]) {
                    "" => output.ending,
                    "max_tokens" | "model_context_window_exceeded" => Some(Ending::OutputLimit),
                    "refusal" => Some(Ending::ContentFilter),
                    _ => Some(Ending::Complete),
                };
            }
            "message_stop" => output.closed = true,
            _ => {}
        }
    }
}

impl Stream {
    fn usage(&mut self, usage: &Value, output: &mut Output) {
        let keys = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"];
        for (count, key) in self.tokens.iter_mut().zip(keys) {
            *count = count_of(&usage[key]).max(*count);
        }
        let [fresh, written, cached, produced] = self.tokens;
        output.usage(fresh.saturating_add(written).saturating_add(cached), produced, cached);
    }
}

fn close_block(block: Value, gathered: &str, output: &mut Output) {
    match text_of(&block["type"]) {
        "thinking" => output.end_thinking(json!({ "type": "thinking", "signature": gathered })),
        "redacted_thinking" => output.end_thinking(block),
        "tool_use" => {
            let input = if gathered.is_empty() { &block["input"].to_string() } else { gathered };
            output.call(text_of(&block["id"]), text_of(&block["name"]), input, None);
        }
        _ => {}
    }
}
