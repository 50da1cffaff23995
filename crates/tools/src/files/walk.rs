//! Going through folders by their handles, past links and private paths.

use std::ffi::{OsStr, OsString};
use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, FileType};

use super::IgnoreRules;
use crate::{CheckedPath, Permissions};

const MAX_DEPTH: usize = 64;

/// The entries of the folder at `real` that tools may know of, by name.
pub(super) fn entries(permissions: &Permissions, folder: &Dir, real: &Path) -> io::Result<Vec<(OsString, FileType)>> {
    let mut entries: Vec<(OsString, FileType)> = folder
        .entries()?
        .flatten()
        .filter_map(|entry| Some((entry.file_name(), entry.file_type().ok()?)))
        .filter(|(name, _)| !permissions.is_private(&real.join(name)))
        .collect();
    entries.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(entries)
}

/// Gets a file's folder, its name and its real path.
type Visit<'a> = &'a mut dyn FnMut(&Dir, &OsStr, &Path) -> ControlFlow<()>;

/// Visits the regular files beneath a folder that git would not ignore.
pub(super) fn walk(permissions: &Permissions, start: &CheckedPath, visit: Visit) -> io::Result<()> {
    let rules = IgnoreRules::above(&start.real, &permissions.working_dir);
    let _ = Walk { permissions, visit }.folder(&start.open_folder()?, &start.real, &rules, 1);
    Ok(())
}

struct Walk<'a, 'v> {
    permissions: &'a Permissions,
    visit: Visit<'v>,
}

impl Walk<'_, '_> {
    fn folder(&mut self, folder: &Dir, real: &Path, rules: &IgnoreRules, depth: usize) -> ControlFlow<()> {
        let rules = rules.inside(real);
        for (name, kind) in entries(self.permissions, folder, real).unwrap_or_default() {
            let real = real.join(&name);
            if name == ".git" || rules.is_ignored(&real, kind.is_dir()) {
                continue;
            }
            if kind.is_file() {
                (self.visit)(folder, &name, &real)?;
            } else if kind.is_dir()
                && depth < MAX_DEPTH
                && let Ok(inner) = folder.open_dir_nofollow(&name)
            {
                self.folder(&inner, &real, &rules, depth + 1)?;
            }
        }
        ControlFlow::Continue(())
    }
}
