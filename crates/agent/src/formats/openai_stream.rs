//! Streams of chat completions, in all the ways that compatible servers bend them.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::{Decoder, Output, arguments_text, count_of, items_of, text_of};
use crate::Ending;

const REASONING_FIELDS: [&str; 2] = ["reasoning_content", "reasoning"];

#[derive(Default)]
pub(super) struct Stream {
    calls: Vec<PartialCall>,
    /// The field that the open stretch of thinking came in.
    reasoning_field: Option<&'static str>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    id: String,
    name: String,
    arguments: String,
    /// Where Gemini's compatible endpoint puts a thought signature.
    extra: Option<Value>,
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
    fn frame(&mut self, frame: &Value, output: &mut Output) {
        let choice = &frame["choices"][0];
        // A server that ignores `stream` sends the whole message at once.
        let delta = choice.get("delta").unwrap_or(&choice["message"]);
        if let Some(field) = REASONING_FIELDS.into_iter().find(|field| !text_of(&delta[field]).is_empty()) {
            self.reasoning_field = Some(field);
            output.thinking(text_of(&delta[field]));
        }
        self.text(text_of(&delta["content"]), output);
        self.text(text_of(&delta["refusal"]), output);
        // Mistral's reasoning models send a list of parts.
        for part in items_of(&delta["content"]) {
            items_of(&part["thinking"]).iter().for_each(|thought| output.thinking(text_of(&thought["text"])));
            self.text(text_of(&part["text"]), output);
        }
        for call in items_of(&delta["tool_calls"]) {
            self.call(call, output);
        }
        match text_of(&choice["finish_reason"]) {
            "" => {}
            "length" | "model_length" => output.ending = Some(Ending::OutputLimit),
            "content_filter" => output.ending = Some(Ending::ContentFilter),
            reason @ ("error" | "insufficient_system_resource") => output.failure = Some(reason.to_owned()),
            _ => output.ending = output.ending.or(Some(Ending::Complete)),
        }
        let usage = &frame["usage"];
        let cached = count_of(&usage["prompt_tokens_details"]["cached_tokens"]);
        output.usage(count_of(&usage["prompt_tokens"]), count_of(&usage["completion_tokens"]), cached);
        // Usage with no choices comes last of all, so it ends an answer that has no finish reason.
        if choice.is_null() && count_of(&usage["completion_tokens"]) > 0 {
            output.ending.get_or_insert(Ending::Complete);
        }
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
    fn text(&mut self, text: &str, output: &mut Output) {
        if !text.is_empty() {
            self.end_thinking(output);
            output.text(text);
        }
    }

    fn end_thinking(&mut self, output: &mut Output) {
        if let Some(field) = self.reasoning_field.take() {
            output.end_thinking(json!({ "field": field }));
        }
    }

    fn call(&mut self, delta: &Value, output: &mut Output) {
        let (index, id, name) = (delta["index"].as_u64(), text_of(&delta["id"]), text_of(&delta["function"]["name"]));
        let arguments = arguments_text(&delta["function"]["arguments"]);
        let at_index = |call: &PartialCall| index.is_none() || call.index.is_none() || call.index == index;
        let known = self.calls.iter().rposition(|call| at_index(call) && !id.is_empty() && call.id == id);
        let continued = known
            .or_else(|| self.calls.iter().rposition(at_index))
            .filter(|&position| self.calls[position].is_continued_by(id, name, &arguments));
        let position = continued.unwrap_or_else(|| {
            output.calls += 1;
            self.calls.push(PartialCall { index, ..PartialCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[position];
        for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
            if field.is_empty() {
                field.push_str(value);
                output.bytes += value.len();
            }
        }
        call.arguments.push_str(&arguments);
        output.bytes += arguments.len();
        if delta["extra_content"].is_object() {
            call.extra = Some(delta["extra_content"].clone());
        }
    }
}
