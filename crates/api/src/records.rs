//! Routes for what sessions have kept.

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use skilldock_protocol::{ApiError, Attachment, Digest, SearchHit, SessionId, UsageQuery, UsageReport};
use skilldock_service::Services;
use utoipa::{IntoParams, ToSchema};

use crate::Failure;
use crate::error::Answer;
use crate::extract::{Id, Params};

/// Stores the body, which may be any file, for a message's items to name by digest.
#[utoipa::path(
    post, path = "/api/sessions/{id}/attachments", params(("id" = String, Path)),
    request_body(content = String, content_type = "application/octet-stream"), responses((status = 200, body = Attachment))
)]
pub(crate) async fn attach(State(services): State<Arc<Services>>, Id(id): Id, body: Body) -> Answer<Attachment> {
    let unreadable = |error| ApiError::invalid(format!("The body cannot be read: {error}."));
    let chunks = body.into_data_stream().map_ok(Vec::from).map_err(unreadable);
    Ok(Json(services.sessions.open(&id).attach(Box::pin(chunks)).await?))
}

/// Gives an attachment, or a skill's text as a turn used it.
#[utoipa::path(
    get, path = "/api/sessions/{id}/contents/{digest}", params(("id" = String, Path), ("digest" = String, Path)),
    responses((status = 200, description = "An image, plain text, or any other upload as a download."))
)]
pub(crate) async fn content(
    State(services): State<Arc<Services>>,
    Id((id, digest)): Id<(SessionId, Digest)>,
) -> Result<Response, Failure> {
    let session = services.sessions.open(&id);
    let (media_type, bytes) = match session.content(&digest).await {
        Ok(content) => content,
        Err(error) => {
            let headers =
                [(header::CONTENT_TYPE, "application/octet-stream"), (header::CONTENT_DISPOSITION, "attachment")];
            return Ok((headers, crate::files::streamed(session.upload(&digest).await.ok_or(error)?)).into_response());
        }
    };
    Ok(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "private, max-age=31536000, immutable")], bytes)
        .into_response())
}

/// Gives the body of a request to the model, by the digest in its `request_sent`.
#[utoipa::path(
    get, path = "/api/sessions/{id}/requests/{digest}", params(("id" = String, Path), ("digest" = String, Path)),
    responses((status = 200, body = Object))
)]
pub(crate) async fn request(
    State(services): State<Arc<Services>>,
    Id((id, digest)): Id<(SessionId, Digest)>,
) -> Answer<Value> {
    Ok(Json(services.sessions.open(&id).request(&digest).await?))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct SearchQuery {
    q: String,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct SearchHits {
    hits: Vec<SearchHit>,
}

/// Finds the newest messages and answers, in any session, that hold every word.
#[utoipa::path(get, path = "/api/search", params(SearchQuery), responses((status = 200, body = SearchHits)))]
pub(crate) async fn search(
    State(services): State<Arc<Services>>,
    Params(query): Params<SearchQuery>,
) -> Answer<SearchHits> {
    Ok(Json(SearchHits { hits: services.sessions.search(&query.q).await? }))
}

/// Adds up the tokens and the estimated cost of turns, those of deleted sessions too.
#[utoipa::path(get, path = "/api/usage", params(UsageQuery), responses((status = 200, body = UsageReport)))]
pub(crate) async fn usage(
    State(services): State<Arc<Services>>,
    Params(query): Params<UsageQuery>,
) -> Answer<UsageReport> {
    Ok(Json(services.usage.report(&query).await?))
}
