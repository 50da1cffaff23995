//! Requests for chat completions, as OpenAI and compatible servers take them.

use serde_json::{Value, json};
use skilldock_protocol::ThinkingLevel;

use super::{BodyOptions, level_name, text_of};
use crate::{AssistantMessage, Message, ModelRequest, ToolSpec, UserContent};

pub(super) fn body(request: &ModelRequest, options: &BodyOptions, output_limit_key: &str) -> Value {
    let mut messages = Vec::new();
    if !request.system.is_empty() {
        messages.push(json!({ "role": "system", "content": request.system }));
    }
    for message in &request.messages {
        match message {
            Message::User(content) => messages.push(json!({ "role": "user", "content": user_content(content) })),
            Message::Assistant(said) => messages.push(assistant(said, options)),
            Message::ToolResults(results) => messages.extend(results.iter().map(
                |named| json!({ "role": "tool", "tool_call_id": named.result.call_id, "content": named.result.result }),
            )),
        }
    }
    let mut body = json!({ "model": request.model_name, "messages": messages, "stream": true });
    if options.ask_for_usage {
        body["stream_options"] = json!({ "include_usage": true });
    }
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(tool).collect();
    }
    if options.thinking != ThinkingLevel::Auto {
        body["reasoning_effort"] = level_name(options.thinking).unwrap_or("none").into();
    }
    if let Some(limit) = options.max_output_tokens {
        body[output_limit_key] = limit.into();
    }
    body
}

pub(super) fn tool(tool: &ToolSpec) -> Value {
    let function = json!({ "name": tool.name, "description": tool.description, "parameters": tool.parameters });
    json!({ "type": "function", "function": function })
}

/// Plain text unless there are images, since not every server takes a list of parts.
fn user_content(UserContent { text, images }: &UserContent) -> Value {
    if images.is_empty() {
        return text.as_str().into();
    }
    let images = images.iter().map(|image| {
        let url = format!("data:{};base64,{}", image.media_type, image.base64);
        json!({ "type": "image_url", "image_url": { "url": url } })
    });
    images.chain([json!({ "type": "text", "text": text })]).collect()
}

fn assistant(said: &AssistantMessage, options: &BodyOptions) -> Value {
    let content = Some(&said.text).filter(|text| !text.is_empty());
    let mut message = json!({ "role": "assistant", "content": content });
    // Reasoning returns in the field that it came in, and to no server that did not send it.
    for thought in said.thoughts.iter().filter(|_| options.replay_reasoning) {
        if let Some(field) = options.origin.open(&thought.replay).and_then(|data| data["field"].as_str()) {
            message[field] = format!("{}{}", text_of(&message[field]), thought.text).into();
        }
    }
    if !said.calls.is_empty() {
        let calls = said.calls.iter().map(|call| {
            let function = json!({ "name": call.name, "arguments": call.arguments.to_string() });
            let mut entry = json!({ "id": call.call_id, "type": "function", "function": function });
            if let Some(extra) = call.replay.as_ref().and_then(|replay| options.origin.open(replay)) {
                entry["extra_content"] = extra.clone();
            }
            entry
        });
        message["tool_calls"] = calls.collect();
    }
    message
}
