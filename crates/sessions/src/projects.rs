//! What the folder picker offers.

use std::fs;
use std::path::{Path, PathBuf};

use skilldock_protocol::FolderChoices;

use crate::{Result, Sessions, blocking};

const RECENT_PROJECTS: usize = 5;
const LISTED_FOLDERS: usize = 200;

impl Sessions {
    /// The folders in which the latest chats worked, and which are still there.
    pub async fn recent_projects(&self) -> Result<Vec<String>> {
        let mut folders = self.store.recent_folders().await?;
        folders.retain(|folder| !self.is_scratch(folder));
        blocking(move || folders.into_iter().filter(|it| Path::new(it).is_dir()).take(RECENT_PROJECTS).collect()).await
    }

    /// Lists the folders in `written`, or those beside it whose names hold its last part. Nothing stands for home.
    pub async fn browse_folders(&self, written: String) -> Result<FolderChoices> {
        let path = skilldock_config::resolve_path(Some(written.trim()).filter(|it| !it.is_empty()).unwrap_or("~"));
        let wants_hidden = written.ends_with("/.");
        blocking(move || match (path.is_dir(), path.parent(), path.file_name()) {
            (false, Some(parent), Some(name)) => choices(parent, &name.to_string_lossy().to_lowercase()),
            _ => choices(&path, if wants_hidden { "." } else { "" }),
        })
        .await
    }
}

/// Hidden folders are left out, unless `part` begins like one.
fn choices(folder: &Path, part: &str) -> FolderChoices {
    let folder: PathBuf = folder.components().collect();
    let fits = |name: &String| name.to_lowercase().contains(part) && (!name.starts_with('.') || part.starts_with('.'));
    let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
    let entries = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()) && entry.path().is_dir());
    let mut names: Vec<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(fits).collect();
    names.sort_by_cached_key(|name| name.to_lowercase());
    let has_more = names.len() > LISTED_FOLDERS;
    names.truncate(LISTED_FOLDERS);
    let text = |path: &Path| path.to_string_lossy().into_owned();
    FolderChoices { folder: text(&folder), parent: folder.parent().map(text), names, has_more }
}
