//! Gemini's `streamGenerateContent`.

use serde_json::{Value, json};
use skilldock_protocol::{ThinkingLevel, ToolCall};

use super::{BodyOptions, Decoder, Origin, Output, count_of, items_of, level_name, text_of, thinking_budget};
use crate::{Ending, Message, ModelRequest, NamedResult};

pub(super) fn body(request: &ModelRequest, options: &BodyOptions) -> Value {
    let mut calls: &[ToolCall] = &[];
    let contents = request.messages.iter().map(|message| match message {
        Message::User(content) => {
            let images = content.images.iter();
            let images = images.map(|it| json!({ "inlineData": { "mimeType": it.media_type, "data": &*it.base64 } }));
            json!({ "role": "user", "parts": images.chain([json!({ "text": content.text })]).collect::<Value>() })
        }
        Message::Assistant(said) => {
            calls = &said.calls;
            let text = (!said.text.is_empty()).then(|| json!({ "text": said.text }));
            let parts = text.into_iter().chain(calls.iter().map(|call| call_part(call, options.origin)));
            json!({ "role": "model", "parts": parts.collect::<Value>() })
        }
        Message::ToolResults(results) => {
            let parts = results.iter().zip(calls).map(|(named, call)| result_part(named, call, options.origin));
            json!({ "role": "user", "parts": parts.collect::<Value>() })
        }
    });
    let mut body = json!({ "contents": contents.collect::<Value>() });
    if !request.system.is_empty() {
        body["systemInstruction"] = json!({ "parts": [{ "text": request.system }] });
    }
    if !request.tools.is_empty() {
        // `parameters` would refuse much of JSON Schema, such as `additionalProperties`.
        let declarations = request.tools.iter().map(|tool| {
            json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters })
        });
        body["tools"] = json!([{ "functionDeclarations": declarations.collect::<Value>() }]);
    }
    if options.thinking != ThinkingLevel::Auto {
        body["generationConfig"]["thinkingConfig"] = thinking_config(&request.model_name, options.thinking);
    }
    if let Some(limit) = options.max_output_tokens {
        body["generationConfig"]["maxOutputTokens"] = limit.into();
    }
    body
}

/// Gemini 2 takes a budget. Later models take a level, and cannot stop thinking altogether.
fn thinking_config(model_name: &str, level: ThinkingLevel) -> Value {
    let shown = level != ThinkingLevel::Off;
    if model_name.contains("gemini-2") {
        json!({ "thinkingBudget": thinking_budget(level), "includeThoughts": shown })
    } else {
        json!({ "thinkingLevel": level_name(level).unwrap_or("minimal"), "includeThoughts": shown })
    }
}

fn replayed<'a>(call: &'a ToolCall, origin: &Origin, key: &str) -> Option<&'a str> {
    origin.open(call.replay.as_ref()?)?[key].as_str()
}

fn call_part(call: &ToolCall, origin: &Origin) -> Value {
    let mut part = json!({ "functionCall": { "name": call.name, "args": call.arguments } });
    if let Some(id) = replayed(call, origin, "id") {
        part["functionCall"]["id"] = id.into();
    }
    if let Some(signature) = replayed(call, origin, "signature") {
        part["thoughtSignature"] = signature.into();
    }
    part
}

fn result_part(NamedResult { name, result }: &NamedResult, call: &ToolCall, origin: &Origin) -> Value {
    let key = if result.ok { "output" } else { "error" };
    let mut response = json!({ "name": name, "response": { key: result.result } });
    if let Some(id) = replayed(call, origin, "id") {
        response["id"] = id.into();
    }
    json!({ "functionResponse": response })
}

pub(super) struct Stream;

impl Decoder for Stream {
    fn frame(&mut self, frame: &Value, output: &mut Output) {
        let candidate = &frame["candidates"][0];
        for part in items_of(&candidate["content"]["parts"]) {
            if let Some(call) = part.get("functionCall") {
                let replay = json!({ "id": call["id"], "signature": part["thoughtSignature"] });
                output.whole_call(text_of(&call["id"]), text_of(&call["name"]), &call["args"], Some(replay));
            } else if part["thought"] == true {
                output.thinking(text_of(&part["text"]));
            } else {
                output.text(text_of(&part["text"]));
            }
        }
        match text_of(&candidate["finishReason"]) {
            "" | "FINISH_REASON_UNSPECIFIED" => {}
            "STOP" => output.ending = Some(Ending::Complete),
            "MAX_TOKENS" => output.ending = Some(Ending::OutputLimit),
            "SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "IMAGE_SAFETY" => {
                output.ending = Some(Ending::ContentFilter);
            }
            reason => output.failure = Some(reason.to_owned()),
        }
        if frame["promptFeedback"]["blockReason"].is_string() {
            output.ending = Some(Ending::ContentFilter);
        }
        let count = |key: &str| count_of(&frame["usageMetadata"][key]);
        let produced = count("candidatesTokenCount").saturating_add(count("thoughtsTokenCount"));
        output.usage(count("promptTokenCount"), produced, count("cachedContentTokenCount"));
    }
}
