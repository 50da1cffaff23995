//! What shapes a request's body besides the request.

use skilldock_protocol::{Quirk, ThinkingLevel};

use super::Origin;
use crate::ModelFacts;

/// Something about a request that a service may refuse, and that the request can do without.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Feature {
    /// The provider's first format, as opposed to its fallback.
    OwnFormat,
    /// Asking Claude to drop thinking whose prefix has changed.
    ThinkingBinding,
    /// Sending back signed or encrypted thinking, which may have gone stale.
    SignedThinking,
    /// A step with calls and no `reasoning_content`.
    StepsWithoutReasoning,
    /// Ids of calls that are not nine letters and digits.
    AnyCallIds,
    /// The person's role straight after a tool's, as a result's images need.
    UserAfterResults,
    /// Asking to be shown the thinking.
    ShownThinking,
    /// A level by name, where thinking could also be just switched on.
    NamedLevels,
    Thinking(ThinkingLevel),
    ReasoningReplay,
    UsageOption,
    Tools,
    Images,
}

pub(crate) struct BodyOptions<'a> {
    pub origin: &'a Origin,
    pub facts: &'a ModelFacts,
    pub quirks: &'a [Quirk],
    pub refused: &'a [Feature],
    /// Takes the place of the request's level, which the model may have refused.
    pub thinking: ThinkingLevel,
    /// The person's own limit.
    pub max_output_tokens: Option<u32>,
    /// The context that Ollama is to allocate.
    pub context_window: Option<u32>,
}

impl BodyOptions<'_> {
    pub fn allows(&self, feature: Feature) -> bool {
        !self.refused.contains(&feature)
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    /// The level by the name that all providers share. None for Auto and Off.
    pub fn effort(&self) -> Option<&'static str> {
        match self.thinking {
            ThinkingLevel::Auto | ThinkingLevel::Off => None,
            ThinkingLevel::Low => Some("low"),
            ThinkingLevel::Medium => Some("medium"),
            ThinkingLevel::High => Some("high"),
            ThinkingLevel::Xhigh => Some("xhigh"),
            ThinkingLevel::Max => Some("max"),
        }
    }

    /// The level for models that take a number of tokens.
    pub fn thinking_budget(&self) -> u32 {
        match self.thinking {
            ThinkingLevel::Auto | ThinkingLevel::Off => 0,
            ThinkingLevel::Low => 2048,
            ThinkingLevel::Medium => 8192,
            ThinkingLevel::High => 24_000,
            ThinkingLevel::Xhigh => 32_000,
            ThinkingLevel::Max => 48_000,
        }
    }
}
