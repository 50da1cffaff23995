//! The files of a plugin that one of its skills uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::layout::MANIFEST_FOLDER;
use crate::read_bundled;

/// The folder within an installed skill that stands for its plugin's.
pub const PLUGIN_FILES: &str = ".plugin";
const VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";

/// The nearest folder above `skill`, within `root`, that has a manifest or holds it in `skills`.
pub(super) fn plugin_of(root: &Path, skill: &Path) -> Option<PathBuf> {
    let is_plugin = |it: &&Path| it.join(MANIFEST_FOLDER).is_dir() || skill.starts_with(it.join("skills"));
    skill
        .ancestors()
        .take_while(|it| it.starts_with(root))
        .find(is_plugin)
        .filter(|it| *it != skill)
        .map(Path::to_owned)
}

/// The plugin's files and folders that the skill's files name. A whole folder goes, since scripts use their neighbours.
pub(super) fn used<'a>(plugin: &Path, skill: &Path, files: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    let mut used = BTreeSet::new();
    for text in files.filter_map(|name| read_bundled(skill, name).ok()) {
        for rest in
            text.split(VARIABLE).skip(1).filter_map(|rest| rest.trim_start_matches(['}', '"']).strip_prefix('/'))
        {
            let path = rest.split(|it: char| !it.is_alphanumeric() && !"/._-".contains(it)).next().unwrap_or_default();
            let parts = path.trim_end_matches('.').split('/').take(if path.starts_with("skills/") { 2 } else { 1 });
            used.insert(
                parts.take_while(|part| !matches!(*part, "" | "." | ".." | ".git")).collect::<Vec<_>>().join("/"),
            );
        }
    }
    used.retain(|name| {
        !matches!(name.as_str(), "" | "skills")
            && plugin.join(name).canonicalize().is_ok_and(|it| it.starts_with(plugin))
    });
    used
}
