use serde::{Deserialize, Serialize};

/// A refusal or failure, in words that a person can act on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct ApiError {
    pub code: ErrorCode,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    InvalidRequest,
    Unauthorized,
    Forbidden,
    NotFound,
    MethodNotAllowed,
    TooLarge,
    Conflict,
    QueueFull,
    UnsupportedProtocol,
    UnknownAgent,
    UnknownModel,
    UnknownSkill,
    SkillsUnavailable,
    /// The model's service refused the key, or there is no key.
    ModelAuth,
    ModelUnreachable,
    ModelRateLimited,
    ModelTimeout,
    ContextOverflow,
    ModelError,
    InvalidManifest,
    /// A custom panel's service is down, too slow, or gave an answer that cannot be used.
    PanelUnreachable,
    Storage,
    /// The page could not reach the server.
    Network,
    /// Also stands for a code that only a later version knows.
    #[serde(other)]
    Internal,
}

impl ApiError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorCode::InvalidRequest, message)
    }

    /// Refuses a request that serde could not read, by serde's message.
    pub fn unreadable(message: String) -> Self {
        let is_too_large = message.contains(crate::id::TOO_LONG);
        Self::new(if is_too_large { ErrorCode::TooLarge } else { ErrorCode::InvalidRequest }, message)
    }
}

impl std::fmt::Display for ApiError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ApiError {}
