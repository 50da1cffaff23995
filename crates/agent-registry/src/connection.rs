//! How an agent's service is reached: its address, its credentials, and how long it may be silent.

use std::time::Duration;

use skilldock_agent::Connection;
use skilldock_config::{ChatConfig, expand_environment};
use skilldock_protocol::{ApiError, ErrorCode, Provider, Vendor};

use crate::Result;
use crate::keys::{missing_key, named_key, variable};

/// As long as the providers' own SDKs wait, since a model may think in silence.
const HOSTED_STALL_SECONDS: u32 = 600;
/// A local model may read a long prompt for minutes, and Ollama sends nothing while it writes a call.
const LOCAL_STALL_SECONDS: u32 = 1800;

/// `typed_key` is one that Settings is trying, in place of the agent's own.
pub(crate) fn connection(chat: &ChatConfig, typed_key: Option<&str>) -> Result<Connection> {
    let mut connection = Connection::new(chat.provider, chat.base_url.clone(), Duration::ZERO);
    let is_local = chat.provider == Provider::Ollama || connection.is_local();
    let usual_stall = if is_local { LOCAL_STALL_SECONDS } else { HOSTED_STALL_SECONDS };
    connection.stall_timeout = Duration::from_secs(chat.stall_timeout_seconds.unwrap_or(usual_stall).into());
    connection.max_output_tokens = chat.max_output_tokens;

    // A vendor's usual key goes to that vendor's own address alone.
    let own = connection.vendor.filter(|vendor| vendor.is_at(chat.base_url.as_deref()));
    let usual_key = || own?.key_variables.iter().find_map(|name| variable(name));
    connection.api_key = match typed_key {
        Some(key) => Some(key.to_owned()),
        None => named_key(chat)?.or_else(usual_key),
    };
    connection.headers = sdk_headers(chat, connection.api_key.is_none());
    for (name, value) in &chat.headers {
        let value = expand_environment(value).map_err(|error| {
            ApiError::new(ErrorCode::ModelAuth, format!("The header {name} cannot be sent: {error}."))
        })?;
        connection.headers.push((name.clone(), value));
    }
    let lacks_key = connection.api_key.is_none() && connection.headers.is_empty() && chat.base_url.is_none();
    match own.and_then(|vendor| vendor.key_variables.first()).filter(|_| lacks_key) {
        Some(name) => Err(missing_key(name)),
        None => Ok(connection),
    }
}

/// The token and the headers that the vendor's own SDK reads, for the address that it would send them to.
fn sdk_headers(chat: &ChatConfig, with_token: bool) -> Vec<(String, String)> {
    let is_sdk_address = |vendor: &&Vendor| match vendor.address_variable.and_then(variable) {
        Some(address) if !vendor.is_at(Some(&address)) => chat.base_url.as_ref() == Some(&address),
        _ => vendor.is_at(chat.base_url.as_deref()),
    };
    let Some(vendor) = Vendor::of(chat.provider, chat.base_url.as_deref()).filter(is_sdk_address) else {
        return Vec::new();
    };
    let token = vendor.token_variable.and_then(variable).filter(|_| with_token);
    let lines = vendor.headers_variable.and_then(variable).unwrap_or_default();
    let custom = lines.lines().filter_map(|line| line.split_once(':'));
    let custom = custom.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned()));
    token.map(|token| ("authorization".to_owned(), format!("Bearer {token}"))).into_iter().chain(custom).collect()
}
