use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::Skill;

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "suggest_skills", input = Json, client = SecretClient)]
pub async fn suggest_skills(session_id: String, draft: String, taken: Vec<String>) -> Result<Vec<Skill>, CallError> {
    Ok(backend().suggest_skills(session_id, draft, taken).await?)
}
