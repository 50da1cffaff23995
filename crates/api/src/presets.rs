//! Selections of skills that are kept under a name.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde::{Deserialize, Serialize};
use skilldock_protocol::{AgentId, Name, PathText, Preset, PresetDraft, SkillSelection};
use skilldock_service::Services;
use utoipa::{IntoParams, ToSchema};

use crate::Failure;
use crate::error::Answer;
use crate::extract::{Body, Id, Params, RawBody, json_of, parse_json};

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
pub(crate) async fn save_preset(State(services): State<Arc<Services>>, RawBody(body): RawBody) -> Answer<Preset> {
    let json = json_of(&body);
    // serde cannot name a field that is flattened, so the selection is first read by itself.
    parse_json::<SkillSelection>(json)?;
    Ok(Json(services.presets.save(parse_json(json)?).await?))
}

/// Gives a preset as a file that another machine can import.
#[utoipa::path(
    get, path = "/api/presets/{name}/export", params(("name" = String, Path)),
    responses((status = 200, description = "A JSON file."))
)]
pub(crate) async fn export_preset(
    State(services): State<Arc<Services>>,
    Id(name): Id<Name>,
) -> Result<impl IntoResponse, Failure> {
    let file = serde_json::json!(services.presets.export(&name).await?);
    Ok(([(header::CONTENT_TYPE, "application/json")], format!("{file:#}\n")))
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(crate) struct ImportPlace {
    /// Left out, the first agent.
    #[param(value_type = Option<String>)]
    agent_id: Option<AgentId>,
    /// Left out, the agent's.
    #[param(value_type = Option<String>)]
    working_dir: Option<PathText>,
    /// Without it, a name that is taken is a conflict.
    replace: Option<bool>,
}

/// Saves an exported preset, if all its skills are among those of the agent in the folder.
#[utoipa::path(
    post, path = "/api/preset-imports", params(ImportPlace),
    request_body(content = String, content_type = "application/octet-stream"),
    responses((status = 200, body = Preset), (status = 409, description = "The name is taken.", body = Failure))
)]
pub(crate) async fn import_preset(
    State(services): State<Arc<Services>>,
    Params(ImportPlace { agent_id, working_dir, replace }): Params<ImportPlace>,
    RawBody(file): RawBody,
) -> Answer<Preset> {
    let place = PresetDraft { agent_id, working_dir, replace: replace.unwrap_or_default(), ..PresetDraft::default() };
    Ok(Json(services.presets.import(&file, place).await?))
}

/// Deletes a preset. Chats keep their skills.
#[utoipa::path(delete, path = "/api/presets/{name}", params(("name" = String, Path)), responses((status = 204)))]
pub(crate) async fn delete_preset(
    State(services): State<Arc<Services>>,
    Id(name): Id<Name>,
) -> Result<StatusCode, Failure> {
    services.presets.delete(name.into()).await?;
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
    Id(agent_id): Id<AgentId>,
    Body(body): Body<DefaultPreset>,
) -> Result<StatusCode, Failure> {
    services.presets.set_default(&agent_id, body.name).await?;
    Ok(StatusCode::NO_CONTENT)
}
