use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{ChangedSkill, CopyGroup, FolderChanges, LibraryScope};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "skill_copies", input = Json, client = SecretClient)]
pub async fn skill_copies(scope: LibraryScope, key: String) -> Result<Vec<CopyGroup>, CallError> {
    Ok(backend().skill_copies(scope, key).await?)
}

#[server(prefix = "/api/fn", endpoint = "preview_copy", input = Json, client = SecretClient)]
pub async fn preview_copy(scope: LibraryScope, from: String, to: String) -> Result<FolderChanges, CallError> {
    Ok(backend().preview_copy(scope, from, to).await?)
}

/// A refusal is an ordinary outcome, and comes as its reason.
#[server(prefix = "/api/fn", endpoint = "copy_over", input = Json, client = SecretClient)]
pub async fn copy_over(
    scope: LibraryScope,
    from: String,
    to: String,
    token: String,
) -> Result<Option<String>, CallError> {
    Ok(backend().copy_over(scope, from, to, token).await.err().map(|refusal| refusal.message))
}

#[server(prefix = "/api/fn", endpoint = "changed_skills", input = Json, client = SecretClient)]
pub async fn changed_skills(session_id: String) -> Result<Vec<ChangedSkill>, CallError> {
    match backend().changed_skills(session_id).await {
        // The page asks unprompted, perhaps just as the chat is deleted.
        Err(error) if error.code == skilldock_protocol::ErrorCode::NotFound => Ok(Vec::new()),
        found => Ok(found?),
    }
}

#[server(prefix = "/api/fn", endpoint = "skill_changes", input = Json, client = SecretClient)]
pub async fn skill_changes(session_id: String, key: String) -> Result<FolderChanges, CallError> {
    Ok(backend().skill_changes(session_id, key).await?)
}
