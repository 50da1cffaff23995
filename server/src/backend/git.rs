use async_trait::async_trait;
use skilldock_app::GitBackend;
use skilldock_applets::git;
use skilldock_protocol::{ApiError, ErrorCode, GitAction, GitDiffQuery, GitOutcome, GitView, RepoDiff, RepoStatus};

use super::HubBackend;

#[async_trait]
impl GitBackend for HubBackend {
    async fn git_status(&self, session_id: String, path: String) -> Result<GitView<RepoStatus>, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        blocking(move || git::status(&permissions, &path)).await
    }

    async fn git_diff(&self, session_id: String, query: GitDiffQuery) -> Result<GitView<Option<RepoDiff>>, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        blocking(move || git::diff(&permissions, &query)).await
    }

    async fn git_act(&self, session_id: String, path: String, action: GitAction) -> Result<GitOutcome, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        blocking(move || git::act(&permissions, &path, &action)).await
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ApiError> + Send + 'static,
) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))?
}
