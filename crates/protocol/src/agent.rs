use serde::{Deserialize, Serialize};

/// What the page may know of an agent: never its key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct AgentInfo {
    pub agent_id: String,
    pub display_name: String,
    pub provider: Option<Provider>,
    /// The first is the default.
    pub models: Vec<ModelInfo>,
    /// Why the Skills control is disabled for this agent.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub skills_unavailable: Option<String>,
    /// Why the model and thinking controls are disabled for this agent.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub models_unavailable: Option<String>,
    /// It runs elsewhere, and takes text alone.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub is_external: bool,
    /// The most that an intent may do in this agent's chats.
    #[serde(default)]
    pub panel_permission: crate::IntentPermission,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ModelInfo {
    pub id: String,
    /// The size of the model's context, where that is known.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub context_tokens: Option<u32>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub prices: Option<crate::Prices>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ThinkingLevel {
    /// Ask for nothing, so that the model does as it would by itself.
    #[default]
    Auto,
    Off,
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

/// The kind of service that answers for an agent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    #[default]
    OpenaiCompatible,
    Openai,
    Anthropic,
    Gemini,
    Ollama,
    /// The small model that runs inside the server.
    Builtin,
    /// The person's own `codex app-server`.
    Codex,
    /// A program that speaks the Agent Client Protocol.
    Acp,
}

impl Provider {
    /// Another agent's program runs the whole turn.
    pub fn is_program(self) -> bool {
        matches!(self, Self::Codex | Self::Acp)
    }
}

impl AgentInfo {
    /// Whether another program answers for it.
    pub fn is_program(&self) -> bool {
        self.provider.is_some_and(Provider::is_program)
    }
}
