//! All that server functions know of the back end.

mod applets;
mod compare;
mod drift;
mod files;
mod git;
mod jobs;
mod panels;
mod presets;
mod shelf;
mod skill;
mod source;
mod suggestions;
mod text;
mod usage;

use std::sync::Arc;

use async_trait::async_trait;
use skilldock_protocol::{
    AgentDraft, ApiError, AttributesPatch, BuiltinAction, Catalog, ChatSnapshot, CodeSpan, ConnectionTest, Overview,
    RootsPreview, SearchHit, Session, Settings, SkillNow, SkillVersion, Turn,
};

pub use applets::AppletsBackend;
pub use compare::CompareBackend;
pub use drift::DriftBackend;
pub use files::FilesBackend;
pub use git::GitBackend;
pub use jobs::JobsBackend;
pub use panels::PanelsBackend;
pub use presets::PresetsBackend;
pub use shelf::ShelfBackend;
pub use skill::SkillBackend;
pub use source::SourceBackend;
pub use suggestions::SuggestionsBackend;
pub use text::TextBackend;
pub use usage::UsageBackend;

/// Provided as context to every page render and server function.
pub type SharedBackend = Arc<dyn Backend>;

#[async_trait]
pub trait Backend:
    AppletsBackend
    + CompareBackend
    + DriftBackend
    + JobsBackend
    + FilesBackend
    + GitBackend
    + PanelsBackend
    + PresetsBackend
    + ShelfBackend
    + SkillBackend
    + SuggestionsBackend
    + SourceBackend
    + TextBackend
    + UsageBackend
{
    async fn overview(&self) -> Result<Overview, ApiError>;
    /// The id of a chat in which nothing has happened. It joins the list once something does.
    async fn blank_chat(&self) -> Result<String, ApiError>;
    async fn snapshot(&self, session_id: &str) -> Result<ChatSnapshot, ApiError>;
    /// A page of the turns that come just before the one at index `before`, oldest first.
    async fn earlier_turns(&self, session_id: &str, before: usize) -> Result<Vec<Turn>, ApiError>;
    async fn update_attributes(&self, session_id: &str, patch: AttributesPatch) -> Result<Session, ApiError>;
    async fn delete_session(&self, session_id: &str) -> Result<(), ApiError>;
    async fn catalog(&self, session_id: &str) -> Result<Catalog, ApiError>;
    /// Searches again for the session's skills and its agent's models.
    async fn refresh(&self, session_id: &str) -> Result<(), ApiError>;
    async fn highlight(&self, language: String, code: String) -> Vec<CodeSpan>;

    /// Looks again for model servers on the machine, if the agents come from there.
    async fn settings(&self) -> Result<Settings, ApiError>;
    /// Gives the agent's id. It is in force, and `agents_changed` is sent, before this answers.
    async fn save_agent(&self, draft: AgentDraft) -> Result<String, ApiError>;
    async fn remove_agent(&self, agent_id: &str) -> Result<(), ApiError>;
    /// Tries the draft's connection without saving anything.
    async fn test_connection(&self, draft: AgentDraft) -> ConnectionTest;
    /// Searches `roots` or, given none, the standard ones for `working_dir`.
    async fn preview_roots(&self, roots: Option<Vec<String>>, working_dir: String) -> Result<RootsPreview, ApiError>;
    /// What comes of it arrives as `builtin_changed`.
    async fn builtin(&self, action: BuiltinAction) -> Result<(), ApiError>;

    /// Gives the new chat's id.
    async fn fork(&self, session_id: String, through_turn_seq: u64) -> Result<String, ApiError>;
    async fn search(&self, query: String) -> Result<Vec<SearchHit>, ApiError>;
    /// Paths within the working folder, the best fit first.
    async fn find_files(&self, session_id: String, query: String) -> Result<Vec<String>, ApiError>;
    /// The body as indented JSON.
    async fn sent_request(&self, session_id: String, digest: String) -> Result<String, ApiError>;
    /// In the order of the turn's receipt.
    async fn skills_now(&self, session_id: String, turn_seq: u64) -> Result<Vec<SkillNow>, ApiError>;
    async fn skill_version(
        &self,
        session_id: String,
        turn_seq: u64,
        skill_id: String,
    ) -> Result<SkillVersion, ApiError>;
}
