//! Joins the page's server functions to the code that REST calls.

use async_trait::async_trait;
use skilldock_app::Backend;
use skilldock_protocol::{ApiError, AttributesPatch, Catalog, ChatSnapshot, CodeSpan, Overview, Session, Turn};
use skilldock_sessions::Hub;

pub struct HubBackend(pub Hub);

#[async_trait]
impl Backend for HubBackend {
    async fn overview(&self) -> Result<Overview, ApiError> {
        Ok(Overview { agents: self.0.agents(), sessions: self.0.list_sessions().await? })
    }

    async fn blank_chat(&self) -> Result<String, ApiError> {
        self.0.blank_session().await
    }

    async fn snapshot(&self, session_id: &str) -> Result<ChatSnapshot, ApiError> {
        self.0.snapshot(session_id).await
    }

    async fn earlier_turns(&self, session_id: &str, before: usize) -> Result<Vec<Turn>, ApiError> {
        self.0.earlier_turns(session_id, before).await
    }

    async fn update_attributes(&self, session_id: &str, patch: AttributesPatch) -> Result<Session, ApiError> {
        self.0.update_attributes(session_id, patch).await
    }

    async fn delete_session(&self, session_id: &str) -> Result<(), ApiError> {
        self.0.delete_session(session_id).await
    }

    async fn catalog(&self, session_id: &str) -> Result<Catalog, ApiError> {
        self.0.session_catalog(session_id).await
    }

    async fn refresh(&self, session_id: &str) -> Result<(), ApiError> {
        self.0.refresh(session_id).await
    }

    async fn highlight(&self, language: String, code: String) -> Vec<CodeSpan> {
        tokio::task::spawn_blocking(move || skilldock_highlight::highlight(&language, &code)).await.unwrap_or_default()
    }
}
