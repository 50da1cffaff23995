use async_trait::async_trait;
use skilldock_protocol::{ApiError, GitAction, GitDiffQuery, GitOutcome, GitView, RepoDiff, RepoStatus};

#[async_trait]
pub trait GitBackend: Send + Sync {
    async fn git_status(&self, session_id: String, path: String) -> Result<GitView<RepoStatus>, ApiError>;
    /// None within the view means that the version which the query knows still holds.
    async fn git_diff(&self, session_id: String, query: GitDiffQuery) -> Result<GitView<Option<RepoDiff>>, ApiError>;
    async fn git_act(&self, session_id: String, path: String, action: GitAction) -> Result<GitOutcome, ApiError>;
}
