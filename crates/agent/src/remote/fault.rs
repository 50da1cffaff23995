//! What can go wrong with a request, and how it is put to a person.

use std::error::Error;
use std::time::Duration;

use reqwest::Response;
use reqwest::header::RETRY_AFTER;
use serde_json::Value;
use skilldock_protocol::{ApiError, ErrorCode};

use super::service::Service;
use crate::formats::text_of;
use crate::limits::{MAX_ERROR_BYTES, MAX_RETRY_AFTER};

const OVERFLOW_PHRASES: [&str; 9] = [
    "context length",
    "context_length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "maximum prompt length",
    "exceeds the maximum number of tokens",
    "reduce the length",
];
const BAD_KEY_PHRASES: [&str; 4] = ["api key not valid", "api_key_invalid", "invalid_api_key", "incorrect api key"];
const NO_CREDIT_PHRASES: [&str; 2] = ["insufficient_quota", "credit balance"];

pub(super) enum Fault {
    /// An error status, or an error object inside a stream.
    Refused(Refusal),
    Unreachable(String),
    /// The connection or the stream ended before the answer did.
    Cut,
    Stalled(Duration),
    Malformed,
    WrongApi,
    /// Holds the limit in words.
    TooLarge(String),
}

pub(super) struct Refusal {
    pub status: u16,
    message: String,
    /// The whole error in lower case, to look for phrases in. It is never shown.
    evidence: String,
    pub retry_after: Option<Duration>,
}

impl Refusal {
    pub async fn read(mut response: Response, patience: Duration) -> Self {
        let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse::<f64>().ok());
        let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let mut bytes = Vec::new();
        let reading = async {
            while bytes.len() < MAX_ERROR_BYTES
                && let Ok(Some(chunk)) = response.chunk().await
            {
                bytes.extend_from_slice(&chunk);
            }
        };
        // The status says enough when the body never ends.
        let _ = tokio::time::timeout(patience, reading).await;
        let text = String::from_utf8_lossy(&bytes);
        let message = match serde_json::from_str::<Value>(&text) {
            Ok(body) => message_in(&body),
            Err(_) if text.trim_start().starts_with(['<', '{']) => String::new(),
            Err(_) => text.to_string(),
        };
        Self {
            status: response.status().as_u16(),
            message,
            evidence: text.to_lowercase(),
            retry_after: retry_after.map(|wait| wait.min(MAX_RETRY_AFTER)),
        }
    }

    /// The error that a frame of a successful response holds, if it holds one.
    pub fn in_frame(frame: &Value) -> Option<Self> {
        let error = match &frame["error"] {
            Value::Object(fields) if !fields.is_empty() => &frame["error"],
            Value::String(message) if !message.is_empty() => frame,
            _ if frame["object"] == "error" || frame["type"] == "error" => frame,
            _ => return None,
        };
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let status = code.filter(|code| (400..600).contains(code)).unwrap_or(match text_of(&error["type"]) {
            "rate_limit_error" => 429,
            "overloaded_error" | "api_error" | "server_error" => 500,
            "authentication_error" => 401,
            _ => 200,
        });
        let evidence = frame.to_string().to_lowercase();
        Some(Self { status, message: message_in(frame), evidence, retry_after: None })
    }

    /// For an answer that ended with a reason that means failure.
    pub fn ended_with(reason: String) -> Self {
        Self { status: 200, message: reason, evidence: String::new(), retry_after: None }
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.evidence.contains(phrase))
    }

    pub fn code(&self) -> ErrorCode {
        match self.status {
            401 | 403 => ErrorCode::ModelAuth,
            429 => ErrorCode::ModelRateLimited,
            413 => ErrorCode::ContextOverflow,
            _ if self.mentions(&BAD_KEY_PHRASES) => ErrorCode::ModelAuth,
            _ if self.mentions(&OVERFLOW_PHRASES) => ErrorCode::ContextOverflow,
            404 if self.message.to_lowercase().contains("model") => ErrorCode::UnknownModel,
            300..=399 | 404 | 405 => ErrorCode::ModelUnreachable,
            408 | 504 => ErrorCode::ModelTimeout,
            _ => ErrorCode::ModelError,
        }
    }

    /// The service's own words, to follow a sentence.
    pub fn said(&self, service: &Service) -> String {
        let quote = service.quote(&self.message);
        if quote.is_empty() { quote } else { format!(" It said: {quote}") }
    }

    fn is_out_of_credit(&self) -> bool {
        self.status == 402 || self.mentions(&NO_CREDIT_PHRASES)
    }

    fn explain(&self, service: &Service) -> ApiError {
        let code = self.code();
        let (what, next) = match code {
            _ if self.is_out_of_credit() => {
                ("says that the account is out of credit", "Check its billing, then retry.")
            }
            ErrorCode::ModelAuth if service.has_key() => ("refused the API key", "Check the key, then retry."),
            ErrorCode::ModelAuth => ("needs an API key", "Give this agent one, then retry."),
            ErrorCode::ModelRateLimited => ("is limiting requests", "Wait a little, then retry."),
            ErrorCode::ContextOverflow => ("found the conversation too long for the model's context", SHORTEN),
            ErrorCode::UnknownModel => ("does not offer this model", "Choose another, or check its name."),
            ErrorCode::ModelUnreachable if self.status < 400 => {
                ("redirects elsewhere", "Set the base URL to the address that it redirects to.")
            }
            ErrorCode::ModelUnreachable => ("has no such API", "Check the base URL and the provider."),
            _ if self.status >= 500 || self.status == 200 => ("failed", "Retry in a moment."),
            _ => ("refused the request", "Retry, or choose another model."),
        };
        let status = if self.status == 200 { String::new() } else { format!(" (HTTP {})", self.status) };
        let quote = self.said(service);
        ApiError::new(code, format!("The model's service at {} {what}{status}. {next}{quote}", service.address))
    }
}

pub(super) const SHORTEN: &str = "Inline fewer skills, start a new chat, or choose a model with a larger context.";

fn message_in(body: &Value) -> String {
    // Gemini wraps an error in a list.
    let body = body.get(0).unwrap_or(body);
    let places = [&body["error"]["message"], &body["error"], &body["message"], &body["detail"], body];
    places.into_iter().find_map(Value::as_str).map_or_else(|| body.to_string(), str::to_owned)
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        if !error.is_connect() && !error.is_builder() {
            return Self::Cut;
        }
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source());
        Self::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}

impl Fault {
    /// What to tell a person while waiting to try again, when that may help.
    pub fn passing_cause(&self) -> Option<&'static str> {
        match self {
            Self::Cut => Some("The connection to the model broke"),
            Self::Refused(refusal) if refusal.is_out_of_credit() => None,
            Self::Refused(refusal) => match (refusal.code(), refusal.status) {
                (ErrorCode::ModelRateLimited, _) => Some("The model's service is limiting requests"),
                (ErrorCode::ModelError | ErrorCode::ModelTimeout, 408 | 500..) => Some("The model's service failed"),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn explain(&self, service: &Service) -> ApiError {
        let (code, rest) = match self {
            Self::Refused(refusal) => return refusal.explain(service),
            Self::Unreachable(cause) => (
                ErrorCode::ModelUnreachable,
                format!(
                    "could not be reached: {}. Check that it is running and that the base URL is right, then retry.",
                    service.quote(cause)
                ),
            ),
            Self::Cut => (ErrorCode::ModelError, "broke off before the answer was complete. Retry.".to_owned()),
            Self::Stalled(wait) => (
                ErrorCode::ModelTimeout,
                format!("timed out, with no output for {wait:?}. Check that it is working, then retry."),
            ),
            Self::Malformed => (
                ErrorCode::ModelError,
                "sent something that could not be read. Retry, and if it happens again check the provider.".to_owned(),
            ),
            Self::WrongApi => (
                ErrorCode::ModelUnreachable,
                "answered, but not as this provider's API does. Check the base URL and the provider.".to_owned(),
            ),
            Self::TooLarge(limit) => (
                ErrorCode::ModelError,
                format!("went past the limit of {limit}, so it was stopped. Retry, or ask for less at once."),
            ),
        };
        ApiError::new(code, format!("The model's service at {} {rest}", service.address))
    }
}
