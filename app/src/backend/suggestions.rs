use async_trait::async_trait;
use skilldock_protocol::{ApiError, Skill};

#[async_trait]
pub trait SuggestionsBackend: Send + Sync {
    /// The session's skills that fit `draft`, the best first, without the ids and keys in `taken`.
    async fn suggest_skills(
        &self,
        session_id: String,
        draft: String,
        taken: Vec<String>,
    ) -> Result<Vec<Skill>, ApiError>;
}
