use async_trait::async_trait;
use skilldock_protocol::{ApiError, ChangedSkill, CopyGroup, FolderChanges, LibraryScope};

#[async_trait]
pub trait DriftBackend: Send + Sync {
    /// The group of the skill with this key comes first.
    async fn skill_copies(&self, scope: LibraryScope, key: String) -> Result<Vec<CopyGroup>, ApiError>;
    /// `from` and `to` are keys.
    async fn preview_copy(&self, scope: LibraryScope, from: String, to: String) -> Result<FolderChanges, ApiError>;
    async fn copy_over(&self, scope: LibraryScope, from: String, to: String, token: String) -> Result<(), ApiError>;
    async fn changed_skills(&self, session_id: String) -> Result<Vec<ChangedSkill>, ApiError>;
    /// From the session's last use of the skill to now.
    async fn skill_changes(&self, session_id: String, key: String) -> Result<FolderChanges, ApiError>;
}
