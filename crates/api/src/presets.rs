//! Selections of skills that are kept under a name.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use skilldock_protocol::{Preset, PresetDraft};
use skilldock_service::Services;
use utoipa::ToSchema;

use crate::Failure;
use crate::extract::{Body, Id};
use crate::rest::Answer;

#[derive(Serialize, ToSchema)]
pub(crate) struct PresetList {
    presets: Vec<Preset>,
}

/// Lists the presets.
#[utoipa::path(get, path = "/api/presets", responses((status = 200, body = PresetList)))]
pub(crate) async fn list_presets(State(services): State<Arc<Services>>) -> Answer<PresetList> {
    Ok(Json(PresetList { presets: services.presets.list().await? }))
}

/// Saves a preset.
#[utoipa::path(
    post, path = "/api/presets", request_body = PresetDraft,
    responses((status = 200, body = Preset), (status = 409, description = "The name is taken.", body = Failure))
)]
pub(crate) async fn save_preset(
    State(services): State<Arc<Services>>,
    Body(draft): Body<PresetDraft>,
) -> Answer<Preset> {
    Ok(Json(services.presets.save(draft).await?))
}

/// Deletes a preset. Chats keep their skills.
#[utoipa::path(delete, path = "/api/presets/{name}", params(("name" = String, Path)), responses((status = 204)))]
pub(crate) async fn delete_preset(State(services): State<Arc<Services>>, Id(name): Id) -> Result<StatusCode, Failure> {
    services.presets.delete(name).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct DefaultPreset {
    /// Null for none.
    name: Option<String>,
}

/// Chooses the preset with which an agent's new chats start.
#[utoipa::path(
    post, path = "/api/agents/{agentId}/default-preset", params(("agentId" = String, Path)),
    request_body = DefaultPreset, responses((status = 204))
)]
pub(crate) async fn set_default_preset(
    State(services): State<Arc<Services>>,
    Id(agent_id): Id,
    Body(body): Body<DefaultPreset>,
) -> Result<StatusCode, Failure> {
    services.presets.set_default(&agent_id, body.name).await?;
    Ok(StatusCode::NO_CONTENT)
}
