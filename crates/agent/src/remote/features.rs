//! Telling which part of a request a service refused, and the memory of it.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use skilldock_protocol::{ErrorCode, ThinkingLevel};

use super::refusal::Refusal;
use crate::formats::{Feature, Origin};
use crate::{MCP_TOOL_PREFIX, ToolSpec};

/// A refusal is forgotten in time, since the server may have been restarted with other settings.
const MEMORY: Duration = Duration::from_secs(60 * 60);

/// When each feature was refused, by origin.
static REFUSALS: LazyLock<Mutex<HashMap<String, HashMap<Feature, Instant>>>> = LazyLock::new(Mutex::default);

const NO_TOOLS_PHRASES: [&str; 13] = [
    "does not support tool",
    "doesn't support tool",
    "does not support function",
    "tools are not supported",
    "tools is not supported",
    "tool use is not supported",
    "tool calling is not supported",
    "function calling is not",
    "that support tool use",
    "tools param requires",
    "enable-auto-tool-choice",
    "unsupported parameter: 'tools'",
    "supplied: tools",
];

const NO_IMAGES_PHRASES: [&str; 12] = [
    "not support image",
    "support image input",
    "image input is not supported",
    "images are not supported",
    "image_url is only supported",
    "unknown variant `image_url`",
    "unsupported content part type",
    "not a multimodal model",
    "not support multimodal",
    "not support vision",
    "required for image input",
    "content must be a string",
];

const STALE_THINKING_PHRASES: [&str; 5] = [
    "signature",
    "cannot be modified",
    "invalid_encrypted_content",
    "could not be verified",
    "required following item",
];

/// What a request can do without, the most particular first.
pub(super) fn optional(level: ThinkingLevel) -> [Feature; 11] {
    [
        Feature::OwnFormat,
        Feature::SignedThinking,
        Feature::ThinkingBinding,
        Feature::StepsWithoutReasoning,
        Feature::AnyCallIds,
        Feature::UserAfterResults,
        Feature::ShownThinking,
        Feature::NamedLevels,
        Feature::Thinking(level),
        Feature::ReasoningReplay,
        Feature::UsageOption,
    ]
}

/// Whether `refusal` reads as one of `feature`, in a request at this thinking level.
pub(super) fn blames(refusal: &Refusal, feature: Feature, level: ThinkingLevel) -> bool {
    let says = |phrases: &[&str]| is_about_request(refusal) && refusal.mentions(phrases);
    let is_stale = says(&STALE_THINKING_PHRASES);
    let lacks_reasoning = says(&["reasoning_content"]) && says(&["must be passed", "missing"]);
    let is_about_thinking = says(&["think", "effort", "support reasoning"]) && !is_stale && !lacks_reasoning;
    match feature {
        Feature::OwnFormat => matches!(refusal.status, 404 | 405 | 501) && !refusal.mentions(&["model_not_found"]),
        Feature::SignedThinking => is_stale,
        Feature::ThinkingBinding => says(&["block_binding", "anthropic-beta", "beta flag"]) && !is_stale,
        Feature::StepsWithoutReasoning => lacks_reasoning,
        Feature::AnyCallIds => says(&["length of 9"]),
        Feature::UserAfterResults => says(&["after role 'tool'"]),
        Feature::ShownThinking if level == ThinkingLevel::Auto => is_about_thinking || says(&["reasoning", "thoughts"]),
        Feature::ShownThinking => says(&["summar"]),
        Feature::NamedLevels => says(&["think"]) && says(&["not supported for this model", "cannot unmarshal string"]),
        Feature::Thinking(_) => is_about_thinking,
        Feature::ReasoningReplay => says(&["reasoning", "encrypted content"]) && !lacks_reasoning,
        Feature::UsageOption => says(&["stream_options", "include_usage"]),
        // llama-server says so with a 500, and OpenRouter with a 404.
        Feature::Tools => refusal.mentions(&NO_TOOLS_PHRASES),
        Feature::Images => refusal.mentions(&NO_IMAGES_PHRASES),
    }
}

fn is_about_request(refusal: &Refusal) -> bool {
    matches!(refusal.status, 400 | 422) && refusal.code() == ErrorCode::ModelError
}

/// Whether a request that has images may pass without them, as when one is damaged or they make it too large.
pub(super) fn blames_images(refusal: &Refusal) -> bool {
    match (refusal.status, refusal.code()) {
        (413, ErrorCode::ContextOverflow) => true,
        (400 | 415 | 422 | 500, ErrorCode::ModelError) => refusal.mentions(&["image", "multimodal", "multi-modal"]),
        _ => false,
    }
}

/// The names of the tools whose schemas were refused.
pub(super) fn refused_tools(refusal: &Refusal, tools: &[ToolSpec]) -> Vec<String> {
    // llama.cpp makes one grammar of all the schemas, and names none. Mostly a pattern is at fault.
    if refusal.mentions(&["schema conversion failed", "failed to parse grammar"]) {
        let foreign = tools.iter().filter(|tool| tool.name.starts_with(MCP_TOOL_PREFIX));
        let (likely, others): (Vec<_>, _) =
            foreign.partition(|it| it.parameters.to_string().contains(r#""pattern":""#));
        return if likely.is_empty() { others } else { likely }.iter().map(|tool| tool.name.clone()).collect();
    }
    named_tool(refusal, tools).map(|tool| tool.name.clone()).into_iter().collect()
}

/// OpenAI gives the tool's name, and Gemini and Anthropic its place in the list.
fn named_tool<'a>(refusal: &Refusal, tools: &'a [ToolSpec]) -> Option<&'a ToolSpec> {
    if !is_about_request(refusal) || !refusal.mentions(&["schema", "parameters"]) {
        return None;
    }
    let named = tools.iter().find(|tool| refusal.mentions(&[&format!("function '{}'", tool.name.to_lowercase())]));
    let numbered = |list| {
        let number = |rest: &str| rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<usize>().ok();
        tools.get(refusal.after(list).find_map(number)?)
    };
    named.or_else(|| ["function_declarations[", "tools[", "tools."].into_iter().find_map(numbered))
}

/// What this model has lately refused.
pub(super) fn refused_by(origin: &Origin) -> Vec<Feature> {
    let refusals = REFUSALS.lock();
    let known = refusals.get(&origin.0).into_iter().flatten();
    known.filter(|(_, at)| at.elapsed() < MEMORY).map(|(feature, _)| *feature).collect()
}

pub(super) fn remember_refusal(origin: &Origin, feature: Feature) {
    REFUSALS.lock().entry(origin.0.clone()).or_default().insert(feature, Instant::now());
}
