//! Every skill of every tool, whichever agent offers it.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use skilldock_protocol::{LibraryScope, LiveMessage};
use skilldock_skills::Library;

use crate::libraries::SharedLibrary;
use crate::session::working_dir;
use crate::{Hub, Result, blocking, lock};

const FOLDERS_FOLLOWED: usize = 4;

/// The libraries whose changes are announced, the one last asked for first.
#[derive(Default)]
pub(crate) struct Followed(Mutex<VecDeque<Arc<SharedLibrary>>>);

impl Hub {
    /// The project folder that `scope` means.
    pub fn library_folder(&self, scope: &LibraryScope) -> Result<PathBuf> {
        match (&scope.working_dir, self.roster().agent(None)) {
            (Some(written), _) => Ok(working_dir(written)?.into()),
            (None, Ok(agent)) => Ok(agent.working_dir()),
            (None, Err(_)) => Ok(working_dir(".")?.into()),
        }
    }

    pub async fn whole_library(&self, scope: &LibraryScope) -> Result<Arc<Library>> {
        self.follow(scope).await?.current().await
    }

    /// For after a write, which the watcher may not have seen yet.
    pub async fn rescan_library(&self, scope: &LibraryScope) -> Result<Arc<Library>> {
        self.follow(scope).await?.rescan().await
    }

    async fn follow(&self, scope: &LibraryScope) -> Result<Arc<SharedLibrary>> {
        let (folder, roster) = (self.library_folder(scope)?, self.roster().clone());
        let library = self.libraries.get(blocking(move || roster.all_skill_sources(folder)).await?);
        let mut followed = lock(&self.followed.0);
        match followed.iter().position(|other| Arc::ptr_eq(other, &library)) {
            Some(place) => _ = followed.remove(place),
            None => {
                let (hub, mut changes) = (self.clone(), library.changes());
                self.runtime.spawn(async move {
                    while changes.changed().await.is_ok() {
                        hub.announce(LiveMessage::LibraryChanged);
                    }
                });
            }
        }
        followed.push_front(library.clone());
        followed.truncate(FOLDERS_FOLLOWED);
        Ok(library)
    }
}
