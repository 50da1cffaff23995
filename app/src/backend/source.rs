use async_trait::async_trait;
use skilldock_protocol::{
    ApiError, InstallChoice, InstallPreview, InstallStep, LibraryScope, LocalEdit, SkillOrigin, SourceOffer,
    UpdateCheck,
};

#[async_trait]
pub trait SourceBackend: Send + Sync {
    /// None for a skill that was not installed. Nothing is fetched.
    async fn skill_origin(&self, scope: LibraryScope, key: String) -> Result<Option<SkillOrigin>, ApiError>;
    async fn check_update(&self, scope: LibraryScope, key: String) -> Result<UpdateCheck, ApiError>;
    async fn apply_update(&self, scope: LibraryScope, ticket: String, overwrite: bool) -> Result<(), ApiError>;
    /// `seen` holds the local edits that the person agreed to lose.
    async fn remove_skill(&self, scope: LibraryScope, key: String, seen: Vec<LocalEdit>) -> Result<(), ApiError>;
    async fn open_source(&self, scope: LibraryScope, address: String, branch: String) -> Result<SourceOffer, ApiError>;
    async fn preview_install(&self, ticket: String, choice: InstallChoice) -> Result<InstallPreview, ApiError>;
    /// None for a binary file.
    async fn previewed_text(&self, ticket: String, id: String, name: String) -> Result<Option<String>, ApiError>;
    /// `replace` holds the targets whose conflicts the person chose to overwrite.
    async fn install(
        &self,
        scope: LibraryScope,
        ticket: String,
        replace: Vec<String>,
    ) -> Result<Vec<InstallStep>, ApiError>;
}
