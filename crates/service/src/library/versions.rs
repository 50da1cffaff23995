//! The versions of a skill's SKILL.md, and the verdicts in the library's list.

use skilldock_applets::git::diff_texts;
use skilldock_protocol::{
    ApiError, DiffHunk, ErrorCode, KeptVersion, LibraryScope, ShelfRow, Skill, SkillRef, TextReply, TextRequest,
    copy_of,
};
use skilldock_sessions::now_ms;
use skilldock_skills::{read_bundled_bytes, read_skill};

use super::LibraryService;
use crate::{Result, blocking};

/// What a skill's evals and versions are stored under. It is the same under every agent.
pub(crate) fn lasting_key(key: &str) -> &str {
    copy_of(key).unwrap_or(key)
}

impl LibraryService {
    /// Keeps the skill's text as it is now, and gives its digest and the text. One that does not load is kept too.
    pub(crate) async fn keep_version(&self, skill: &Skill) -> Result<(String, String)> {
        let file = std::path::PathBuf::from(&skill.skill_path);
        let read = move || {
            read_skill(&file).map(|it| (it.digest, it.text)).or_else(|_| {
                let bytes = read_bundled_bytes(file.parent().unwrap_or(&file), &file.to_string_lossy())?;
                Ok((skilldock_base::sha256_hex(&bytes), skilldock_base::text::decode(&bytes).text.into_owned()))
            })
        };
        let (digest, text) =
            blocking(read).await?.map_err(|error: skilldock_skills::ReadError| ApiError::invalid(error.to_string()))?;
        let (version, paths) = (KeptVersion { digest, at: now_ms() }, [skill.skill_path.clone()]);
        let key = lasting_key(&skill.key);
        self.resources.store.keep_version(key, &paths, &version, &text).await?;
        Ok((version.digest, text))
    }

    /// Like [`Self::keep_version`], for a step that goes on even if it fails.
    pub(super) async fn note_version(&self, scope: &LibraryScope, key: &str) {
        if let Ok(found) = self.locate(&SkillRef { scope: scope.clone(), skill: key.to_owned() }).await {
            _ = self.keep_version(&found.skill).await;
        }
    }

    pub(crate) async fn version_text(&self, skill: &Skill, digest: &str) -> Result<String> {
        let text = self.resources.store.version_text(lasting_key(&skill.key), digest).await?;
        text.ok_or_else(|| ApiError::new(ErrorCode::NotFound, format!("No version {digest} of {} is kept.", skill.id)))
    }

    /// Gives the changes from an earlier version to the present one.
    pub async fn version_diff(&self, reference: &SkillRef, digest: &str) -> Result<Vec<DiffHunk>> {
        let skill = self.locate(reference).await?.skill;
        let (old, (_, new)) = (self.version_text(&skill, digest).await?, self.keep_version(&skill).await?);
        blocking(move || diff_texts("SKILL.md", &old, &new)).await
    }

    /// Saves an earlier version as the editor would, which keeps the one that it replaces.
    pub async fn restore_version(&self, reference: &SkillRef, digest: &str) -> Result<()> {
        let skill = self.locate(reference).await?.skill;
        let text = self.version_text(&skill, digest).await?.replace("\r\n", "\n");
        let ask = |request| self.text_file(&reference.scope, skill.key.clone().into(), None, request);
        let reply = match ask(TextRequest::Read { known: None }).await? {
            TextReply::File(now) => {
                ask(TextRequest::Save { text, version: now.info.version, format: now.info.format }).await?
            }
            other => other,
        };
        match reply {
            TextReply::Saved(_) => Ok(()),
            TextReply::Refused(reason) => Err(ApiError::new(ErrorCode::Forbidden, reason)),
            _ => Err(ApiError::new(ErrorCode::Conflict, "The file has just changed. Look at it again.")),
        }
    }

    pub(super) async fn add_verdicts(&self, rows: &mut [ShelfRow]) -> Result<()> {
        for row in rows {
            let Some(key) = &row.key else { continue };
            let history = self.resources.store.evals_of(lasting_key(key)).await?;
            if let Some((verdict, digest)) = history.into_iter().find_map(|eval| Some((eval.verdict?, eval.digest))) {
                let file = row.path.clone();
                let now = blocking(move || read_skill(file.as_ref()).ok()).await?;
                row.verdict = Some((verdict, now.is_none_or(|now| now.digest != digest)));
            }
        }
        Ok(())
    }
}
