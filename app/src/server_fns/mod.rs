//! The page's calls to the server. Each is a thin wrapper of a `Backend` method.

mod applets;
mod compare;
mod drift;
mod files;
mod git;
mod jobs;
mod panels;
mod presets;
mod shelf;
mod skill;
mod source;
mod suggestions;
mod text;
mod usage;

use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use skilldock_protocol::{
    AgentDraft, AttributesPatch, BuiltinAction, Catalog, ChatSnapshot, CodeKind, CodeSpan, ConnectionTest, Overview,
    RootsPreview, SearchHit, Session, Settings, SkillNow, SkillVersion, Turn,
};

use crate::transport::{CallError, SecretClient};
pub use applets::*;
pub use compare::*;
pub use drift::*;
pub use files::*;
pub use git::*;
pub use jobs::*;
pub use panels::*;
pub use presets::*;
pub use shelf::*;
pub use skill::*;
pub use source::*;
pub use suggestions::*;
pub use text::*;
pub use usage::*;

#[cfg(feature = "ssr")]
fn backend() -> crate::SharedBackend {
    expect_context()
}

#[server(prefix = "/api/fn", endpoint = "overview", input = Json, client = SecretClient)]
pub async fn load_overview() -> Result<Overview, CallError> {
    Ok(backend().overview().await?)
}

#[server(prefix = "/api/fn", endpoint = "blank_chat", input = Json, client = SecretClient)]
pub async fn blank_chat() -> Result<String, CallError> {
    Ok(backend().blank_chat().await?)
}

/// None for a chat that does not exist: an old link is an ordinary thing to open.
#[server(prefix = "/api/fn", endpoint = "snapshot", input = Json, client = SecretClient)]
pub async fn load_snapshot(session_id: String) -> Result<Option<ChatSnapshot>, CallError> {
    match backend().snapshot(&session_id).await {
        Err(error) if error.code == skilldock_protocol::ErrorCode::NotFound => Ok(None),
        found => Ok(Some(found?)),
    }
}

#[server(prefix = "/api/fn", endpoint = "earlier_turns", input = Json, client = SecretClient)]
pub async fn earlier_turns(session_id: String, before: usize) -> Result<Vec<Turn>, CallError> {
    Ok(backend().earlier_turns(&session_id, before).await?)
}

#[server(prefix = "/api/fn", endpoint = "update_attributes", input = Json, client = SecretClient)]
pub async fn update_attributes(session_id: String, patch: AttributesPatch) -> Result<Session, CallError> {
    Ok(backend().update_attributes(&session_id, patch).await?)
}

#[server(prefix = "/api/fn", endpoint = "delete_session", input = Json, client = SecretClient)]
pub async fn delete_session(session_id: String) -> Result<(), CallError> {
    Ok(backend().delete_session(&session_id).await?)
}

/// The browser keeps the answer for good when it is the version that the address names.
#[server(prefix = "/api/fn", endpoint = "catalog", input = GetUrl, client = SecretClient)]
pub async fn load_catalog(session_id: String, version: String) -> Result<Catalog, CallError> {
    use axum::http::{HeaderValue, header::CACHE_CONTROL};

    let response = expect_context::<leptos_axum::ResponseOptions>();
    let catalog = backend().catalog(&session_id).await;
    let is_asked_version = catalog.as_ref().is_ok_and(|catalog| catalog.version == version);
    let policy = if is_asked_version { "private, max-age=31536000, immutable" } else { "no-store" };
    response.insert_header(CACHE_CONTROL, HeaderValue::from_static(policy));
    Ok(catalog?)
}

#[server(prefix = "/api/fn", endpoint = "refresh", input = Json, client = SecretClient)]
pub async fn refresh(session_id: String) -> Result<(), CallError> {
    Ok(backend().refresh(&session_id).await?)
}

/// For programs. The page asks for `highlight_runs`.
#[server(prefix = "/api/fn", endpoint = "highlight", input = Json, client = SecretClient)]
pub async fn highlight(language: String, code: String) -> Result<Vec<CodeSpan>, CallError> {
    Ok(backend().highlight(language, code).await)
}

/// Each run's kind and the offset at which it ends, which the page reads far faster than the runs' texts.
#[server(prefix = "/api/fn", endpoint = "highlight_runs", input = Json, client = SecretClient)]
pub async fn highlight_runs(language: String, code: String) -> Result<Vec<(CodeKind, usize)>, CallError> {
    let spans = backend().highlight(language, code).await;
    let runs = spans.iter().scan(0, |end, span| {
        *end += span.text.len();
        Some((span.kind, *end))
    });
    Ok(runs.collect())
}

#[server(prefix = "/api/fn", endpoint = "settings", input = Json, client = SecretClient)]
pub async fn load_settings() -> Result<Settings, CallError> {
    Ok(backend().settings().await?)
}

#[server(prefix = "/api/fn", endpoint = "save_agent", input = Json, client = SecretClient)]
pub async fn save_agent(draft: AgentDraft) -> Result<String, CallError> {
    Ok(backend().save_agent(draft).await?)
}

#[server(prefix = "/api/fn", endpoint = "remove_agent", input = Json, client = SecretClient)]
pub async fn remove_agent(agent_id: String) -> Result<(), CallError> {
    Ok(backend().remove_agent(&agent_id).await?)
}

#[server(prefix = "/api/fn", endpoint = "test_connection", input = Json, client = SecretClient)]
pub async fn test_connection(draft: AgentDraft) -> Result<ConnectionTest, CallError> {
    Ok(backend().test_connection(draft).await)
}

#[server(prefix = "/api/fn", endpoint = "preview_roots", input = Json, client = SecretClient)]
pub async fn preview_roots(roots: Option<Vec<String>>, working_dir: String) -> Result<RootsPreview, CallError> {
    Ok(backend().preview_roots(roots, working_dir).await?)
}

#[server(name = RunBuiltinAction, prefix = "/api/fn", endpoint = "builtin_action", input = Json, client = SecretClient)]
pub async fn builtin_action(action: BuiltinAction) -> Result<(), CallError> {
    Ok(backend().builtin(action).await?)
}

#[server(prefix = "/api/fn", endpoint = "fork", input = Json, client = SecretClient)]
pub async fn fork(session_id: String, through_turn_seq: u64) -> Result<String, CallError> {
    Ok(backend().fork(session_id, through_turn_seq).await?)
}

#[server(prefix = "/api/fn", endpoint = "search", input = Json, client = SecretClient)]
pub async fn search(query: String) -> Result<Vec<SearchHit>, CallError> {
    Ok(backend().search(query).await?)
}

#[server(prefix = "/api/fn", endpoint = "find_files", input = Json, client = SecretClient)]
pub async fn find_files(session_id: String, query: String) -> Result<Vec<String>, CallError> {
    Ok(backend().find_files(session_id, query).await?)
}

#[server(prefix = "/api/fn", endpoint = "sent_request", input = Json, client = SecretClient)]
pub async fn sent_request(session_id: String, digest: String) -> Result<String, CallError> {
    Ok(backend().sent_request(session_id, digest).await?)
}

#[server(prefix = "/api/fn", endpoint = "skills_now", input = Json, client = SecretClient)]
pub async fn skills_now(session_id: String, turn_seq: u64) -> Result<Vec<SkillNow>, CallError> {
    Ok(backend().skills_now(session_id, turn_seq).await?)
}

#[server(name = LoadSkillVersion, prefix = "/api/fn", endpoint = "skill_version", input = Json, client = SecretClient)]
pub async fn skill_version(session_id: String, turn_seq: u64, skill_id: String) -> Result<SkillVersion, CallError> {
    Ok(backend().skill_version(session_id, turn_seq, skill_id).await?)
}
