use async_trait::async_trait;
use skilldock_app::TextBackend;
use skilldock_protocol::{ApiError, TextReply, TextRequest};

use super::{HubBackend, blocking};

#[async_trait]
impl TextBackend for HubBackend {
    async fn text_file(&self, session_id: String, path: String, request: TextRequest) -> Result<TextReply, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        blocking(move || skilldock_applets::text::answer(&permissions, &path, request)).await?
    }
}
