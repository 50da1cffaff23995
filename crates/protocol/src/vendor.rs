//! The model services that are known by name. Detection, keys, defaults, prices and Settings all read this table.

use crate::Provider;

/// A hosted service, or a server that people run themselves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Vendor {
    /// Names it in the bundled table of prices.
    pub id: &'static str,
    pub name: &'static str,
    pub provider: Provider,
    /// Where it usually answers.
    pub address: &'static str,
    /// The variables that may hold its key, the usual one first. A local server has none.
    pub key_variables: &'static [&'static str],
    /// How its keys begin, where no other vendor's do.
    pub key_prefixes: &'static [&'static str],
    /// The variable with which its own SDK is pointed elsewhere.
    pub address_variable: Option<&'static str>,
    /// The variable from which its own SDK takes a bearer token in place of a key.
    pub token_variable: Option<&'static str>,
    /// The variable from which its own SDK takes extra headers, a `Name: value` on each line.
    pub headers_variable: Option<&'static str>,
    /// Patterns for a first model, the best first. Of the listed models that fit one, the highest version wins.
    pub preferred_models: &'static [&'static str],
    /// Words that mark a model as unable to chat, beside those that do so everywhere.
    pub not_for_chat: &'static [&'static str],
    /// What its chat completions need from the first request on.
    pub quirks: &'static [Quirk],
}

/// A demand that one vendor's chat completions make, and others do not.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quirk {
    /// Each step of a turn with tools needs `reasoning_content`, even if it is empty.
    ReasoningOnEveryStep,
    /// Thinking is switched off with `thinking: {type: "disabled"}`.
    ThinkingSwitch,
    /// A call's id is nine letters and digits.
    NineCharacterCallIds,
    /// Claude is cached only where the request has `cache_control` markers.
    CacheMarkersForClaude,
}

const COMPATIBLE: Vendor = Vendor {
    id: "",
    name: "",
    provider: Provider::OpenaiCompatible,
    address: "",
    key_variables: &[],
    key_prefixes: &[],
    address_variable: None,
    token_variable: None,
    headers_variable: None,
    preferred_models: &[],
    not_for_chat: &[],
    quirks: &[],
};

/// In the order in which detected agents are offered.
pub const VENDORS: &[Vendor] = &[
    Vendor {
        id: "anthropic",
        name: "Anthropic",
        provider: Provider::Anthropic,
        address: "https://api.anthropic.com",
        key_variables: &["ANTHROPIC_API_KEY"],
        key_prefixes: &["sk-ant-"],
        address_variable: Some("ANTHROPIC_BASE_URL"),
        token_variable: Some("ANTHROPIC_AUTH_TOKEN"),
        headers_variable: Some("ANTHROPIC_CUSTOM_HEADERS"),
        preferred_models: &["claude-sonnet-*", "claude-opus-*", "claude-haiku-*"],
        ..COMPATIBLE
    },
    Vendor {
        id: "openai",
        name: "OpenAI",
        provider: Provider::Openai,
        address: "https://api.openai.com",
        key_variables: &["OPENAI_API_KEY"],
        key_prefixes: &["sk-proj-", "sk-svcacct-"],
        address_variable: Some("OPENAI_BASE_URL"),
        preferred_models: &["gpt-*-sol", "gpt-*-terra", "gpt-5.?", "gpt-5", "gpt-*-luna", "gpt-*-mini", "gpt-4.1"],
        not_for_chat: &["babbage", "davinci", "instruct", "audio", "live", "search", "research", "computer"],
        ..COMPATIBLE
    },
    Vendor {
        id: "gemini",
        name: "Gemini",
        provider: Provider::Gemini,
        address: "https://generativelanguage.googleapis.com",
        key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        key_prefixes: &["AIza"],
        address_variable: Some("GOOGLE_GEMINI_BASE_URL"),
        preferred_models: &["gemini-flash-latest", "gemini-*-flash", "gemini-pro-latest", "gemini-*-pro"],
        not_for_chat: &[
            "banana", "lyria", "veo", "imagen", "audio", "live", "research", "computer", "aqa", "omni", "robotics",
            "genie",
        ],
        ..COMPATIBLE
    },
    Vendor {
        id: "openrouter",
        name: "OpenRouter",
        address: "https://openrouter.ai/api/v1",
        key_variables: &["OPENROUTER_API_KEY"],
        key_prefixes: &["sk-or-"],
        preferred_models: &["anthropic/claude-sonnet-*", "openai/gpt-*-sol", "google/gemini-*-flash"],
        quirks: &[Quirk::CacheMarkersForClaude],
        ..COMPATIBLE
    },
    Vendor {
        id: "deepseek",
        name: "DeepSeek",
        address: "https://api.deepseek.com/v1",
        key_variables: &["DEEPSEEK_API_KEY"],
        preferred_models: &["deepseek-flash", "deepseek-*-flash", "deepseek-*-pro", "deepseek-chat"],
        quirks: &[Quirk::ReasoningOnEveryStep, Quirk::ThinkingSwitch],
        ..COMPATIBLE
    },
    Vendor {
        id: "mistral",
        name: "Mistral",
        address: "https://api.mistral.ai/v1",
        key_variables: &["MISTRAL_API_KEY"],
        preferred_models: &["mistral-medium-latest", "mistral-large-latest", "mistral-small-latest"],
        not_for_chat: &["ocr", "voxtral"],
        quirks: &[Quirk::NineCharacterCallIds],
        ..COMPATIBLE
    },
    Vendor {
        id: "groq",
        name: "Groq",
        address: "https://api.groq.com/openai/v1",
        key_variables: &["GROQ_API_KEY"],
        key_prefixes: &["gsk_"],
        preferred_models: &["openai/gpt-oss-120b", "qwen/qwen*", "openai/gpt-oss-20b", "llama-*-versatile"],
        not_for_chat: &["orpheus", "guard", "safeguard"],
        ..COMPATIBLE
    },
    Vendor {
        id: "xai",
        name: "xAI",
        address: "https://api.x.ai/v1",
        key_variables: &["XAI_API_KEY"],
        key_prefixes: &["xai-"],
        preferred_models: &["grok-?.?", "grok-?", "grok-*-reasoning"],
        not_for_chat: &["imagine", "video", "voice"],
        ..COMPATIBLE
    },
    Vendor {
        id: "ollama",
        name: "Ollama",
        provider: Provider::Ollama,
        address: "http://127.0.0.1:11434",
        ..COMPATIBLE
    },
    Vendor { id: "llama-server", name: "llama-server", address: "http://127.0.0.1:8080/v1", ..COMPATIBLE },
    Vendor { id: "lm-studio", name: "LM Studio", address: "http://127.0.0.1:1234/v1", ..COMPATIBLE },
];

impl Vendor {
    /// The vendor behind a connection. Only a compatible server is told by its address.
    pub fn of(provider: Provider, base_url: Option<&str>) -> Option<&'static Self> {
        let address = authority(base_url.unwrap_or_default());
        let has_address =
            |vendor: &Self| provider != Provider::OpenaiCompatible || authority(vendor.address) == address;
        VENDORS.iter().find(|vendor| vendor.provider == provider && has_address(vendor))
    }

    /// Whose models a connection reaches: the hosted vendor at that address, in any format, or else [`Self::of`].
    pub fn behind(provider: Provider, base_url: Option<&str>) -> Option<&'static Self> {
        let address = authority(base_url.unwrap_or_default());
        let hosted = VENDORS.iter().find(|vendor| !vendor.is_local() && authority(vendor.address) == address);
        hosted.or_else(|| Self::of(provider, base_url))
    }

    /// Whether people run it themselves, with no key.
    pub fn is_local(&self) -> bool {
        self.key_variables.is_empty()
    }

    /// Whether `base_url` is the vendor's own address, which an empty one stands for.
    pub fn is_at(&self, base_url: Option<&str>) -> bool {
        base_url.is_none_or(|url| url.trim().is_empty() || authority(url) == authority(self.address))
    }
}

/// The scheme, host and port, in one spelling.
fn authority(address: &str) -> String {
    let address = address.trim().to_ascii_lowercase();
    let parts: Vec<&str> = address.splitn(4, '/').take(3).collect();
    parts.join("/").replace("//localhost:", "//127.0.0.1:")
}
