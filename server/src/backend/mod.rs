//! Joins the page's server functions to the code that REST calls.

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
use skilldock_app::Backend;
use skilldock_jobs::Jobs;
use skilldock_library::source::Shown;
use skilldock_protocol::{
    AgentDraft, ApiError, AttributesPatch, BuiltinAction, Catalog, ChatSnapshot, CodeSpan, ConnectionTest, ErrorCode,
    Overview, RootsPreview, SearchHit, Session, Settings, SkillNow, SkillVersion, Turn,
};
use skilldock_sessions::Hub;

pub struct HubBackend(pub Hub, pub Jobs, pub Arc<Shown>);

#[async_trait]
impl Backend for HubBackend {
    async fn overview(&self) -> Result<Overview, ApiError> {
        Ok(Overview {
            agents: self.0.agents(),
            sessions: self.0.list_sessions().await?,
            builtin_models: self.0.roster().builtin_models(),
            installed: self.0.roster().program_offers(),
            config_problem: self.0.roster().config_problem(),
        })
    }

    async fn blank_chat(&self) -> Result<String, ApiError> {
        self.0.blank_session().await
    }

    async fn snapshot(&self, session_id: &str) -> Result<ChatSnapshot, ApiError> {
        self.0.snapshot(session_id).await
    }

    async fn earlier_turns(&self, session_id: &str, before: usize) -> Result<Vec<Turn>, ApiError> {
        self.0.earlier_turns(session_id, before).await
    }

    async fn update_attributes(&self, session_id: &str, patch: AttributesPatch) -> Result<Session, ApiError> {
        self.0.update_attributes(session_id, patch).await
    }

    async fn delete_session(&self, session_id: &str) -> Result<(), ApiError> {
        self.0.delete_session(session_id).await
    }

    async fn catalog(&self, session_id: &str) -> Result<Catalog, ApiError> {
        self.0.session_catalog(session_id).await
    }

    async fn refresh(&self, session_id: &str) -> Result<(), ApiError> {
        self.0.refresh(session_id).await
    }

    async fn highlight(&self, language: String, code: String) -> Vec<CodeSpan> {
        blocking(move || skilldock_highlight::highlight(&language, &code)).await.unwrap_or_default()
    }

    async fn settings(&self) -> Result<Settings, ApiError> {
        Ok(self.0.roster().settings().await)
    }

    async fn save_agent(&self, draft: AgentDraft) -> Result<String, ApiError> {
        self.0.roster().save_agent(draft).await
    }

    async fn remove_agent(&self, agent_id: &str) -> Result<(), ApiError> {
        self.0.roster().remove_agent(agent_id).await
    }

    async fn test_connection(&self, draft: AgentDraft) -> ConnectionTest {
        self.0.roster().test_connection(draft).await
    }

    async fn preview_roots(&self, roots: Option<Vec<String>>, working_dir: String) -> Result<RootsPreview, ApiError> {
        let roster = self.0.roster().clone();
        blocking(move || roster.preview_roots(roots, &working_dir)).await
    }

    async fn builtin(&self, action: BuiltinAction) -> Result<(), ApiError> {
        self.0.roster().act_on_builtin(action).await
    }

    async fn fork(&self, session_id: String, through_turn_seq: u64) -> Result<String, ApiError> {
        Ok(self.0.fork(&session_id, Some(through_turn_seq)).await?.summary.session_id)
    }

    async fn search(&self, query: String) -> Result<Vec<SearchHit>, ApiError> {
        self.0.search(&query).await
    }

    async fn find_files(&self, session_id: String, query: String) -> Result<Vec<String>, ApiError> {
        self.0.find_files(&session_id, query).await
    }

    async fn sent_request(&self, session_id: String, digest: String) -> Result<String, ApiError> {
        Ok(format!("{:#}", self.0.request(&session_id, &digest).await?))
    }

    async fn skills_now(&self, session_id: String, turn_seq: u64) -> Result<Vec<SkillNow>, ApiError> {
        self.0.skills_now(&session_id, turn_seq).await
    }

    async fn skill_version(
        &self,
        session_id: String,
        turn_seq: u64,
        skill_id: String,
    ) -> Result<SkillVersion, ApiError> {
        self.0.skill_version(&session_id, turn_seq, &skill_id).await
    }
}

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work).await.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))
}
