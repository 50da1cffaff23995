use async_trait::async_trait;
use skilldock_app::GitBackend;
use skilldock_applets::git;
use skilldock_protocol::{ApiError, GitAction, GitDiffQuery, GitOutcome, GitView, RepoDiff, RepoStatus};

use super::{HubBackend, blocking};

#[async_trait]
impl GitBackend for HubBackend {
    async fn git_status(&self, session_id: String, path: String) -> Result<GitView<RepoStatus>, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        blocking(move || git::status(&permissions, &path)).await?
    }

    async fn git_diff(&self, session_id: String, query: GitDiffQuery) -> Result<GitView<Option<RepoDiff>>, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        blocking(move || git::diff(&permissions, &query)).await?
    }

    async fn git_act(&self, session_id: String, path: String, action: GitAction) -> Result<GitOutcome, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        blocking(move || git::act(&permissions, &path, &action)).await?
    }
}
