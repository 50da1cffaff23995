use async_trait::async_trait;
use skilldock_app::TextBackend;
use skilldock_protocol::{ApiError, ErrorCode, TextReply, TextRequest};

use super::HubBackend;

#[async_trait]
impl TextBackend for HubBackend {
    async fn text_file(&self, session_id: String, path: String, request: TextRequest) -> Result<TextReply, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        let reply = tokio::task::spawn_blocking(move || skilldock_applets::text::answer(&permissions, &path, request));
        reply.await.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))?
    }
}
