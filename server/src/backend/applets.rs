use async_trait::async_trait;
use skilldock_app::AppletsBackend;
use skilldock_protocol::{ApiError, AppletList, PathAccess};

use super::HubBackend;

#[async_trait]
impl AppletsBackend for HubBackend {
    async fn applets(&self, session_id: String) -> Result<AppletList, ApiError> {
        self.0.session_applets(&session_id).await
    }

    async fn check_path(&self, session_id: String, path: String) -> Result<PathAccess, ApiError> {
        self.0.check_path(&session_id, path).await
    }

    async fn allow_folder(&self, session_id: String, folder: String) -> Result<(), ApiError> {
        self.0.allow_folder(&session_id, folder).await
    }

    async fn note_applet_opened(&self, label: String, href: String, is_file: bool) -> Result<(), ApiError> {
        self.0.note_applet_opened(label, href, is_file).await
    }
}
