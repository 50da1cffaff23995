//! Which folder counts as a project.

use std::path::{Path, PathBuf};

use crate::permissions::AGENT_SETTINGS;

/// Whether a folder is the home folder, the root, or one such as `/home` that holds every home. No project is that wide.
pub fn is_broad(folder: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = real(folder);
    let is_top_level = folder.parent().is_none_or(|parent| parent.parent().is_none());
    let home = std::env::home_dir().map(|home| real(&home));
    folder.parent().is_none() || home.is_some_and(|home| home == folder || (is_top_level && home.starts_with(&folder)))
}

/// The root of the repository that holds `folder`, or else the folder itself, with links resolved.
/// A repository of dotfiles in the home folder does not count.
pub fn project_root(folder: &Path) -> PathBuf {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let repository = folder.ancestors().find(|above| above.join(".git").exists());
    repository.filter(|root| !is_broad(root)).unwrap_or(&folder).to_owned()
}

/// The other agents' settings that lie between `folder` and its project's root, each by its usual path.
pub fn agent_settings(folder: &Path) -> Vec<&'static str> {
    let (root, folder) = (project_root(folder), folder.canonicalize().unwrap_or_else(|_| folder.to_owned()));
    // Those in the home folder are the person's own.
    let folders: Vec<&Path> = folder.ancestors().take_while(|it| it.starts_with(&root) && !is_broad(it)).collect();
    let exists = |name: &&str| folders.iter().any(|folder| folder.join(name).symlink_metadata().is_ok());
    AGENT_SETTINGS.iter().copied().filter(exists).collect()
}
