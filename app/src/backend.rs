//! All that server functions know of the back end.

use std::sync::Arc;

use async_trait::async_trait;
use skilldock_protocol::{ApiError, AttributesPatch, Catalog, ChatSnapshot, CodeSpan, Overview, Session, Turn};

/// Provided as context to every page render and server function.
pub type SharedBackend = Arc<dyn Backend>;

#[async_trait]
pub trait Backend: Send + Sync {
    async fn overview(&self) -> Result<Overview, ApiError>;
    /// The id of a chat in which nothing has happened. It joins the list once something does.
    async fn blank_chat(&self) -> Result<String, ApiError>;
    async fn snapshot(&self, session_id: &str) -> Result<ChatSnapshot, ApiError>;
    /// A page of the turns that come just before the one at index `before`, oldest first.
    async fn earlier_turns(&self, session_id: &str, before: usize) -> Result<Vec<Turn>, ApiError>;
    async fn update_attributes(&self, session_id: &str, patch: AttributesPatch) -> Result<Session, ApiError>;
    async fn delete_session(&self, session_id: &str) -> Result<(), ApiError>;
    async fn catalog(&self, session_id: &str) -> Result<Catalog, ApiError>;
    /// Searches again for the session's skills and its agent's models.
    async fn refresh(&self, session_id: &str) -> Result<(), ApiError>;
    async fn highlight(&self, language: String, code: String) -> Vec<CodeSpan>;
}
