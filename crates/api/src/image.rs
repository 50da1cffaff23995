//! Image files, for the image viewer.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use skilldock_protocol::PathText;
use skilldock_service::Services;
use utoipa::IntoParams;

use crate::Failure;
use crate::extract::{Id, Params};

/// An SVG that is opened by its address is a document: it may style itself, but runs nothing and loads nothing.
const POLICY: &str =
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; frame-ancestors 'none'";

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct ImageQuery {
    /// Absolute, or from the session's project folder.
    #[param(value_type = String)]
    path: PathText,
}

/// Gives an image file from the folders that the session's applets may read.
#[utoipa::path(
    get, path = "/api/sessions/{id}/image", params(("id" = String, Path), ImageQuery),
    responses((status = 200, description = "A PNG, JPEG, GIF, WebP, AVIF, BMP, ICO or SVG image."))
)]
pub(crate) async fn image(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Params(query): Params<ImageQuery>,
) -> Result<Response, Failure> {
    let (info, content) = services.applets.read_image(&id, query.path).await?;
    let headers = [(header::CONTENT_TYPE, info.media_type.as_str()), (header::CONTENT_SECURITY_POLICY, POLICY)];
    Ok((headers, content).into_response())
}
