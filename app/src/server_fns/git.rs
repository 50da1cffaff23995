use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{GitAction, GitDiffQuery, GitOutcome, GitView, RepoDiff, RepoStatus};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "git_status", input = Json, client = SecretClient)]
pub async fn load_git_status(session_id: String, path: String) -> Result<GitView<RepoStatus>, CallError> {
    Ok(backend().git_status(session_id, path).await?)
}

#[server(prefix = "/api/fn", endpoint = "git_diff", input = Json, client = SecretClient)]
pub async fn load_git_diff(session_id: String, query: GitDiffQuery) -> Result<GitView<Option<RepoDiff>>, CallError> {
    Ok(backend().git_diff(session_id, query).await?)
}

#[server(prefix = "/api/fn", endpoint = "git_act", input = Json, client = SecretClient)]
pub async fn git_act(session_id: String, path: String, action: GitAction) -> Result<GitOutcome, CallError> {
    Ok(backend().git_act(session_id, path, action).await?)
}
