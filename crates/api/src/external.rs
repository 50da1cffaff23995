//! Where an external agent sends its reply.

use std::sync::Arc;

use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use serde::Deserialize;
use skilldock_protocol::SessionId;
use skilldock_service::Services;
use utoipa::ToSchema;

use crate::Failure;
use crate::access::bearer_tokens;
use crate::extract::{Body, Id};

/// Whether a request is for [`reply`], which checks a token of its own.
pub(crate) fn is_callback(method: &Method, path: &str) -> bool {
    let session_id = path.strip_prefix("/api/external/").and_then(|rest| rest.strip_suffix("/reply"));
    method == Method::POST && session_id.is_some_and(|id| !id.is_empty() && !id.contains('/'))
}

/// The id of the session whose callback token the request bears. It is checked before the body is read.
pub(crate) struct CalledSession(SessionId);

impl FromRequestParts<Arc<Services>> for CalledSession {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, services: &Arc<Services>) -> Result<Self, Failure> {
        let Id(id) = Id::<SessionId>::from_request_parts(parts, services).await?;
        let token = bearer_tokens(&parts.headers).next().unwrap_or_default().to_owned();
        services.sessions.open(&id).check_callback_token(&token).await?;
        Ok(Self(id))
    }
}

#[derive(Deserialize, ToSchema)]
pub(crate) struct ExternalReply {
    text: String,
}

/// Adds an external agent's reply to the chat, and settles the turn that waits for it.
#[utoipa::path(
    post, path = "/api/external/{sessionId}/reply", params(("sessionId" = String, Path)),
    security(("callbackToken" = [])), request_body = ExternalReply, responses((status = 202))
)]
pub(crate) async fn reply(
    State(services): State<Arc<Services>>,
    CalledSession(id): CalledSession,
    Body(reply): Body<ExternalReply>,
) -> Result<StatusCode, Failure> {
    services.sessions.open(&id).take_reply(reply.text).await?;
    Ok(StatusCode::ACCEPTED)
}
