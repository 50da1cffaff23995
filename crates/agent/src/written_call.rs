//! Calls that a model without tool calls writes as its whole answer, bare or in a code fence.

use serde_json::{Value, json};
use skilldock_protocol::ToolCall;

use crate::RequestedCall;

const FENCE: &str = "```";
const OPENINGS: [&str; 2] = [r#"{"intent""#, r#"{"args""#];
const JUDGED_CHARS: usize = 200;

/// Whether an answer that starts like this may yet turn out to be a call.
pub fn may_begin(text: &str) -> bool {
    let start: String = text.chars().take(JUDGED_CHARS).filter(|letter| !letter.is_whitespace()).collect();
    let start = start.to_ascii_lowercase();
    let mut openings = ["", FENCE, "```json"].into_iter().flat_map(|fence| OPENINGS.map(|it| format!("{fence}{it}")));
    openings.any(|opening| opening.starts_with(&start) || start.starts_with(&opening))
}

pub fn parse(text: &str, tools: &[String]) -> Option<RequestedCall> {
    let text = text.trim();
    let fenced = text.strip_prefix(FENCE).and_then(|rest| rest.strip_suffix(FENCE));
    let object = fenced.map_or(text, |inner| inner.trim_start_matches(|letter| letter != '{'));
    let object: Value = serde_json::from_str(object).ok()?;
    let name = tools.iter().find(|name| object["intent"] == **name)?.clone();
    Some(RequestedCall { id: None, name, arguments: object["args"].clone(), replay: None })
}

pub(crate) fn write(call: &ToolCall) -> String {
    format!(r#"{{"intent":{},"args":{}}}"#, json!(call.name), call.arguments)
}
