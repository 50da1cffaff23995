use async_trait::async_trait;
use skilldock_app::DriftBackend;
use skilldock_library::{copies_of, copy_over, diff_files, preview_copy};
use skilldock_protocol::{ApiError, ChangedSkill, CopyGroup, FolderChanges, LibraryScope};

use super::{HubBackend, blocking};

#[async_trait]
impl DriftBackend for HubBackend {
    async fn skill_copies(&self, scope: LibraryScope, key: String) -> Result<Vec<CopyGroup>, ApiError> {
        let library = self.0.whole_library(&scope).await?;
        blocking(move || copies_of(&library, &key)).await
    }

    async fn preview_copy(&self, scope: LibraryScope, from: String, to: String) -> Result<FolderChanges, ApiError> {
        let library = self.0.whole_library(&scope).await?;
        blocking(move || preview_copy(&library, &from, &to)).await?
    }

    async fn copy_over(&self, scope: LibraryScope, from: String, to: String, token: String) -> Result<(), ApiError> {
        let library = self.0.rescan_library(&scope).await?;
        blocking(move || copy_over(&library, &from, &to, &token)).await??;
        self.0.rescan_library(&scope).await.map(drop)
    }

    async fn changed_skills(&self, session_id: String) -> Result<Vec<ChangedSkill>, ApiError> {
        let changed = self.0.changed_skills(&session_id, None).await?.into_iter();
        Ok(changed.map(|drift| ChangedSkill { key: drift.skill.key, id: drift.skill.id }).collect())
    }

    async fn skill_changes(&self, session_id: String, key: String) -> Result<FolderChanges, ApiError> {
        let Some(drift) = self.0.changed_skills(&session_id, Some(&key)).await?.pop() else {
            return Ok(FolderChanges::default());
        };
        let mut notes = Vec::new();
        if !drift.used_path.is_empty() && drift.used_path != drift.skill.skill_path {
            notes.push(format!("Another copy wins now: {}, in place of {}.", drift.skill.skill_path, drift.used_path));
        }
        if drift.skill_file_only {
            notes.push("Only SKILL.md was kept from that turn, so bundled files are not compared.".to_owned());
        }
        let texts = self.0.earlier_texts(&session_id, &drift).await?;
        let files = blocking(move || diff_files(drift.differences, |old| texts.get(old.digest.as_ref()?).cloned()));
        Ok(FolderChanges { files: files.await?, notes, token: None })
    }
}
