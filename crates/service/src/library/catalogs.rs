//! The skills that an agent or a folder offers, with no session.

use skilldock_protocol::{Catalog, RootsPreview};
use skilldock_sessions::working_dir;
use skilldock_skills::{Environment, Library, Sources};

use super::LibraryService;
use crate::{Result, agent_and_folder, blocking};

impl LibraryService {
    /// Lists the skills that a session would be offered. Left out, the agent is the first, and the folder its own.
    pub async fn catalog(&self, agent_id: Option<&str>, folder: Option<&str>) -> Result<Catalog> {
        let (agent, folder) = agent_and_folder(&self.resources, agent_id, folder)?;
        Ok(self.resources.library(&agent, &folder).await?.catalog())
    }

    /// Searches a folder's standard roots, and leaves nothing watched.
    pub async fn scan_folder(&self, folder: String) -> Result<Catalog> {
        blocking(move || {
            let sources = Sources::standard(Environment::from_process(), working_dir(&folder)?.into());
            Ok(Library::scan(&sources).catalog())
        })
        .await?
    }

    /// Searches `roots` or, given none, the standard ones of `folder`, for Settings to show what an agent would find.
    pub async fn preview_roots(&self, roots: Option<Vec<String>>, folder: String) -> Result<RootsPreview> {
        let agent_registry = self.resources.agent_registry.clone();
        blocking(move || agent_registry.preview_roots(roots, &folder)).await
    }
}
