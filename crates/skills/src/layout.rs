//! What the names of files and folders mean.

use std::ffi::OsStr;
use std::path::Path;

pub(crate) const SKILL_FILE: &str = "SKILL.md";
pub(crate) const DISABLED_SKILL_FILE: &str = ".SKILL.md";
/// Holds a plugin's or a marketplace's manifest.
pub(crate) const MANIFEST_FOLDER: &str = ".claude-plugin";

const SEARCHED_HIDDEN_FOLDERS: [&str; 3] = [".curated", ".experimental", ".system"];
const RESOURCE_FOLDERS: [&str; 5] = ["assets", "references", "scripts", "templates", "examples"];

pub(crate) fn is_skill_file(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(SKILL_FILE) || is_disabled_skill_file(name)
}

pub(crate) fn is_disabled_skill_file(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(DISABLED_SKILL_FILE)
}

pub(crate) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub(crate) fn is_ignored(name: &OsStr) -> bool {
    name == "node_modules" || is_hidden(name) && !SEARCHED_HIDDEN_FOLDERS.iter().any(|known| name == *known)
}

/// Directly within a skill, such a folder holds its resources and no further skills.
pub(crate) fn is_resource_folder(name: &OsStr) -> bool {
    RESOURCE_FOLDERS.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// The skill's folder for a SKILL.md, and the marketplace's for a marketplace file.
pub(crate) fn folder_described_by(file: &Path) -> &Path {
    let parent = file.parent().unwrap_or(file);
    parent.parent().filter(|_| parent.ends_with(MANIFEST_FOLDER)).unwrap_or(parent)
}

/// `path` as seen from `folder`, with `/` between its parts.
pub(crate) fn name_within(folder: &Path, path: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).iter().map(OsStr::to_string_lossy).collect::<Vec<_>>().join("/")
}
