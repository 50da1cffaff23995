//! What the page does with skills. `LibraryService` has the use cases, and the blocking functions here do their work.

mod catalogs;
mod changes;
mod copies;
pub mod create;
mod editing;
mod folder_diff;
mod installing;
mod locate;
mod previews;
mod search;
pub mod skill;
mod skill_list;
pub mod source;
mod syncing;
mod versions;
mod watched;

use std::sync::Arc;

use skilldock_protocol::{LibraryScope, ShelfPage, ShelfQuery};
use skilldock_sessions::{Resources, Sessions};
use skilldock_skills::Library;

pub use skilldock_skills::install::Conflicts;

pub use self::copies::{copies_of, copy_over, preview_copy};
pub use self::folder_diff::diff_folders;
use self::installing::Fetched;
pub(crate) use self::locate::Located;
pub use self::previews::PreviewCache;
pub use self::search::suggestions;
pub use self::skill_list::SkillList;
pub(crate) use self::versions::lasting_key;
use self::watched::WatchedLibraries;
use crate::{Result, blocking};

/// Past this many, only a skill's own page names its rivals, so that the list stays quick.
const MAX_SKILLS_FOR_RIVALS: usize = 5000;

/// The use cases of skills: finding, listing, editing, comparing and installing them.
pub struct LibraryService {
    resources: Resources,
    sessions: Sessions,
    watched: WatchedLibraries,
    previews: PreviewCache<Fetched>,
    skill_list: Arc<SkillList>,
}

impl LibraryService {
    pub(crate) fn new(resources: Resources, sessions: Sessions) -> Self {
        Self {
            watched: WatchedLibraries::new(resources.clone()),
            previews: PreviewCache::default(),
            skill_list: Arc::default(),
            resources,
            sessions,
        }
    }

    /// Gives one page of the list of every skill.
    pub async fn list(&self, scope: &LibraryScope, query: ShelfQuery) -> Result<ShelfPage> {
        let (working_dir, skill_list) =
            (self.watched.folder(scope)?.to_string_lossy().into_owned(), self.skill_list.clone());
        let make = move |library: &Arc<Library>| {
            let mut page = ShelfPage { working_dir, ..skill_list.page(library, &query) };
            let known = page.rows.iter_mut().filter(|_| page.total <= MAX_SKILLS_FOR_RIVALS);
            let (skills, rows): (Vec<_>, Vec<_>) =
                known.filter_map(|row| Some((library.find(row.key.as_ref()?)?, row))).unzip();
            for (row, rivals) in rows.into_iter().zip(library.rivals(&skills)) {
                row.rivals = rivals.into_iter().map(|rival| rival.id.clone()).collect();
            }
            Ok(page)
        };
        let mut page = self.with_library(scope, make).await?;
        self.add_verdicts(&mut page.rows).await?;
        Ok(page)
    }

    fn mcp_server_names(&self) -> Vec<String> {
        self.resources.agent_registry.mcp_servers().into_keys().collect()
    }

    async fn with_library<T: Send + 'static>(
        &self,
        scope: &LibraryScope,
        work: impl FnOnce(&Arc<Library>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let library = self.watched.current(scope).await?;
        blocking(move || work(&library)).await?
    }
}
