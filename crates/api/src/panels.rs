//! The registry of panels, and running their intents.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use skilldock_protocol::{ApiError, IntentCall, IntentResult, Panel, PanelId, PanelList, PanelManifest};
use skilldock_service::Services;
use skilldock_sessions::IntentRequest;
use utoipa::ToSchema;

use crate::Failure;
use crate::error::Answer;
use crate::extract::{Body, Id, Manifest};

/// Lists the panels, and the manifests that were ignored.
#[utoipa::path(get, path = "/api/panels", responses((status = 200, body = PanelList)))]
pub(crate) async fn list_panels(State(services): State<Arc<Services>>) -> Answer<PanelList> {
    Ok(Json(services.panels.registry().await.list()))
}

/// Registers a custom panel, or replaces the registered one that has its id.
#[utoipa::path(
    post, path = "/api/panels", request_body = PanelManifest,
    responses((status = 201, body = Panel), (status = 422, description = "The manifest is refused.", body = Failure))
)]
pub(crate) async fn register_panel(
    State(services): State<Arc<Services>>,
    Manifest(manifest): Manifest,
) -> Result<(StatusCode, Json<Panel>), Failure> {
    Ok((StatusCode::CREATED, Json(services.panels.register(manifest).await?)))
}

/// Removes a registered panel.
#[utoipa::path(delete, path = "/api/panels/{panelId}", params(("panelId" = String, Path)), responses((status = 204)))]
pub(crate) async fn remove_panel(
    State(services): State<Arc<Services>>,
    Id(panel_id): Id<PanelId>,
) -> Result<StatusCode, Failure> {
    services.panels.remove(&panel_id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Either `intent` with `args`, or `text`.
#[derive(Deserialize, ToSchema)]
pub(crate) struct IntentBody {
    /// `panel_intent`.
    intent: Option<String>,
    #[schema(value_type = Option<IntentCall>)]
    args: Option<Value>,
    /// An intent's example, or `Panel title: example`.
    text: Option<String>,
}

/// Runs an intent with no model. One that needs approval becomes a message of the session.
#[utoipa::path(
    post, path = "/api/sessions/{id}/intents", params(("id" = String, Path)), request_body = IntentBody,
    responses((status = 200, body = IntentResult))
)]
pub(crate) async fn run_intent(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Body(body): Body<IntentBody>,
) -> Answer<IntentResult> {
    let request = match body {
        IntentBody { intent: Some(intent), args, text: None } => {
            IntentRequest::Call { intent, args: args.unwrap_or_default() }
        }
        IntentBody { intent: None, args: None, text: Some(text) } => IntentRequest::Text(text),
        _ => return Err(ApiError::invalid("Give either `intent` with `args`, or `text`.").into()),
    };
    Ok(Json(services.sessions.open(&id).run_intent(request).await?))
}
