use async_trait::async_trait;
use skilldock_protocol::{ApiError, LibraryScope, ShelfPage, ShelfQuery};

#[async_trait]
pub trait ShelfBackend: Send + Sync {
    async fn shelf(&self, scope: LibraryScope, query: ShelfQuery) -> Result<ShelfPage, ApiError>;
}
