use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{TextReply, TextRequest};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "text_file", input = Json, client = SecretClient)]
pub async fn ask_text_file(session_id: String, path: String, request: TextRequest) -> Result<TextReply, CallError> {
    Ok(backend().text_file(session_id, path, request).await?)
}
