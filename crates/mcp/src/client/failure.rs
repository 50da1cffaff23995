//! A server's failures in plain words, without its secrets.

use std::cmp::Reverse;
use std::error::Error;
use std::sync::Arc;

use rmcp::ServiceError;
use rmcp::service::ClientInitializeError;
use rmcp::transport::DynamicTransportError;
use rmcp::transport::streamable_http_client::StreamableHttpError;
use skilldock_base::http::root_cause;
use skilldock_base::text::one_line;
use skilldock_config::McpServerConfig;

use super::launch::expand;
use super::transport::TransportError;

/// Shorter values, such as `true`, are no keys, and hiding them would garble messages.
const MIN_SECRET_BYTES: usize = 6;
const MAX_BRIEF_BYTES: usize = 500;
pub(super) const NO_ACCESS: &str = "it refused access; sign in to it in Settings, or check the key in its `headers`";
pub(super) const CLOSED: &str = "it closed the connection";
const NOT_MCP: &str = "its answer was not one that MCP allows";

/// The values that a server was given, which it may repeat in an error.
#[derive(Clone)]
pub(super) struct Secrets(Arc<[String]>);

impl Secrets {
    pub fn of(config: &McpServerConfig) -> Self {
        let given = config.headers.values().chain(config.env.values()).filter_map(|text| expand(text).ok());
        let given = given.chain(config.secret_files().filter_map(|file| expand(&format!("${{file:{file}}}")).ok()));
        let mut values = Vec::new();
        for value in given.chain(config.secret_variables().filter_map(|name| std::env::var(name).ok())) {
            // Also the token alone of `Bearer TOKEN`.
            values.extend(value.split_whitespace().next_back().map(str::to_owned));
            values.push(value.trim().to_owned());
        }
        values.retain(|value| value.len() >= MIN_SECRET_BYTES);
        values.sort_by_key(|value| Reverse(value.len()));
        Self(values.into())
    }

    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[hidden]"))
    }

    /// The end of `text`, on one line and without secrets.
    pub fn brief(&self, text: &str) -> String {
        let line = one_line(&self.hide(text));
        match line.ceil_char_boundary(line.len().saturating_sub(MAX_BRIEF_BYTES)) {
            0 => line,
            start => format!("…{}", &line[start..]),
        }
    }
}

/// What a program wrote or, if that is a trace as Node.js and Python write them, the line that names its cause.
pub(super) fn cause_in(text: &str) -> &str {
    let names_error = |line: &&str| line.split([':', ' ']).next().is_some_and(|word| word.ends_with("Error"));
    let is_trace = text.contains("\n    at ") || text.contains("\n  File \"");
    text.lines().rfind(names_error).filter(|_| is_trace).unwrap_or(text)
}

pub(super) fn explain_start(error: &ClientInitializeError) -> String {
    match error {
        ClientInitializeError::ConnectionClosed(_) => CLOSED.to_owned(),
        ClientInitializeError::TransportError { error, .. } => explain_transport(error),
        ClientInitializeError::JsonRpcError(error) => format!("it refused: {}", error.message),
        ClientInitializeError::NoCompatibleProtocolVersion { .. } => "it speaks an unknown version of MCP".to_owned(),
        _ => NOT_MCP.to_owned(),
    }
}

pub(super) fn explain_request(error: &ServiceError) -> String {
    match error {
        ServiceError::McpError(error) => format!("it refused: {}", error.message),
        ServiceError::TransportSend(error) => explain_transport(error),
        ServiceError::TransportClosed | ServiceError::Cancelled { .. } => CLOSED.to_owned(),
        ServiceError::ResponseTooLarge { max_line_length } => {
            format!("its answer was too large: a message may have {} MiB", max_line_length >> 20)
        }
        _ => NOT_MCP.to_owned(),
    }
}

fn explain_transport(error: &DynamicTransportError) -> String {
    let Some(error) = error.error.downcast_ref::<TransportError>() else {
        return CLOSED.to_owned();
    };
    match error {
        StreamableHttpError::Io(_) => CLOSED.to_owned(),
        StreamableHttpError::AuthRequired(_) | StreamableHttpError::InsufficientScope(_) => NO_ACCESS.to_owned(),
        // The outer error quotes the address, which may hold a key.
        StreamableHttpError::Client(error) => match error.source() {
            Some(cause) => format!("it could not be reached: {}", root_cause(cause)),
            None => "it could not be reached".to_owned(),
        },
        // The body follows the status, and may quote the request.
        StreamableHttpError::UnexpectedServerResponse(message) => match message.split(':').next() {
            Some(status) if status.starts_with("HTTP 401") => NO_ACCESS.to_owned(),
            Some(status) if status.starts_with("HTTP 3") => format!("it answered {status}; redirects are not followed"),
            Some(status) if status.starts_with("HTTP ") => format!("it answered {status}"),
            _ => NOT_MCP.to_owned(),
        },
        StreamableHttpError::UnexpectedContentType(_) | StreamableHttpError::Deserialize(_) => NOT_MCP.to_owned(),
        other => other.to_string(),
    }
}
