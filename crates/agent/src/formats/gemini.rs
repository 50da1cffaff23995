//! Gemini's `streamGenerateContent`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skilldock_protocol::{ThinkingLevel, ToolCall, Usage};

use super::{BodyOptions, Decoder, Dialect, Failure, Feature, Lax, OPENAI_DIALECT, Output, Path, Size, WireFormat};
use crate::{Ending, Image, ListedModel, Message, ModelFacts, ModelRequest, NamedResult, Part, UserContent};

/// The most that every Gemini 2 model takes.
const MAX_THINKING_BUDGET: u32 = 24_576;

pub(super) struct GenerateContent;

/// What comes back with a part.
#[derive(Default, Serialize, Deserialize)]
struct Marks {
    /// A call's id, where Gemini gave it one.
    id: Option<String>,
    signature: Option<String>,
    /// The signature came on an empty text, which is kept as empty thinking so that nobody is shown it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_text: bool,
}

impl WireFormat for GenerateContent {
    fn dialect(&self) -> Dialect {
        Dialect {
            name: "Gemini",
            version: "v1beta",
            takes_any_version: false,
            endpoints: &["/models"],
            key_header: ("x-goog-api-key", ""),
            max_tools: 512,
            ..OPENAI_DIALECT
        }
    }

    fn chat_path(&self, model_name: &str) -> Path {
        let method = format!("{}:streamGenerateContent", model_name.trim_start_matches("models/"));
        Path::new(&["models", &method]).with_query("alt", "sse")
    }

    fn body(&self, request: &ModelRequest, options: &BodyOptions) -> Value {
        let is_gemini_2 = request.model_name.contains("gemini-2");
        let mut body = json!({ "contents": contents(&request.messages, is_gemini_2, options) });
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
        if let Some(config) = thinking_config(is_gemini_2, options) {
            body["generationConfig"]["thinkingConfig"] = config;
        }
        if let Some(limit) = options.max_output_tokens {
            body["generationConfig"]["maxOutputTokens"] = limit.into();
        }
        body
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Stream>::default()
    }

    fn list_path(&self) -> Path {
        Path::new(&["models"]).with_query("pageSize", "1000")
    }

    fn read_list(&self, list: &Value) -> serde_json::Result<Vec<ListedModel>> {
        let entries = Vec::<Entry>::deserialize(&list["models"])?.into_iter().filter(|entry| {
            entry.supported_generation_methods.as_ref().is_none_or(|all| all.iter().any(|it| it == "generateContent"))
        });
        let models = entries.map(|entry| ListedModel {
            id: entry.name.trim_start_matches("models/").to_owned(),
            facts: ModelFacts {
                context_tokens: entry.input_token_limit.tokens(),
                thinks: entry.thinking,
                ..ModelFacts::default()
            },
            is_retiring: false,
        });
        Ok(models.collect())
    }
}

/// Gemini 2 takes a budget. Later models take a level, and cannot stop thinking altogether.
fn thinking_config(is_gemini_2: bool, options: &BodyOptions) -> Option<Value> {
    let shown = options.thinking != ThinkingLevel::Off;
    let level = match options.thinking {
        ThinkingLevel::Auto => {
            let may_think = options.facts.thinks != Some(false) && options.allows(Feature::ShownThinking);
            return may_think.then(|| json!({ "includeThoughts": true }));
        }
        _ if is_gemini_2 => {
            let budget = options.thinking_budget().min(MAX_THINKING_BUDGET);
            return Some(json!({ "thinkingBudget": budget, "includeThoughts": shown }));
        }
        ThinkingLevel::Max => "xhigh",
        _ => options.effort().unwrap_or("minimal"),
    };
    Some(json!({ "thinkingLevel": level, "includeThoughts": shown }))
}

fn contents(messages: &[Message], is_gemini_2: bool, options: &BodyOptions) -> Vec<Value> {
    let (mut contents, mut calls) = (Vec::new(), Vec::new());
    for message in messages {
        match message {
            Message::User(content) => contents.push(user(content)),
            Message::Assistant(said) => {
                calls = said.calls().collect();
                let parts = said.parts.iter().filter_map(|part| model_part(part, options));
                contents.push(json!({ "role": "model", "parts": parts.collect::<Value>() }));
            }
            Message::ToolResults(results) => {
                let parts = results.iter().zip(&calls).map(|(named, call)| result(named, call, !is_gemini_2, options));
                contents.push(json!({ "role": "user", "parts": parts.collect::<Value>() }));
                contents.extend(NamedResult::images_as_message(results).filter(|_| is_gemini_2).as_ref().map(user));
            }
        }
    }
    contents
}

fn image(image: &Image) -> Value {
    json!({ "inlineData": { "mimeType": image.media_type, "data": &*image.base64 } })
}

fn user(UserContent { text, images }: &UserContent) -> Value {
    json!({ "role": "user", "parts": images.iter().map(image).chain([json!({ "text": text })]).collect::<Value>() })
}

fn model_part(part: &Part, options: &BodyOptions) -> Option<Value> {
    let Marks { id, signature, is_text } = options.origin.open(part.replay()).unwrap_or_default();
    // A call is refused without its signature, so that one always goes back.
    let signature = signature.filter(|_| matches!(part, Part::Call(_)) || options.allows(Feature::SignedThinking));
    let mut sent = match part {
        Part::Thinking { .. } if signature.is_none() => return None,
        Part::Thinking { text, .. } if !is_text => json!({ "text": text, "thought": true }),
        Part::Thinking { text, .. } | Part::Text { text, .. } => json!({ "text": text }),
        Part::Call(call) => json!({ "functionCall": { "name": call.name, "args": call.arguments } }),
    };
    if let Some(id) = id {
        sent["functionCall"]["id"] = id.into();
    }
    if let Some(signature) = signature {
        sent["thoughtSignature"] = signature.into();
    }
    Some(sent)
}

fn result(named: &NamedResult, call: &ToolCall, with_images: bool, options: &BodyOptions) -> Value {
    let key = if named.result.ok { "output" } else { "error" };
    let mut response = json!({ "name": named.name, "response": { key: named.result.result } });
    if let Some(Marks { id: Some(id), .. }) = options.origin.open(call.replay.as_ref()) {
        response["id"] = id.into();
    }
    if with_images && !named.images.is_empty() {
        response["parts"] = named.images.iter().map(image).collect();
    }
    json!({ "functionResponse": response })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    name: String,
    input_token_limit: Size,
    supported_generation_methods: Option<Vec<String>>,
    thinking: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chunk {
    candidates: Option<Vec<Candidate>>,
    prompt_feedback: Lax<Feedback>,
    usage_metadata: Lax<Tokens>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate {
    content: Option<Content>,
    finish_reason: Lax<String>,
}

#[derive(Deserialize)]
struct Content {
    parts: Option<Vec<StreamedPart>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StreamedPart {
    text: Lax<String>,
    thought: Lax<bool>,
    thought_signature: Option<String>,
    function_call: Option<FunctionCall>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FunctionCall {
    id: Option<String>,
    name: String,
    args: Value,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Feedback {
    block_reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tokens {
    prompt_token_count: Lax<u64>,
    candidates_token_count: Lax<u64>,
    thoughts_token_count: Lax<u64>,
    cached_content_token_count: Lax<u64>,
}

/// The open run of parts of one kind. Its signature may come on any of them.
#[derive(Default)]
struct Stream {
    is_thought: bool,
    has_words: bool,
    signature: Option<String>,
}

impl Decoder for Stream {
    fn frame(&mut self, frame: &Value, output: &mut Output) -> serde_json::Result<()> {
        let Chunk { candidates, prompt_feedback, usage_metadata: Lax(tokens) } = Chunk::deserialize(frame)?;
        let Candidate { content, finish_reason } = candidates.into_iter().flatten().next().unwrap_or_default();
        content.and_then(|content| content.parts).into_iter().flatten().for_each(|part| self.part(part, output));
        match finish_reason.0.as_str() {
            "" | "FINISH_REASON_UNSPECIFIED" => {}
            "STOP" => output.ending = Some(Ending::Complete),
            "MAX_TOKENS" | "CONTINUATION" => output.ending = Some(Ending::OutputLimit),
            "SAFETY"
            | "RECITATION"
            | "BLOCKLIST"
            | "PROHIBITED_CONTENT"
            | "SPII"
            | "IMAGE_SAFETY"
            | "IMAGE_PROHIBITED_CONTENT"
            | "IMAGE_RECITATION" => output.ending = Some(Ending::ContentFilter),
            "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" | "MALFORMED_RESPONSE" => {
                output.failure = Some(Failure::Slip(finish_reason.0));
            }
            _ => output.failure = Some(Failure::Final(finish_reason.0)),
        }
        if prompt_feedback.0.block_reason.is_some() {
            output.ending = Some(Ending::ContentFilter);
        }
        output.usage(Usage {
            input_tokens: tokens.prompt_token_count.0,
            output_tokens: tokens.candidates_token_count.0.saturating_add(tokens.thoughts_token_count.0),
            cached_input_tokens: tokens.cached_content_token_count.0,
            ..Usage::default()
        });
        Ok(())
    }

    fn finish(&mut self, output: &mut Output) {
        let Self { is_thought, has_words, signature } = std::mem::take(self);
        let Some(signature) = signature else { return };
        output.bytes += signature.len();
        let marks = Marks { signature: Some(signature), ..Marks::default() };
        if is_thought {
            output.end_thinking(marks);
        } else if has_words {
            output.end_text(marks);
        } else {
            // Closes unsigned thinking first, so that this signature does not become its own.
            output.end_thinking(Marks::default());
            output.end_thinking(Marks { is_text: true, ..marks });
        }
    }
}

impl Stream {
    fn part(&mut self, part: StreamedPart, output: &mut Output) {
        let StreamedPart { text: Lax(text), thought: Lax(is_thought), thought_signature: signature, .. } = part;
        if let Some(FunctionCall { id, name, args }) = part.function_call {
            self.finish(output);
            let offered_id = id.clone().unwrap_or_default();
            return output.whole_call(&offered_id, &name, &args, Some(Marks { id, signature, is_text: false }));
        }
        if text.is_empty() && signature.is_none() {
            return;
        }
        if is_thought != self.is_thought || (signature.is_some() && self.signature.is_some()) {
            self.finish(output);
        }
        self.is_thought = is_thought;
        self.has_words |= !text.is_empty();
        self.signature = signature.or(self.signature.take());
        if is_thought { output.thinking(&text) } else { output.text(&text) }
    }
}
