//! The skills that an agent or a folder offers, with no session.

use std::path::Path;

use skilldock_protocol::{Catalog, RootsPreview};
use skilldock_sessions::working_dir;
use skilldock_skills::{Environment, Library, Sources};

use super::LibraryService;
use crate::{Result, blocking};

impl LibraryService {
    /// Lists the skills that a session would be offered. Left out, the agent is the first, and the folder its own.
    pub async fn catalog(&self, agent_id: Option<&str>, folder: Option<&str>) -> Result<Catalog> {
        let agent = self.resources.agent_registry.agent(agent_id)?;
        let folder = folder.map(working_dir).transpose()?.map_or_else(|| agent.working_dir(), Into::into);
        Ok(self.resources.library(&agent, Path::new(&folder)).await?.catalog())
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
