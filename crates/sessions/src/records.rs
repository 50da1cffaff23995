//! What sessions have kept: attachments, requests, skill texts, and all that was said.

use serde_json::Value;
use skilldock_protocol::limits::MAX_SEARCH_CHARS;
use skilldock_protocol::{
    ApiError, Attachment, ErrorCode, SearchHit, SkillNow, SkillRecord, SkillVersion, Transcript, image_media_type,
};
use skilldock_store::digest_of;

use crate::{Hub, Result, attachments, blocking, storage_error};

impl Hub {
    pub async fn attach(&self, id: &str, bytes: Vec<u8>) -> Result<Attachment> {
        self.session(id).await?;
        let (media_type, bytes) = attachments::checked("The file", bytes)?;
        let digest = digest_of(&bytes);
        self.store.keep_contents(id, &[(&digest, &bytes)]).await.map_err(storage_error)?;
        Ok(Attachment { digest, media_type: media_type.to_owned(), bytes: bytes.len() as u64 })
    }

    /// The media type and the bytes. Whatever is not one of the four kinds of image is plain text.
    pub async fn content(&self, id: &str, digest: &str) -> Result<(&'static str, Vec<u8>)> {
        let bytes = self.store.content(id, digest).await.map_err(storage_error)?.ok_or_else(|| not_kept(digest))?;
        Ok((image_media_type(&bytes).unwrap_or(attachments::TEXT), bytes))
    }

    pub async fn request(&self, id: &str, digest: &str) -> Result<Value> {
        self.store.request(id, digest).await.map_err(storage_error)?.ok_or_else(|| not_kept(digest))
    }

    /// What has become of the files of a turn's skills, in the order of its receipt.
    pub async fn skills_now(&self, id: &str, turn_seq: u64) -> Result<Vec<SkillNow>> {
        let receipt = self.in_session(id, move |task| Box::pin(async move { task.receipt(turn_seq) })).await?;
        blocking(move || receipt.skills.iter().map(|skill| skill_now(&skill.path, &skill.digest)).collect()).await
    }

    pub async fn skill_version(&self, id: &str, turn_seq: u64, skill_id: &str) -> Result<SkillVersion> {
        let receipt = self.in_session(id, move |task| Box::pin(async move { task.receipt(turn_seq) })).await?;
        let skill = receipt.skills.into_iter().find(|skill| skill.id == skill_id).ok_or_else(|| not_kept(skill_id))?;
        let text = String::from_utf8_lossy(&self.content(id, &skill.digest).await?.1).into_owned();
        Ok(SkillVersion { text, now: blocking(move || skill_now(&skill.path, &skill.digest)).await? })
    }

    /// What the receipts say of the skill file at `paths`, whose digest is now `digest`.
    pub async fn skill_record(&self, paths: &[String], digest: &str, page: u32) -> Result<SkillRecord> {
        self.store.skill_record(paths, digest, page).await.map_err(storage_error)
    }

    pub async fn transcript(&self, id: &str) -> Result<Transcript> {
        self.in_session(id, |task| Box::pin(async { Ok(task.transcript().clone()) })).await
    }

    pub async fn search(&self, query: &str) -> Result<Vec<SearchHit>> {
        if query.chars().count() > MAX_SEARCH_CHARS {
            return Err(ApiError::new(
                ErrorCode::TooLarge,
                format!("A search has at most {MAX_SEARCH_CHARS} characters."),
            ));
        }
        self.store.search(query).await.map_err(storage_error)
    }
}

fn not_kept(what: &str) -> ApiError {
    ApiError::new(ErrorCode::NotFound, format!("This session has kept nothing as `{what}`."))
}

fn skill_now(path: &str, digest: &str) -> SkillNow {
    match skilldock_skills::read_skill(path.as_ref()) {
        Ok(file) if file.digest == digest => SkillNow::Same,
        Err(_) if !std::path::Path::new(path).exists() => SkillNow::Gone,
        _ => SkillNow::Changed,
    }
}
