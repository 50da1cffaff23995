//! Ollama's own `/api/chat`, since its compatible endpoint cannot set the size of the context.

use serde_json::{Value, json};
use skilldock_protocol::ThinkingLevel;

use super::{BodyOptions, Decoder, Output, count_of, items_of, level_name, openai, text_of};
use crate::{Ending, Message, ModelRequest};

const MIN_CONTEXT_TOKENS: u64 = 8192;
const ROOM_FOR_ANSWER_TOKENS: u32 = 4096;
/// Half the usual figure, as code and many languages take more tokens than English prose.
const DENSE_BYTES_PER_TOKEN: u64 = 2;

/// Room for the request and its answer. It grows by doubling, because Ollama reloads the model at each change.
pub(crate) fn context_window(request: &ModelRequest, max_output_tokens: Option<u32>, limit: Option<u32>) -> u32 {
    let answer = u64::from(max_output_tokens.unwrap_or(ROOM_FOR_ANSWER_TOKENS));
    let needed = request.text_bytes() / DENSE_BYTES_PER_TOKEN + request.image_tokens() + answer;
    let window = u32::try_from(needed.max(MIN_CONTEXT_TOKENS).next_power_of_two()).unwrap_or(u32::MAX);
    limit.map_or(window, |limit| window.min(limit))
}

pub(super) fn body(request: &ModelRequest, options: &BodyOptions) -> Value {
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(json!({ "role": "system", "content": request.system }));
    }
    for message in &request.messages {
        match message {
            Message::User(content) => {
                let mut message = json!({ "role": "user", "content": content.text });
                if !content.images.is_empty() {
                    message["images"] = content.images.iter().map(|image| &*image.base64).collect();
                }
                messages.push(message);
            }
            Message::Assistant(said) => {
                let mut message = json!({ "role": "assistant", "content": said.text });
                if !said.calls.is_empty() {
                    let calls = said.calls.iter();
                    message["tool_calls"] = calls
                        .map(|call| json!({ "function": { "name": call.name, "arguments": call.arguments } }))
                        .collect();
                }
                messages.push(message);
            }
            Message::ToolResults(results) => messages.extend(
                results
                    .iter()
                    .map(|named| json!({ "role": "tool", "tool_name": named.name, "content": named.result.result })),
            ),
        }
    }
    let mut body = json!({
        "model": request.model_name,
        "messages": messages,
        "stream": true,
        // Makes a prompt that is still too long an error, where it would be cut without a word.
        "truncate": false,
        "options": { "num_ctx": options.context_window },
    });
    if let Some(limit) = options.max_output_tokens {
        body["options"]["num_predict"] = limit.into();
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(openai::tool).collect();
    }
    match options.thinking {
        ThinkingLevel::Auto => {}
        ThinkingLevel::Off => body["think"] = false.into(),
        // This family takes levels; the others are only switched on.
        level if request.model_name.contains("gpt-oss") => body["think"] = level_name(level).into(),
        _ => body["think"] = true.into(),
    }
    body
}

pub(super) struct Stream;

impl Decoder for Stream {
    fn frame(&mut self, frame: &Value, output: &mut Output) {
        let message = &frame["message"];
        output.thinking(text_of(&message["thinking"]));
        output.text(text_of(&message["content"]));
        for call in items_of(&message["tool_calls"]) {
            let function = &call["function"];
            output.whole_call(text_of(&call["id"]), text_of(&function["name"]), &function["arguments"], None);
        }
        if frame["done"] == true {
            output.usage(count_of(&frame["prompt_eval_count"]), count_of(&frame["eval_count"]), 0);
            output.ending = Some(if frame["done_reason"] == "length" { Ending::OutputLimit } else { Ending::Complete });
            output.closed = true;
        }
    }
}
