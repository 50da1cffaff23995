//! Parts of a request that a model may refuse, and the memory of which did.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use skilldock_protocol::{ErrorCode, ThinkingLevel};

use super::fault::Refusal;
use crate::formats::Origin;

/// A refusal is forgotten in time, since the server may have been restarted with other settings.
const MEMORY: Duration = Duration::from_secs(60 * 60);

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

/// Whether a request that has images may pass without them, as when one is damaged or they make it too large.
pub(super) fn blames_images(refusal: &Refusal) -> bool {
    let is_about_request = matches!(refusal.status, 400 | 415 | 422 | 500) && refusal.code() == ErrorCode::ModelError;
    refusal.status == 413 || (is_about_request && refusal.mentions(&["image", "multimodal", "multi-modal"]))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Feature {
    Thinking(ThinkingLevel),
    ReasoningReplay,
    UsageOption,
    Tools,
    Images,
}

impl Feature {
    pub fn is_refused_by(self, refusal: &Refusal) -> bool {
        let is_about_request = matches!(refusal.status, 400 | 422) && refusal.code() == ErrorCode::ModelError;
        match self {
            Self::Thinking(_) => is_about_request && refusal.mentions(&["think", "effort", "support reasoning"]),
            Self::ReasoningReplay => {
                is_about_request
                    && refusal.mentions(&["reasoning"])
                    && !refusal.mentions(&["must be passed", "missing"])
            }
            Self::UsageOption => is_about_request && refusal.mentions(&["stream_options", "include_usage"]),
            // llama-server says so with a 500, and OpenRouter with a 404.
            Self::Tools => refusal.mentions(&NO_TOOLS_PHRASES),
            Self::Images => refusal.mentions(&NO_IMAGES_PHRASES),
        }
    }

    pub fn was_refused_by(self, origin: &Origin) -> bool {
        refusals().get(&(origin.0.clone(), self)).is_some_and(|at| at.elapsed() < MEMORY)
    }

    pub fn remember_refusal(self, origin: &Origin) {
        refusals().insert((origin.0.clone(), self), Instant::now());
    }
}

type Refusals = HashMap<(String, Feature), Instant>;

fn refusals() -> MutexGuard<'static, Refusals> {
    static REFUSALS: LazyLock<Mutex<Refusals>> = LazyLock::new(Mutex::default);
    REFUSALS.lock()
}
