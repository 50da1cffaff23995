//! The skills of any folder, with no session or agent.

use skilldock_protocol::Catalog;
use skilldock_skills::{Environment, Library, Sources};

use crate::session::working_dir;
use crate::{Result, blocking};

/// Searches the folder's standard roots afresh, and leaves nothing watched.
pub async fn scan_folder(folder: String) -> Result<Catalog> {
    blocking(move || {
        let sources = Sources::standard(Environment::from_process(), working_dir(&folder)?.into());
        Ok(Library::scan(&sources).catalog())
    })
    .await?
}
