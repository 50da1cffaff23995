use async_trait::async_trait;
use skilldock_app::FilesBackend;
use skilldock_applets::{browse, image};
use skilldock_protocol::{ApiError, ErrorCode, FolderPage, FolderQuery, ImageInfo};
use tokio::task::{JoinError, spawn_blocking};

use super::HubBackend;

#[async_trait]
impl FilesBackend for HubBackend {
    async fn list_folder(&self, session_id: String, query: FolderQuery) -> Result<FolderPage, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        spawn_blocking(move || browse::list_folder(&permissions, &query)).await.map_err(internal)?
    }

    async fn image_info(&self, session_id: String, path: String) -> Result<ImageInfo, ApiError> {
        let permissions = self.0.applet_permissions(&session_id).await?;
        spawn_blocking(move || image::image_info(&permissions, &path)).await.map_err(internal)?
    }
}

fn internal(error: JoinError) -> ApiError {
    ApiError::new(ErrorCode::Internal, error.to_string())
}
