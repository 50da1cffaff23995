use async_trait::async_trait;
use skilldock_app::SkillBackend;
use skilldock_library::create;
use skilldock_library::skill::OpenSkill;
use skilldock_protocol::{
    ApiError, AttributesPatch, ErrorCode, LibraryScope, NewSkill, SkillDetail, SkillHome, SkillRecord, TextReply,
    TextRequest,
};

use super::{HubBackend, blocking};

impl HubBackend {
    async fn with_skill<T: Send + 'static>(
        &self,
        scope: &LibraryScope,
        key: String,
        work: impl FnOnce(OpenSkill) -> Result<T, ApiError> + Send + 'static,
    ) -> Result<T, ApiError> {
        let library = self.0.whole_library(scope).await?;
        blocking(move || work(OpenSkill::find(&library, &key)?)).await?
    }
}

#[async_trait]
impl SkillBackend for HubBackend {
    async fn skill_detail(&self, scope: LibraryScope, key: String) -> Result<SkillDetail, ApiError> {
        self.with_skill(&scope, key, |skill| Ok(skill.detail())).await
    }

    async fn skill_record(&self, scope: LibraryScope, key: String, page: u32) -> Result<SkillRecord, ApiError> {
        let (paths, digest) = self.with_skill(&scope, key, |skill| Ok((skill.receipt_paths(), skill.digest()))).await?;
        self.0.skill_record(&paths, &digest, page).await
    }

    async fn skill_file(
        &self,
        scope: LibraryScope,
        key: String,
        file: Option<String>,
        request: TextRequest,
    ) -> Result<TextReply, ApiError> {
        let reply = match self.with_skill(&scope, key, move |skill| Ok(skill.answer(file.as_deref(), request))).await {
            Err(error) if error.code == ErrorCode::NotFound => TextReply::Refused(error.message),
            reply => reply?,
        };
        if matches!(reply, TextReply::Saved(_)) {
            self.0.rescan_library(&scope).await?;
        }
        Ok(reply)
    }

    async fn enable_skill(&self, scope: LibraryScope, key: String, enabled: bool) -> Result<(), ApiError> {
        self.with_skill(&scope, key, move |skill| skill.set_enabled(enabled)).await?;
        self.0.rescan_library(&scope).await.map(drop)
    }

    async fn chat_with_skill(&self, scope: LibraryScope, key: String) -> Result<String, ApiError> {
        let chat = self.0.blank_session().await?;
        // The agent that a new chat starts with comes first, but it may not look where this skill is.
        let others = self.0.agents().into_iter().map(|agent| Some(agent.agent_id));
        for agent_id in [None].into_iter().chain(others) {
            let (working_dir, add_skill_ids) = (scope.working_dir.clone(), vec![key.clone()]);
            let patch = AttributesPatch { agent_id, working_dir, add_skill_ids, ..AttributesPatch::default() };
            match self.0.update_attributes(&chat, patch).await {
                Err(error) if matches!(error.code, ErrorCode::UnknownSkill | ErrorCode::SkillsUnavailable) => {}
                outcome => return outcome.map(|_| chat),
            }
        }
        let message = "No agent offers this skill. Add its folder to an agent's skill folders in Settings.";
        Err(ApiError::new(ErrorCode::UnknownSkill, message))
    }

    async fn skill_homes(&self, scope: LibraryScope) -> Result<Vec<SkillHome>, ApiError> {
        Ok(self.0.whole_library(&scope).await?.homes())
    }

    async fn create_skill(&self, scope: LibraryScope, draft: NewSkill) -> Result<String, ApiError> {
        let library = self.0.whole_library(&scope).await?;
        let file = blocking(move || create::create(&library, &draft)).await??;
        self.0.rescan_library(&scope).await?;
        create::key_of(&*self.0.whole_library(&scope).await?, &file)
    }
}
