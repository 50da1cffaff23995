use async_trait::async_trait;
use skilldock_protocol::{ApiError, FolderPage, FolderQuery, ImageInfo};

#[async_trait]
pub trait FilesBackend: Send + Sync {
    async fn list_folder(&self, session_id: String, query: FolderQuery) -> Result<FolderPage, ApiError>;
    async fn image_info(&self, session_id: String, path: String) -> Result<ImageInfo, ApiError>;
}
