use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{LibraryScope, NewSkill, SkillDetail, SkillHome, SkillRecord, TextReply, TextRequest};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

/// None for a skill that is not there: an old link is an ordinary thing to open.
#[server(prefix = "/api/fn", endpoint = "skill_detail", input = Json, client = SecretClient)]
pub async fn load_skill_detail(scope: LibraryScope, key: String) -> Result<Option<SkillDetail>, CallError> {
    match backend().skill_detail(scope, key).await {
        Err(error) if error.code == skilldock_protocol::ErrorCode::NotFound => Ok(None),
        found => Ok(Some(found?)),
    }
}

#[server(prefix = "/api/fn", endpoint = "skill_record", input = Json, client = SecretClient)]
pub async fn load_skill_record(scope: LibraryScope, key: String, page: u32) -> Result<SkillRecord, CallError> {
    match backend().skill_record(scope, key, page).await {
        Err(error) if error.code == skilldock_protocol::ErrorCode::NotFound => Ok(SkillRecord::default()),
        found => Ok(found?),
    }
}

#[server(prefix = "/api/fn", endpoint = "skill_file", input = Json, client = SecretClient)]
pub async fn ask_skill_file(
    scope: LibraryScope,
    key: String,
    file: Option<String>,
    request: TextRequest,
) -> Result<TextReply, CallError> {
    Ok(backend().skill_file(scope, key, file, request).await?)
}

#[server(prefix = "/api/fn", endpoint = "enable_skill", input = Json, client = SecretClient)]
pub async fn enable_skill(scope: LibraryScope, key: String, enabled: bool) -> Result<(), CallError> {
    Ok(backend().enable_skill(scope, key, enabled).await?)
}

#[server(prefix = "/api/fn", endpoint = "chat_with_skill", input = Json, client = SecretClient)]
pub async fn chat_with_skill(scope: LibraryScope, key: String) -> Result<String, CallError> {
    Ok(backend().chat_with_skill(scope, key).await?)
}

#[server(prefix = "/api/fn", endpoint = "skill_homes", input = Json, client = SecretClient)]
pub async fn load_skill_homes(scope: LibraryScope) -> Result<Vec<SkillHome>, CallError> {
    Ok(backend().skill_homes(scope).await?)
}

#[server(prefix = "/api/fn", endpoint = "create_skill", input = Json, client = SecretClient)]
pub async fn create_skill(scope: LibraryScope, draft: NewSkill) -> Result<String, CallError> {
    Ok(backend().create_skill(scope, draft).await?)
}
