//! Installing, updating and removing skills. What is applied is what was shown, which a ticket names.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use skilldock_protocol::{
    AllUpdates, ApiError, ErrorCode, InstallAction, InstallChoice, InstallPreview, InstallStep, LibraryScope,
    LocalEdit, SkillId, SkillLocation, SkillOrigin, SourceOffer, Ticket, UpdateCheck,
};
use skilldock_skills::install::{Conflicts, Update, is_archive};

use super::LibraryService;
use super::source::{self, Opened, Preview};
use crate::{Result, blocking};

/// What a ticket names.
#[derive(Clone)]
pub(super) enum Fetched {
    Source(Arc<Opened>),
    Install(Arc<Preview>),
    Update(Arc<Update>),
    Updates(Arc<[Update]>),
}

impl LibraryService {
    /// Says where a skill was installed from, if it was. Nothing is fetched.
    pub async fn origin(&self, scope: &LibraryScope, key: SkillId) -> Result<Option<SkillOrigin>> {
        self.with_library(scope, move |library| source::origin(library, &key)).await
    }

    /// Fetches an installed skill's source, and says what an update would change.
    pub async fn check_update(&self, scope: &LibraryScope, key: SkillId) -> Result<UpdateCheck> {
        let (check, update) = self.with_library(scope, move |library| source::check(library, &key)).await?;
        let ticket = (!check.files.is_empty()).then(|| self.previews.insert(Fetched::Update(Arc::new(update))));
        Ok(UpdateCheck { ticket: ticket.map(Ticket::from), ..check })
    }

    /// Applies the update that was checked.
    pub async fn apply_update(&self, scope: &LibraryScope, ticket: &Ticket, conflicts: Conflicts) -> Result<()> {
        let Some(Fetched::Update(update)) = self.previews.get(ticket) else { return Err(expired()) };
        blocking(move || update.apply(conflicts)).await?.map_err(source::refused)?;
        self.previews.remove(ticket);
        self.watched.rescan(scope).await.map(drop)
    }

    /// Fetches the source of every installed skill, and says what updates there are.
    pub async fn check_updates(&self, scope: &LibraryScope) -> Result<AllUpdates> {
        let (skills, checked, plain) = self.with_library(scope, |library| Ok(source::check_all(library))).await?;
        Ok(AllUpdates { ticket: self.previews.insert(Fetched::Updates(plain.into())).into(), checked, skills })
    }

    /// Applies the plain updates that were checked, and gives a sentence for each that failed.
    pub async fn apply_updates(&self, scope: &LibraryScope, ticket: &Ticket) -> Result<Vec<String>> {
        let Some(Fetched::Updates(updates)) = self.previews.get(ticket) else { return Err(expired()) };
        let failure =
            |it: &Update| Some(format!("{}: {}", it.installed.folder.display(), it.apply(Conflicts::Refuse).err()?));
        let failures = blocking(move || updates.iter().filter_map(failure).collect()).await?;
        self.previews.remove(ticket);
        self.watched.rescan(scope).await.map(|_| failures)
    }

    /// Deletes a skill that was not installed from a source.
    pub async fn delete(&self, scope: &LibraryScope, key: SkillId) -> Result<()> {
        self.with_library(scope, move |library| source::delete(library, &key)).await?;
        self.watched.rescan(scope).await.map(drop)
    }

    /// Keeps an uploaded archive in the data folder, and gives the path by which it is a source.
    pub async fn keep_archive(&self, name: &str, bytes: Vec<u8>) -> Result<String> {
        let name = Path::new(name).file_name().map(PathBuf::from).filter(|name| is_archive(name));
        let name = name.ok_or_else(|| ApiError::invalid("An archive's name ends in .skill or .zip."))?;
        let archives = self.resources.agent_registry.paths().data_dir.join("archives");
        let keep = move || -> io::Result<String> {
            let folder = archives.join(&skilldock_base::sha256_hex(&bytes)[..12]);
            fs::create_dir_all(&folder)?;
            fs::write(folder.join(&name), bytes)?;
            Ok(folder.join(name).to_string_lossy().into_owned())
        };
        let unkept = |error| ApiError::new(ErrorCode::Storage, format!("The archive cannot be kept: {error}."));
        blocking(keep).await?.map_err(unkept)
    }

    /// Removes an installed skill. `seen` holds the local edits that the person agreed to lose.
    pub async fn remove(&self, scope: &LibraryScope, key: SkillId, seen: Vec<LocalEdit>) -> Result<()> {
        self.with_library(scope, move |library| source::remove(library, &key, &seen)).await?;
        self.watched.rescan(scope).await.map(drop)
    }

    /// Fetches a source, and lists the skills in it.
    pub async fn open_source(
        &self,
        scope: &LibraryScope,
        address: String,
        branch: String,
        plugin: Option<String>,
    ) -> Result<SourceOffer> {
        let (project, homes) = (self.watched.folder(scope)?, self.homes(scope).await?);
        let own = homes.into_iter().filter(|home| home.location == SkillLocation::Custom);
        let own: Vec<PathBuf> = own.map(|home| home.path.into()).collect();
        let open =
            move || Opened::new(&address, &branch, plugin, &project, &own).map(|opened| (opened.offer(), opened));
        let (offer, opened) = blocking(open).await??;
        Ok(SourceOffer { ticket: self.previews.insert(Fetched::Source(Arc::new(opened))).into(), ..offer })
    }

    /// Says what installing some skills of a fetched source would do.
    pub async fn preview_install(&self, ticket: &Ticket, choice: InstallChoice) -> Result<InstallPreview> {
        let Some(Fetched::Source(opened)) = self.previews.get(ticket) else { return Err(expired()) };
        let mcp_servers = self.mcp_server_names();
        let (preview, skills) = blocking(move || Preview::new(opened, &choice, &mcp_servers)).await??;
        Ok(InstallPreview { ticket: self.previews.insert(Fetched::Install(Arc::new(preview))).into(), skills })
    }

    /// Gives the text of a previewed skill's file, or none for a binary file.
    pub async fn previewed_text(&self, ticket: &Ticket, id: String, name: String) -> Result<Option<String>> {
        let Some(Fetched::Install(preview)) = self.previews.get(ticket) else { return Err(expired()) };
        blocking(move || preview.text(&id, &name)).await?
    }

    /// Installs what was previewed. `replace` holds the targets that the person chose to overwrite.
    pub async fn install(
        &self,
        scope: &LibraryScope,
        ticket: &Ticket,
        replace: Vec<String>,
    ) -> Result<Vec<InstallStep>> {
        let Some(Fetched::Install(preview)) = self.previews.get(ticket) else { return Err(expired()) };
        let mut steps = blocking(move || preview.install(&replace)).await??;
        self.previews.remove(ticket);
        let library = self.watched.rescan(scope).await?;
        for step in steps.iter_mut().filter(|step| !matches!(step.action, InstallAction::Refuse(_))) {
            let mut skills = library.copies().map(|(copy, _)| &copy.skill);
            let there = skills.find(|skill| skill.folder() == Path::new(&step.target));
            step.key = there.map(|skill| skill.key.clone());
        }
        Ok(steps)
    }
}

fn expired() -> ApiError {
    ApiError::new(ErrorCode::NotFound, "What was fetched is no longer kept. Fetch the source again.")
}
