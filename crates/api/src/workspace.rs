//! Grants, trust, and undoing a turn.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use skilldock_protocol::{ApprovalMode, ChangedFile, GrantInForce, Name, PathText, Restored, SessionId};
use skilldock_service::Services;
use utoipa::{IntoParams, ToSchema};

use crate::Failure;
use crate::error::Answer;
use crate::extract::{Body, Id, Params};

#[derive(Serialize, ToSchema)]
pub(crate) struct GrantList {
    grants: Vec<GrantInForce>,
}

/// Lists what a session may do without asking.
#[utoipa::path(get, path = "/api/sessions/{id}/grants", params(("id" = String, Path)), responses((status = 200, body = GrantList)))]
pub(crate) async fn list_grants(State(services): State<Arc<Services>>, Id(id): Id) -> Answer<GrantList> {
    Ok(Json(GrantList { grants: services.sessions.open(&id).grants().await? }))
}

/// Withdraws a grant.
#[utoipa::path(
    delete, path = "/api/sessions/{id}/grants/{grantId}", params(("id" = String, Path), ("grantId" = String, Path)),
    responses((status = 204))
)]
pub(crate) async fn revoke(
    State(services): State<Arc<Services>>,
    Id((id, grant_id)): Id<(SessionId, Name)>,
) -> Result<StatusCode, Failure> {
    services.sessions.open(&id).revoke(&grant_id).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TrustChange {
    folder: PathText,
    trusted: bool,
    /// The mode with which new sessions start there. Left out, it stays as it is.
    approval_mode: Option<ApprovalMode>,
}

/// Trusts the project that holds a folder, or takes that back.
#[utoipa::path(post, path = "/api/trust", request_body = TrustChange, responses((status = 204)))]
pub(crate) async fn trust(
    State(services): State<Arc<Services>>,
    Body(change): Body<TrustChange>,
) -> Result<StatusCode, Failure> {
    services.sessions.set_trust(&change.folder, change.trusted, change.approval_mode).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(crate) struct ChangesQuery {
    /// The `seq` of a `turn_started`. Left out, the last turn.
    turn_seq: Option<u64>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct ChangeList {
    files: Vec<ChangedFile>,
}

/// Lists the files that a turn changed.
#[utoipa::path(
    get, path = "/api/sessions/{id}/changes", params(("id" = String, Path), ChangesQuery),
    responses((status = 200, body = ChangeList))
)]
pub(crate) async fn list_changes(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Params(query): Params<ChangesQuery>,
) -> Answer<ChangeList> {
    Ok(Json(ChangeList { files: services.sessions.open(&id).changes(query.turn_seq).await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct UndoRequest {
    turn_seq: u64,
    /// Also overwrites the files that have changed since in the same places.
    #[serde(default)]
    force: bool,
}

/// Takes back what a turn changed in the project folder.
#[utoipa::path(
    post, path = "/api/sessions/{id}/undo", params(("id" = String, Path)), request_body = UndoRequest,
    responses((status = 200, body = Restored))
)]
pub(crate) async fn undo(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Body(request): Body<UndoRequest>,
) -> Answer<Restored> {
    Ok(Json(services.sessions.open(&id).undo(request.turn_seq, request.force).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RedoRequest {
    turn_seq: u64,
}

/// Takes back the undoing of a turn.
#[utoipa::path(
    post, path = "/api/sessions/{id}/redo", params(("id" = String, Path)), request_body = RedoRequest,
    responses((status = 200, body = Restored))
)]
pub(crate) async fn redo(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Body(request): Body<RedoRequest>,
) -> Answer<Restored> {
    Ok(Json(services.sessions.open(&id).redo(request.turn_seq).await?))
}
