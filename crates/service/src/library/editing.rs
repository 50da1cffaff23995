//! Reading, changing and making one skill.

use skilldock_protocol::{
    AgentId, ApiError, AttributesPatch, ErrorCode, LibraryScope, NewSkill, SessionId, SkillDetail, SkillHome, SkillId,
    SkillRecord, TextReply, TextRequest,
};

use super::skill::OpenSkill;
use super::{LibraryService, create};
use crate::Result;

impl LibraryService {
    /// Gives all that a skill's page shows of it.
    pub async fn detail(&self, scope: &LibraryScope, key: SkillId) -> Result<SkillDetail> {
        let mcp_servers = self.mcp_server_names();
        self.with_skill(scope, key, move |skill| Ok(skill.detail(&mcp_servers))).await
    }

    /// Gives one page of what the turns' receipts say of a skill.
    pub async fn record(&self, scope: &LibraryScope, key: SkillId, page: u32) -> Result<SkillRecord> {
        let (paths, digest) = self.with_skill(scope, key, |skill| Ok((skill.receipt_paths(), skill.digest()))).await?;
        Ok(self.resources.store.skill_record(&paths, &digest, page).await?)
    }

    /// Reads or saves a bundled `file` or, given none, the skill file, whatever it is called just now.
    pub async fn text_file(
        &self,
        scope: &LibraryScope,
        key: SkillId,
        file: Option<String>,
        request: TextRequest,
    ) -> Result<TextReply> {
        let versioned = (file.is_none() && matches!(request, TextRequest::Save { .. })).then(|| key.clone());
        if let Some(key) = &versioned {
            self.note_version(scope, key).await;
        }
        let reply = match self.with_skill(scope, key, move |skill| Ok(skill.answer(file.as_deref(), request))).await {
            Err(error) if error.code == ErrorCode::NotFound => TextReply::Refused(error.message),
            reply => reply?,
        };
        if matches!(reply, TextReply::Saved(_)) {
            self.watched.rescan(scope).await?;
        }
        Ok(reply)
    }

    /// Turns a skill on or off.
    pub async fn set_enabled(&self, scope: &LibraryScope, key: SkillId, enabled: bool) -> Result<()> {
        self.with_skill(scope, key, move |skill| skill.set_enabled(enabled)).await?;
        self.watched.rescan(scope).await.map(drop)
    }

    /// Gives the id of a new session that has the skill selected.
    pub async fn session_with_skill(&self, scope: &LibraryScope, key: SkillId) -> Result<SessionId> {
        let session_id = self.sessions.blank_session(None).await?;
        // The agent that a new session starts with comes first, but it may not look where this skill is.
        let others = self.resources.agent_registry.agents().into_iter().map(|agent| Some(AgentId::from(agent.id())));
        for agent_id in [None].into_iter().chain(others) {
            let (working_dir, add_skill_ids) = (scope.working_dir.clone(), vec![key.clone()]);
            let patch = AttributesPatch { agent_id, working_dir, add_skill_ids, ..AttributesPatch::default() };
            match self.sessions.open(&session_id).update_attributes(patch).await {
                Err(error) if matches!(error.code, ErrorCode::UnknownSkill | ErrorCode::SkillsUnavailable) => {}
                outcome => return outcome.map(|_| session_id),
            }
        }
        let message = "No agent offers this skill. Add its folder to an agent's skill folders in Settings.";
        Err(ApiError::new(ErrorCode::UnknownSkill, message))
    }

    /// Lists the folders in which a skill can be made.
    pub async fn homes(&self, scope: &LibraryScope) -> Result<Vec<SkillHome>> {
        Ok(self.watched.current(scope).await?.homes())
    }

    /// Makes a skill, and gives its key.
    pub async fn create(&self, scope: &LibraryScope, draft: NewSkill) -> Result<String> {
        let file = self.with_library(scope, move |library| create::create(library, &draft)).await?;
        create::key_of(&*self.watched.rescan(scope).await?, &file)
    }

    async fn with_skill<T: Send + 'static>(
        &self,
        scope: &LibraryScope,
        key: SkillId,
        work: impl FnOnce(OpenSkill) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.with_library(scope, move |library| work(OpenSkill::find(library, &key)?)).await
    }
}
