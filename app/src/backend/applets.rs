use async_trait::async_trait;
use skilldock_protocol::{ApiError, AppletList, PathAccess};

#[async_trait]
pub trait AppletsBackend: Send + Sync {
    /// Those that were there when the session started.
    async fn applets(&self, session_id: String) -> Result<AppletList, ApiError>;
    async fn check_path(&self, session_id: String, path: String) -> Result<PathAccess, ApiError>;
    /// Opens a folder to the session's applets, but not to its model.
    async fn allow_folder(&self, session_id: String, folder: String) -> Result<(), ApiError>;
    /// Puts an applet's link in Recent.
    async fn note_applet_opened(&self, label: String, href: String, is_file: bool) -> Result<(), ApiError>;
}
