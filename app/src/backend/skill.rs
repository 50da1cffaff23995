use async_trait::async_trait;
use skilldock_protocol::{
    ApiError, LibraryScope, NewSkill, SkillDetail, SkillHome, SkillRecord, TextReply, TextRequest,
};

#[async_trait]
pub trait SkillBackend: Send + Sync {
    async fn skill_detail(&self, scope: LibraryScope, key: String) -> Result<SkillDetail, ApiError>;
    async fn skill_record(&self, scope: LibraryScope, key: String, page: u32) -> Result<SkillRecord, ApiError>;
    /// `file` is a bundled one. None means the skill file, whatever it is called just now.
    async fn skill_file(
        &self,
        scope: LibraryScope,
        key: String,
        file: Option<String>,
        request: TextRequest,
    ) -> Result<TextReply, ApiError>;
    async fn enable_skill(&self, scope: LibraryScope, key: String, enabled: bool) -> Result<(), ApiError>;
    /// Gives the id of a new chat that has the skill selected.
    async fn chat_with_skill(&self, scope: LibraryScope, key: String) -> Result<String, ApiError>;
    async fn skill_homes(&self, scope: LibraryScope) -> Result<Vec<SkillHome>, ApiError>;
    /// Gives the new skill's key.
    async fn create_skill(&self, scope: LibraryScope, draft: NewSkill) -> Result<String, ApiError>;
}
