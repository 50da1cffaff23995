use skilldock_protocol::Provider;

/// The providers that are reached over HTTP. The names are stored with thinking that must be sent back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Api {
    OpenaiCompatible,
    Openai,
    Anthropic,
    Gemini,
    Ollama,
}

impl Api {
    pub fn of(provider: Provider) -> Option<Self> {
        match provider {
            Provider::OpenaiCompatible => Some(Self::OpenaiCompatible),
            Provider::Openai => Some(Self::Openai),
            Provider::Anthropic => Some(Self::Anthropic),
            Provider::Gemini => Some(Self::Gemini),
            Provider::Ollama => Some(Self::Ollama),
            Provider::Builtin | Provider::Codex | Provider::Acp => None,
        }
    }
}
