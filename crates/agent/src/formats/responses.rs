//! OpenAI's Responses API. Nothing is stored there, so reasoning comes back encrypted and is sent again.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skilldock_protocol::{ThinkingLevel, Usage};

use super::chat_completions::InputDetails;
use super::{
    BodyOptions, ChatCompletions, Decoder, Dialect, Failure, Feature, Lax, OPENAI_DIALECT, Output, Path, WireFormat,
};
use crate::{AssistantMessage, Ending, Image, Message, ModelRequest, NamedResult, Part};

const MIN_OUTPUT_TOKENS: u32 = 16;

pub(super) struct Responses;

/// A reasoning item, which goes back as it came.
#[derive(Serialize, Deserialize)]
struct Reasoning {
    id: String,
    #[serde(default)]
    summary: Vec<TextPart>,
    /// The reasoning itself, from servers that do not hide it.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<Vec<TextPart>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    encrypted_content: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct TextPart {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default, alias = "refusal")]
    text: String,
}

/// What comes back with a message or a call.
#[derive(Default, Serialize, Deserialize)]
struct ItemMarks {
    id: Option<String>,
    /// Whether a message is commentary or the final answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    phase: Option<String>,
}

impl WireFormat for Responses {
    fn dialect(&self) -> Dialect {
        OPENAI_DIALECT
    }

    fn chat_path(&self, _model_name: &str) -> Path {
        Path::new(&["responses"])
    }

    fn body(&self, request: &ModelRequest, options: &BodyOptions) -> Value {
        let input = request.messages.iter().flat_map(|message| match message {
            Message::User(content) => {
                vec![json!({ "type": "message", "role": "user", "content": parts(&content.text, &content.images) })]
            }
            Message::Assistant(said) => assistant(said, options),
            Message::ToolResults(results) => results.iter().map(result).collect(),
        });
        let input: Value = input.collect();
        let mut body = json!({ "model": request.model_name, "input": input, "stream": true, "store": false });
        if !request.system.is_empty() {
            body["instructions"] = request.system.as_str().into();
        }
        if !request.tools.is_empty() {
            // Strict is the default here, and it would refuse any schema with an optional field.
            let tools = request.tools.iter().map(|tool| {
                json!({
                    "type": "function",
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                    "strict": false,
                })
            });
            body["tools"] = tools.collect();
        }
        if options.thinking != ThinkingLevel::Auto {
            body["reasoning"]["effort"] = options.effort().unwrap_or("none").into();
        }
        if options.facts.thinks != Some(false) {
            if options.thinking != ThinkingLevel::Off && options.allows(Feature::ShownThinking) {
                body["reasoning"]["summary"] = "auto".into();
            }
            if options.allows(Feature::ReasoningReplay) {
                body["include"] = json!(["reasoning.encrypted_content"]);
            }
        }
        if let Some(limit) = options.max_output_tokens {
            body["max_output_tokens"] = limit.max(MIN_OUTPUT_TOKENS).into();
        }
        body
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<Stream>::default()
    }

    fn fallback(&self) -> Option<&'static dyn WireFormat> {
        Some(&ChatCompletions::OPENAI)
    }
}

fn parts(text: &str, images: &[Image]) -> Value {
    let images = images.iter().map(|it| json!({ "type": "input_image", "image_url": it.data_url(), "detail": "auto" }));
    images.chain([json!({ "type": "input_text", "text": text })]).collect()
}

fn result(NamedResult { result, images, .. }: &NamedResult) -> Value {
    let output = if images.is_empty() { result.result.as_str().into() } else { parts(&result.result, images) };
    json!({ "type": "function_call_output", "call_id": result.call_id, "output": output })
}

/// The API refuses reasoning without the item that followed it, and an item's id without the reasoning before it.
fn assistant(said: &AssistantMessage, options: &BodyOptions) -> Vec<Value> {
    let replays = options.allows(Feature::ReasoningReplay) && options.allows(Feature::SignedThinking);
    let end = said.parts.iter().rposition(|part| !matches!(part, Part::Thinking { .. })).map_or(0, |last| last + 1);
    let (mut items, mut follows_reasoning) = (Vec::new(), false);
    for part in &said.parts[..end] {
        let ItemMarks { id, phase } = options.origin.open(part.replay()).unwrap_or_default();
        let id = id.filter(|_| follows_reasoning);
        let mut item = match part {
            Part::Thinking { replay, .. } => {
                let reasoning = options.origin.open::<Reasoning>(replay.as_ref());
                let reasoning = reasoning.filter(|reasoning| replays && reasoning.can_be_replayed());
                follows_reasoning = reasoning.is_some();
                items.extend(reasoning.map(|reasoning| json!(Item::Reasoning(reasoning))));
                continue;
            }
            Part::Text { text, .. } if id.is_none() => {
                json!({ "type": "message", "role": "assistant", "content": text })
            }
            Part::Text { text, .. } => {
                let content = json!([{ "type": "output_text", "text": text, "annotations": [] }]);
                json!({ "type": "message", "role": "assistant", "content": content, "status": "completed" })
            }
            // Without its status, the model loses the reasoning that follows the call.
            Part::Call(call) => json!({
                "type": "function_call",
                "call_id": call.call_id,
                "name": call.name,
                "arguments": call.arguments.to_string(),
                "status": "completed",
            }),
        };
        for (key, value) in [("id", id), ("phase", phase)] {
            if let Some(value) = value {
                item[key] = value.into();
            }
        }
        items.push(item);
    }
    items
}

impl Reasoning {
    /// A bare id refers to something stored, and nothing is.
    fn can_be_replayed(&self) -> bool {
        self.encrypted_content.as_ref().is_some_and(|it| !it.is_empty())
            || self.content.as_ref().is_some_and(|it| !it.is_empty())
    }

    fn text(&self) -> String {
        let parts = self.summary.iter().chain(self.content.iter().flatten());
        parts.map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n\n")
    }
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "response.output_text.delta", alias = "response.refusal.delta")]
    Text { delta: String },
    #[serde(rename = "response.reasoning_summary_text.delta", alias = "response.reasoning_text.delta")]
    Thinking { delta: String, summary_index: Option<u64> },
    #[serde(rename = "response.function_call_arguments.delta")]
    Arguments { delta: String },
    #[serde(rename = "response.output_item.done")]
    ItemDone { item: Item },
    #[serde(rename = "response.completed")]
    Completed { response: Response },
    #[serde(rename = "response.incomplete")]
    Incomplete { response: Response },
    /// One that names its error is read as a refusal before it gets here.
    #[serde(rename = "response.failed")]
    Failed {},
    #[serde(other)]
    Other,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    Reasoning(Reasoning),
    Message {
        #[serde(flatten)]
        marks: ItemMarks,
        #[serde(default)]
        content: Vec<TextPart>,
    },
    FunctionCall {
        id: Option<String>,
        #[serde(default)]
        call_id: String,
        name: String,
        #[serde(default)]
        arguments: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    usage: Lax<ResponseUsage>,
    incomplete_details: Lax<IncompleteDetails>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseUsage {
    input_tokens: u64,
    output_tokens: u64,
    input_tokens_details: Lax<InputDetails>,
}

#[derive(Default, Deserialize)]
struct IncompleteDetails {
    reason: String,
}

/// What has come in deltas of the items that are not yet done. Some servers send an item only whole.
#[derive(Default)]
struct Stream {
    has_text: bool,
    /// The index of the summary's last paragraph.
    summary_index: Option<u64>,
    argument_bytes: usize,
}

impl Decoder for Stream {
    fn frame(&mut self, frame: &Value, output: &mut Output) -> serde_json::Result<()> {
        match Event::deserialize(frame)? {
            Event::Text { delta } => {
                self.has_text = true;
                output.text(&delta);
            }
            Event::Thinking { delta, summary_index } => {
                let index = summary_index.unwrap_or_default();
                if self.summary_index.replace(index).is_some_and(|last| last != index) {
                    output.thinking("\n\n");
                }
                output.thinking(&delta);
            }
            Event::Arguments { delta } => {
                self.argument_bytes += delta.len();
                output.bytes += delta.len();
            }
            Event::ItemDone { item } => self.item(item, output),
            Event::Completed { response } => close(response, Ending::Complete, output),
            Event::Incomplete { response } if response.incomplete_details.0.reason == "content_filter" => {
                close(response, Ending::ContentFilter, output);
            }
            Event::Incomplete { response } => close(response, Ending::OutputLimit, output),
            Event::Failed {} => output.failure = Some(Failure::Final(String::new())),
            Event::Other => {}
        }
        Ok(())
    }
}

impl Stream {
    fn item(&mut self, item: Item, output: &mut Output) {
        match item {
            Item::Reasoning(reasoning) => {
                if self.summary_index.take().is_none() {
                    output.thinking(&reasoning.text());
                }
                output.bytes += reasoning.encrypted_content.as_ref().map_or(0, String::len);
                output.end_thinking(reasoning);
            }
            Item::Message { marks, content } => {
                if !std::mem::take(&mut self.has_text) {
                    content.iter().for_each(|part| output.text(&part.text));
                }
                output.end_text(marks);
            }
            Item::FunctionCall { id, call_id, name, arguments } => {
                let counted = self.argument_bytes.min(arguments.len());
                self.argument_bytes -= counted;
                output.bytes += name.len() + arguments.len() - counted;
                output.calls += 1;
                output.call(&call_id, &name, &arguments, Some(ItemMarks { id, phase: None }));
            }
            Item::Other => {}
        }
    }
}

fn close(Response { usage: Lax(usage), .. }: Response, ending: Ending, output: &mut Output) {
    output.usage(Usage {
        input_tokens: usage.input_tokens,
        output_tokens: usage.output_tokens,
        cached_input_tokens: usage.input_tokens_details.0.cached_tokens.0,
        cache_write_tokens: usage.input_tokens_details.0.cache_write_tokens.0,
        estimated: false,
    });
    (output.ending, output.closed) = (Some(ending), true);
}
