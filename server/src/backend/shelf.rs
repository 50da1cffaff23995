use std::sync::LazyLock;

use async_trait::async_trait;
use skilldock_app::ShelfBackend;
use skilldock_library::Shelf;
use skilldock_protocol::{ApiError, LibraryScope, ShelfPage, ShelfQuery};

use super::{HubBackend, blocking};

static SHELF: LazyLock<Shelf> = LazyLock::new(Shelf::default);

#[async_trait]
impl ShelfBackend for HubBackend {
    async fn shelf(&self, scope: LibraryScope, query: ShelfQuery) -> Result<ShelfPage, ApiError> {
        let working_dir = self.0.library_folder(&scope)?.to_string_lossy().into_owned();
        let library = self.0.whole_library(&scope).await?;
        blocking(move || ShelfPage { working_dir, ..SHELF.page(&library, &query) }).await
    }
}
