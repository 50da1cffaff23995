//! An archive of skills that was dropped on the page.

use std::sync::Arc;

use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::State;
use serde::Deserialize;
use skilldock_protocol::ApiError;
use skilldock_protocol::limits::MAX_ATTACHMENT_BYTES;
use skilldock_service::Services;

use crate::extract::Params;
use crate::rest::Answer;

#[derive(Deserialize)]
pub(crate) struct Named {
    name: String,
}

/// Gives the path by which the archive is a source.
pub(crate) async fn keep(
    State(services): State<Arc<Services>>,
    Params(Named { name }): Params<Named>,
    body: Body,
) -> Answer<String> {
    let bytes = to_bytes(body, MAX_ATTACHMENT_BYTES as usize).await;
    let bytes = bytes.map_err(|error| ApiError::invalid(format!("The body cannot be read: {error}.")))?;
    Ok(Json(services.library.keep_archive(&name, bytes.into()).await?))
}
