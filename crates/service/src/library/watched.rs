//! Every skill of every tool, whichever agent offers it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use skilldock_protocol::{LibraryScope, LiveMessage};
use skilldock_sessions::{Resources, SharedLibrary, working_dir};
use skilldock_skills::Library;
use tokio::runtime::Handle;

use crate::{Result, blocking};

const FOLDERS_WATCHED: usize = 4;

/// The whole libraries of the project folders last asked for, whose changes are announced.
pub(super) struct WatchedLibraries {
    resources: Resources,
    /// Changes are announced from here, whichever runtime asks for a library.
    runtime: Handle,
    /// The one last asked for comes first.
    recent: Mutex<VecDeque<Arc<SharedLibrary>>>,
}

impl WatchedLibraries {
    pub fn new(resources: Resources) -> Self {
        Self { resources, runtime: Handle::current(), recent: Mutex::default() }
    }

    /// The project folder that `scope` means.
    pub fn folder(&self, scope: &LibraryScope) -> Result<PathBuf> {
        match (&scope.working_dir, self.resources.agent_registry.agent(None)) {
            (Some(written), _) => Ok(working_dir(written)?.into()),
            (None, Ok(agent)) => Ok(agent.working_dir()),
            (None, Err(_)) => Ok(working_dir(".")?.into()),
        }
    }

    pub async fn current(&self, scope: &LibraryScope) -> Result<Arc<Library>> {
        self.watch(scope).await?.current().await
    }

    /// Scans again, as is needed after a write that the watcher may not have seen yet.
    pub async fn rescan(&self, scope: &LibraryScope) -> Result<Arc<Library>> {
        self.watch(scope).await?.rescan().await
    }

    async fn watch(&self, scope: &LibraryScope) -> Result<Arc<SharedLibrary>> {
        let (folder, agent_registry) = (self.folder(scope)?, self.resources.agent_registry.clone());
        let library = self.resources.libraries.get(blocking(move || agent_registry.all_skill_sources(folder)).await?);
        let mut recent = self.recent.lock();
        match recent.iter().position(|other| Arc::ptr_eq(other, &library)) {
            Some(place) => _ = recent.remove(place),
            None => {
                let (announcer, mut changes) = (self.resources.announcer.clone(), library.changes());
                self.runtime.spawn(async move {
                    while changes.changed().await.is_ok() {
                        announcer.send(LiveMessage::LibraryChanged);
                    }
                });
            }
        }
        recent.push_front(library.clone());
        recent.truncate(FOLDERS_WATCHED);
        Ok(library)
    }
}
