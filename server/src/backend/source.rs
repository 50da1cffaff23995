use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use skilldock_app::SourceBackend;
use skilldock_library::source::{self, KEPT_FOR, Opened, Preview};
use skilldock_protocol::{
    ApiError, InstallAction, InstallChoice, InstallPreview, InstallStep, LibraryScope, LocalEdit, SkillLocation,
    SkillOrigin, SourceOffer, UpdateCheck,
};

use super::{HubBackend, blocking};

impl HubBackend {
    fn keep_shown(&self, value: Arc<dyn Any + Send + Sync>) -> String {
        let ticket = self.2.keep(value);
        let (shown, expiring) = (Arc::downgrade(&self.2), ticket.clone());
        tokio::spawn(async move {
            tokio::time::sleep(KEPT_FOR).await;
            tokio::task::spawn_blocking(move || shown.upgrade().map(|shown| shown.forget(&expiring)));
        });
        ticket
    }
}

#[async_trait]
impl SourceBackend for HubBackend {
    async fn skill_origin(&self, scope: LibraryScope, key: String) -> Result<Option<SkillOrigin>, ApiError> {
        let library = self.0.whole_library(&scope).await?;
        blocking(move || source::origin(&library, &key)).await?
    }

    async fn check_update(&self, scope: LibraryScope, key: String) -> Result<UpdateCheck, ApiError> {
        let library = self.0.whole_library(&scope).await?;
        let (check, update) = blocking(move || source::check(&library, &key)).await??;
        let ticket = (!check.files.is_empty()).then(|| self.keep_shown(Arc::new(update)));
        Ok(UpdateCheck { ticket, ..check })
    }

    async fn apply_update(&self, scope: LibraryScope, ticket: String, overwrite: bool) -> Result<(), ApiError> {
        let update = self.2.get(&ticket)?;
        blocking(move || source::apply(&update, overwrite)).await??;
        self.2.forget(&ticket);
        self.0.rescan_library(&scope).await.map(drop)
    }

    async fn remove_skill(&self, scope: LibraryScope, key: String, seen: Vec<LocalEdit>) -> Result<(), ApiError> {
        let library = self.0.whole_library(&scope).await?;
        blocking(move || source::remove(&library, &key, &seen)).await??;
        self.0.rescan_library(&scope).await.map(drop)
    }

    async fn open_source(&self, scope: LibraryScope, address: String, branch: String) -> Result<SourceOffer, ApiError> {
        let (project, homes) = (self.0.library_folder(&scope)?, self.0.whole_library(&scope).await?.homes());
        let own = homes.into_iter().filter(|home| home.location == SkillLocation::Custom);
        let own: Vec<PathBuf> = own.map(|home| home.path.into()).collect();
        let (opened, offer) = blocking(move || {
            let opened = Opened::new(&address, &branch, &project, &own)?;
            let offer = opened.offer();
            Ok((opened, offer))
        })
        .await??;
        Ok(SourceOffer { ticket: self.keep_shown(Arc::new(opened)), ..offer })
    }

    async fn preview_install(&self, ticket: String, choice: InstallChoice) -> Result<InstallPreview, ApiError> {
        let opened = self.2.get(&ticket)?;
        let (preview, skills) = blocking(move || Preview::new(opened, &choice)).await??;
        Ok(InstallPreview { ticket: self.keep_shown(Arc::new(preview)), skills })
    }

    async fn previewed_text(&self, ticket: String, id: String, name: String) -> Result<Option<String>, ApiError> {
        let preview = self.2.get::<Preview>(&ticket)?;
        blocking(move || preview.text(&id, &name)).await?
    }

    async fn install(
        &self,
        scope: LibraryScope,
        ticket: String,
        replace: Vec<String>,
    ) -> Result<Vec<InstallStep>, ApiError> {
        let preview = self.2.get::<Preview>(&ticket)?;
        let mut steps = blocking(move || preview.install(&replace)).await??;
        self.2.forget(&ticket);
        let library = self.0.rescan_library(&scope).await?;
        for step in steps.iter_mut().filter(|step| !matches!(step.action, InstallAction::Refuse(_))) {
            let mut skills = library.copies().map(|(copy, _)| &copy.skill);
            let there = skills.find(|skill| Path::new(&skill.skill_path).parent() == Some(Path::new(&step.target)));
            step.key = there.map(|skill| skill.key.clone());
        }
        Ok(steps)
    }
}
