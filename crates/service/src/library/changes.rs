//! How a skill differs from its other copies, and from what a session last used.

use skilldock_protocol::{ChangedSkill, CopyGroup, FolderChanges, LibraryScope, SessionId, SkillId};

use super::folder_diff::diff_files;
use super::{LibraryService, copies};
use crate::{Result, blocking};

impl LibraryService {
    /// Lists a skill's copies by content. The group of the skill with this key comes first.
    pub async fn copies(&self, scope: &LibraryScope, key: SkillId) -> Result<Vec<CopyGroup>> {
        self.with_library(scope, move |library| Ok(copies::copies_of(library, &key))).await
    }

    /// Says what copying one skill over another would change. `from` and `to` are keys.
    pub async fn preview_copy(&self, scope: &LibraryScope, from: SkillId, to: SkillId) -> Result<FolderChanges> {
        self.with_library(scope, move |library| copies::preview_copy(library, &from, &to)).await
    }

    /// Copies one skill over another, if both are still as the preview with this token found them.
    pub async fn copy_over(&self, scope: &LibraryScope, from: SkillId, to: SkillId, token: String) -> Result<()> {
        let library = self.watched.rescan(scope).await?;
        blocking(move || copies::copy_over(&library, &from, &to, &token)).await??;
        self.watched.rescan(scope).await.map(drop)
    }

    /// Lists the session's selected skills that have changed since it last used them.
    pub async fn changed_skills(&self, session_id: &SessionId) -> Result<Vec<ChangedSkill>> {
        let changed = self.sessions.open(session_id).changed_skills(None).await?.into_iter();
        Ok(changed.map(|drift| ChangedSkill { key: drift.skill.key, id: drift.skill.id }).collect())
    }

    /// Says how a skill has changed since the session last used it.
    pub async fn skill_changes(&self, session_id: &SessionId, key: &str) -> Result<FolderChanges> {
        let session = self.sessions.open(session_id);
        let Some(drift) = session.changed_skills(Some(key)).await?.pop() else {
            return Ok(FolderChanges::default());
        };
        let mut notes = Vec::new();
        if !drift.used_path.is_empty() && drift.used_path != drift.skill.skill_path {
            notes.push(format!("Another copy wins now: {}, in place of {}.", drift.skill.skill_path, drift.used_path));
        }
        if drift.skill_file_only {
            notes.push("Only SKILL.md was kept from that turn, so bundled files are not compared.".to_owned());
        }
        let texts = session.earlier_texts(&drift).await?;
        let files = blocking(move || diff_files(drift.differences, |old| texts.get(old.digest.as_ref()?).cloned()));
        Ok(FolderChanges { files: files.await?, notes, token: None })
    }
}
