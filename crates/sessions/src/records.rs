//! What a session has kept: attachments, requests and skill texts.

use serde_json::Value;
use skilldock_protocol::{ApiError, ErrorCode, SkillNow, SkillVersion, image_media_type};

use crate::{Result, SessionHandle, attachments, blocking};

impl SessionHandle<'_> {
    /// Gives stored content with its media type. Whatever is not one of the four kinds of image is plain text.
    pub async fn content(self, digest: &str) -> Result<(&'static str, Vec<u8>)> {
        let bytes = self.sessions.store.content(self.id, digest).await?.ok_or_else(|| not_kept(digest))?;
        Ok((image_media_type(&bytes).unwrap_or(attachments::TEXT), bytes))
    }

    /// Gives the body of a request to the model.
    pub async fn request(self, digest: &str) -> Result<Value> {
        self.sessions.store.request(self.id, digest).await?.ok_or_else(|| not_kept(digest))
    }

    /// Says what has become of the files of a turn's skills, in the order of its receipt.
    pub async fn skills_now(self, turn_seq: u64) -> Result<Vec<SkillNow>> {
        let receipt = self.with_task(move |task| task.receipt(turn_seq)).await??;
        blocking(move || receipt.skills.iter().map(|skill| skill_now(&skill.path, &skill.digest)).collect()).await
    }

    /// Gives a skill's text as a turn used it.
    pub async fn skill_version(self, turn_seq: u64, skill_id: &str) -> Result<SkillVersion> {
        let receipt = self.with_task(move |task| task.receipt(turn_seq)).await??;
        let skill = receipt.skills.into_iter().find(|skill| skill.id == skill_id).ok_or_else(|| not_kept(skill_id))?;
        let text = String::from_utf8_lossy(&self.content(&skill.digest).await?.1).into_owned();
        Ok(SkillVersion { text, now: blocking(move || skill_now(&skill.path, &skill.digest)).await? })
    }
}

fn not_kept(what: &str) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("This chat has kept nothing as `{what}`."))
}

fn skill_now(path: &str, digest: &str) -> SkillNow {
    match skilldock_skills::read_skill(path.as_ref()) {
        Ok(file) if file.digest == digest => SkillNow::Same,
        Err(_) if !std::path::Path::new(path).exists() => SkillNow::Gone,
        _ => SkillNow::Changed,
    }
}
