use async_trait::async_trait;
use skilldock_app::FilesBackend;
use skilldock_applets::{browse, image};
use skilldock_protocol::{ApiError, FolderPage, FolderQuery, ImageInfo};

use super::{HubBackend, blocking};

#[async_trait]
impl FilesBackend for HubBackend {
    async fn list_folder(&self, session_id: String, query: FolderQuery) -> Result<FolderPage, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        blocking(move || browse::list_folder(&permissions, &query)).await?
    }

    async fn image_info(&self, session_id: String, path: String) -> Result<ImageInfo, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        blocking(move || image::image_info(&permissions, &path)).await?
    }
}
