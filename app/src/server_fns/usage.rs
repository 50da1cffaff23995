use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{UsageQuery, UsageReport};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "usage", input = Json, client = SecretClient)]
pub async fn load_usage(query: UsageQuery) -> Result<UsageReport, CallError> {
    Ok(backend().usage(query).await?)
}
