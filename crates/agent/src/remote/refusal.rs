//! An error that a service sent, and what it means.

use std::time::Duration;

use reqwest::Response;
use serde_json::Value;
use skilldock_protocol::{ApiError, ErrorCode};

use super::service::Service;
use crate::limits::{MAX_ERROR_BYTES, MAX_RETRY_AFTER};

const OVERFLOW_PHRASES: [&str; 14] = [
    "context length",
    "context_length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "prompt too long",
    "maximum prompt length",
    "exceeds the maximum number of tokens",
    "model token limit",
    "maximum allowed input length",
    "range of input length",
    "reduce the length",
    "n_keep",
];
const BAD_KEY_PHRASES: [&str; 4] = ["api key not valid", "api_key_invalid", "invalid_api_key", "incorrect api key"];
const NO_CREDIT_PHRASES: [&str; 2] = ["insufficient_quota", "credit balance"];
const DAILY_QUOTA_PHRASES: [&str; 3] = ["perday", "per day", "per-day"];

pub(super) struct Refusal {
    pub status: u16,
    message: String,
    /// The whole error in lower case, to look for phrases in. It is never shown.
    evidence: String,
    pub retry_after: Option<Duration>,
}

impl Refusal {
    pub async fn read(mut response: Response, patience: Duration) -> Self {
        let header = |name| response.headers().get(name)?.to_str().ok()?.parse::<f64>().ok();
        let seconds = header("retry-after-ms").map(|millis| millis / 1000.0).or_else(|| header("retry-after"));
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
        let body = serde_json::from_str::<Value>(&text).ok();
        let message = match &body {
            Some(body) => message_in(body),
            None if text.trim_start().starts_with(['<', '{']) => String::new(),
            None => text.to_string(),
        };
        let retry_after = seconds.or_else(|| retry_delay_in(body.as_ref()?)).and_then(bounded_wait);
        Self { status: response.status().as_u16(), message, evidence: text.to_lowercase(), retry_after }
    }

    /// The error that a frame of a successful response holds, if it holds one.
    pub fn in_frame(frame: &Value) -> Option<Self> {
        // The Responses API puts it in the response, beside a copy of the request that must not count as evidence.
        let frame = frame.get("response").filter(|_| frame["type"] == "response.failed").unwrap_or(frame);
        let error = match &frame["error"] {
            Value::Object(fields) if !fields.is_empty() => &frame["error"],
            Value::String(message) if !message.is_empty() => frame,
            _ if frame["object"] == "error" || frame["type"] == "error" => frame,
            _ => return None,
        };
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let named = [&error["code"], &error["type"]].into_iter().find_map(|name| match name.as_str()? {
            "rate_limit_error" | "rate_limit_exceeded" => Some(429),
            "overloaded_error" | "api_error" | "server_error" | "server_is_overloaded" => Some(500),
            "authentication_error" => Some(401),
            "invalid_request_error" => Some(400),
            _ => None,
        });
        Some(Self {
            status: code.filter(|code| (400..600).contains(code)).or(named).unwrap_or(200),
            message: message_in(frame),
            evidence: error.to_string().to_lowercase(),
            retry_after: retry_delay_in(frame).and_then(bounded_wait),
        })
    }

    /// For an answer that ended with a reason that means failure.
    pub fn ended_with(reason: String) -> Self {
        Self { status: 200, message: reason, evidence: String::new(), retry_after: None }
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.evidence.contains(phrase))
    }

    /// What follows each place where `phrase` stands.
    pub fn after<'a>(&'a self, phrase: &'a str) -> impl Iterator<Item = &'a str> {
        self.evidence.split(phrase).skip(1)
    }

    pub fn code(&self) -> ErrorCode {
        match self.status {
            401 | 403 => ErrorCode::ModelAuth,
            429 => ErrorCode::ModelRateLimited,
            413 if self.mentions(&["rate_limit_exceeded"]) => ErrorCode::ModelRateLimited,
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

    /// A limit that a short wait does not lift: what happened, and what to do.
    pub fn lasting_limit(&self) -> Option<(&'static str, &'static str)> {
        match (self.status, self.code()) {
            (status, _) if status == 402 || self.mentions(&NO_CREDIT_PHRASES) => {
                Some(("says that the account is out of credit", "Check its billing, then retry."))
            }
            (413, ErrorCode::ModelRateLimited) => Some((
                "says that this request is larger than the account's plan allows in a minute",
                "Inline fewer skills, start a new chat, or move to a larger plan.",
            )),
            (429, _) if self.mentions(&DAILY_QUOTA_PHRASES) => {
                Some(("says that the day's quota is used up", "Choose another model, or retry when it is renewed."))
            }
            _ => None,
        }
    }

    pub fn explain(&self, service: &Service) -> ApiError {
        let code = self.code();
        let (what, next) = self.lasting_limit().unwrap_or(match code {
            _ if self.mentions(&["anthropic-workspace-id"]) => (
                "needs to be told the key's workspace",
                r#"In config.json, add "headers": {"anthropic-workspace-id": "ID"} to this agent's "chat"."#,
            ),
            ErrorCode::ModelAuth if service.has_key() => ("refused the API key", "Check the key, then retry."),
            ErrorCode::ModelAuth => ("needs an API key", "Give this agent one, then retry."),
            ErrorCode::ModelRateLimited => ("is limiting requests", "Wait a little, then retry."),
            ErrorCode::ContextOverflow => ("found the conversation too long for the model's context", SHORTEN),
            ErrorCode::UnknownModel => ("does not offer this model", "Choose another, or check its name."),
            ErrorCode::ModelUnreachable if self.status < 400 => {
                ("redirects elsewhere", "Set the base URL to the address that it redirects to.")
            }
            ErrorCode::ModelUnreachable => ("has no such API", "Check the agent's service and address."),
            _ if self.status >= 500 || self.status == 200 => ("failed", "Retry in a moment."),
            _ => ("refused the request", "Retry, or choose another model."),
        });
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
    let message = places.into_iter().find_map(Value::as_str).map_or_else(|| body.to_string(), str::to_owned);
    // OpenRouter's own message is only "Provider returned error".
    let cause = match &body["error"]["metadata"]["raw"] {
        Value::Null => return message,
        Value::String(raw) => serde_json::from_str(raw).map_or_else(|_| raw.clone(), |raw| message_in(&raw)),
        raw => message_in(raw),
    };
    format!("{message}: {cause}")
}

/// Gemini names its wait in the body, as in `38s`.
fn retry_delay_in(body: &Value) -> Option<f64> {
    let details = body.get(0).unwrap_or(body)["error"]["details"].as_array()?;
    details.iter().find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok())
}

fn bounded_wait(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok().map(|wait| wait.min(MAX_RETRY_AFTER))
}
