use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use skilldock_protocol::{
    AgentId, AgentInfo, AttributesPatch, Catalog, ControlAction, Decision, Name, NewSession, Session, SessionFilter,
    SessionPage, Skill, StoredEvent, TextInput,
};
use skilldock_service::Services;
use utoipa::{IntoParams, ToSchema};

use crate::Failure;
use crate::error::Answer;
use crate::extract::{Body, Id, Params};

#[derive(Serialize, ToSchema)]
pub(crate) struct Health {
    status: &'static str,
}

/// Says that the server is up. It needs no token.
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, body = Health)))]
pub(crate) async fn health() -> Json<Health> {
    Json(Health { status: "ok" })
}

#[derive(Serialize, ToSchema)]
pub(crate) struct AgentList {
    agents: Vec<AgentInfo>,
}

/// Lists the agents and their models.
#[utoipa::path(get, path = "/api/agents", responses((status = 200, body = AgentList)))]
pub(crate) async fn list_agents(State(services): State<Arc<Services>>) -> Json<AgentList> {
    Json(AgentList { agents: services.sessions.agents() })
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(crate) struct SkillsQuery {
    /// Left out, the first agent.
    #[param(value_type = Option<String>)]
    agent_id: Option<AgentId>,
}

/// Lists an agent's skills, and the problems met in finding them.
#[utoipa::path(get, path = "/api/skills", params(SkillsQuery), responses((status = 200, body = Catalog)))]
pub(crate) async fn list_skills(
    State(services): State<Arc<Services>>,
    Params(query): Params<SkillsQuery>,
) -> Answer<Catalog> {
    Ok(Json(services.library.catalog(query.agent_id.as_deref().filter(|id| !id.is_empty()), None).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SkillSearch {
    query: String,
    /// Left out, the first agent.
    #[schema(value_type = Option<String>)]
    agent_id: Option<AgentId>,
    /// Left out, 10.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub(crate) struct FoundSkills {
    skills: Vec<Skill>,
}

/// Lists the skills that share words with a query, the best first.
#[utoipa::path(post, path = "/api/skills/search", request_body = SkillSearch, responses((status = 200, body = FoundSkills)))]
pub(crate) async fn search_skills(
    State(services): State<Arc<Services>>,
    Body(SkillSearch { query, agent_id, limit }): Body<SkillSearch>,
) -> Answer<FoundSkills> {
    Ok(Json(FoundSkills { skills: services.library.search(agent_id.as_deref(), query, limit.unwrap_or(10)).await? }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct SessionsQuery {
    /// Left out, all.
    limit: Option<u32>,
    /// The `next` of the page before.
    before: Option<String>,
}

/// Lists sessions, the most recently active first.
#[utoipa::path(get, path = "/api/sessions", params(SessionsQuery), responses((status = 200, body = SessionPage)))]
pub(crate) async fn list_sessions(
    State(services): State<Arc<Services>>,
    Params(SessionsQuery { limit, before }): Params<SessionsQuery>,
) -> Answer<SessionPage> {
    let filter = SessionFilter { limit, before: before.filter(|it| !it.is_empty()), ..SessionFilter::default() };
    Ok(Json(services.sessions.session_page(&filter).await?))
}

/// Makes a session.
#[utoipa::path(post, path = "/api/sessions", request_body = NewSession, responses((status = 200, body = Session)))]
pub(crate) async fn create_session(
    State(services): State<Arc<Services>>,
    Body(request): Body<NewSession>,
) -> Answer<Session> {
    Ok(Json(services.sessions.create_session(request).await?))
}

/// Describes a session.
#[utoipa::path(get, path = "/api/sessions/{id}", params(("id" = String, Path)), responses((status = 200, body = Session)))]
pub(crate) async fn get_session(State(services): State<Arc<Services>>, Id(id): Id) -> Answer<Session> {
    Ok(Json(services.sessions.open(&id).describe().await?))
}

/// Deletes a session and its events, stopping its turn.
#[utoipa::path(delete, path = "/api/sessions/{id}", params(("id" = String, Path)), responses((status = 204)))]
pub(crate) async fn delete_session(State(services): State<Arc<Services>>, Id(id): Id) -> Result<StatusCode, Failure> {
    services.sessions.open(&id).delete().await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub(crate) struct EventsQuery {
    after_seq: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EventList {
    events: Vec<StoredEvent>,
    /// Ask again after the last `seq` of this page.
    has_more: bool,
}

/// Gives a page of a session's stored events.
#[utoipa::path(
    get, path = "/api/sessions/{id}/events", params(("id" = String, Path), EventsQuery),
    responses((status = 200, body = EventList))
)]
pub(crate) async fn list_events(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Params(query): Params<EventsQuery>,
) -> Answer<EventList> {
    let last_seq = services.sessions.open(&id).describe().await?.last_seq;
    let page = services.sessions.open(&id).events(query.after_seq.unwrap_or(0), last_seq).await?;
    Ok(Json(EventList { events: page.events, has_more: page.has_more }))
}

#[derive(Serialize, ToSchema)]
pub(crate) struct MessageAccepted {
    /// The `seq` of its `user_message`.
    seq: u64,
    /// The `clientMessageId` had been seen before, so nothing new happened.
    repeated: bool,
}

/// Starts or queues a turn, and answers once the message is stored.
#[utoipa::path(
    post, path = "/api/sessions/{id}/messages", params(("id" = String, Path)), request_body = TextInput,
    responses((status = 202, body = MessageAccepted))
)]
pub(crate) async fn send_message(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Body(input): Body<TextInput>,
) -> Result<(StatusCode, Json<MessageAccepted>), Failure> {
    let accepted = services.sessions.open(&id).send(input).await?;
    Ok((StatusCode::ACCEPTED, Json(MessageAccepted { seq: accepted.seq, repeated: accepted.repeated })))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Control {
    action: ControlAction,
    message_seq: Option<u64>,
}

/// Stops or retries a turn, resumes the queue, or withdraws a queued message.
#[utoipa::path(
    post, path = "/api/sessions/{id}/control", params(("id" = String, Path)), request_body = Control,
    responses((status = 204))
)]
pub(crate) async fn control(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Body(control): Body<Control>,
) -> Result<StatusCode, Failure> {
    services.sessions.open(&id).control(control.action, control.message_seq).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Changes a session's attributes, and tells every client.
#[utoipa::path(
    patch, path = "/api/sessions/{id}/attributes", params(("id" = String, Path)), request_body = AttributesPatch,
    responses((status = 200, body = Session))
)]
pub(crate) async fn update_attributes(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Body(patch): Body<AttributesPatch>,
) -> Answer<Session> {
    Ok(Json(services.sessions.open(&id).update_attributes(patch).await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ApprovalAnswer {
    call_id: Name,
    decision: Decision,
    /// With `deny`: what the model is told.
    reason: Option<String>,
}

/// Answers the approval that a session's turn waits for.
#[utoipa::path(
    post, path = "/api/sessions/{id}/approvals", params(("id" = String, Path)), request_body = ApprovalAnswer,
    responses((status = 204))
)]
pub(crate) async fn answer_approval(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Body(answer): Body<ApprovalAnswer>,
) -> Result<StatusCode, Failure> {
    services.sessions.open(&id).answer_approval(answer.call_id.into(), answer.decision, answer.reason).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ForkPoint {
    /// The `seq` of a `turn_started`. Left out, the last turn that has ended.
    through_turn_seq: Option<u64>,
}

/// Makes a session that goes on from a turn of this one.
#[utoipa::path(
    post, path = "/api/sessions/{id}/fork", params(("id" = String, Path)), request_body = ForkPoint,
    responses((status = 200, body = Session))
)]
pub(crate) async fn fork(
    State(services): State<Arc<Services>>,
    Id(id): Id,
    Body(point): Body<ForkPoint>,
) -> Answer<Session> {
    Ok(Json(services.sessions.open(&id).fork(point.through_turn_seq).await?))
}
