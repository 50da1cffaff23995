use async_trait::async_trait;
use skilldock_protocol::{ApiError, TextReply, TextRequest};

#[async_trait]
pub trait TextBackend: Send + Sync {
    async fn text_file(&self, session_id: String, path: String, request: TextRequest) -> Result<TextReply, ApiError>;
}
