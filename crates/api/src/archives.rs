//! An archive of skills that was dropped on the page.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use serde::Deserialize;
use skilldock_protocol::limits::MAX_ATTACHMENT_BYTES;
use skilldock_service::Services;

use crate::bounds::read_body;
use crate::error::Answer;
use crate::extract::Params;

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
    let bytes = read_body(body, MAX_ATTACHMENT_BYTES as usize).await?;
    Ok(Json(services.library.keep_archive(&name, bytes.into()).await?))
}
