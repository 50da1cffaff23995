//! Going through folders by their handles, past links and private paths.

use std::ffi::{OsStr, OsString};
use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, FileType};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use skilldock_base::permissions::open_regular;

use super::lines::Lines;
use crate::{Access, CheckedPath, Permissions};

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
    let above = start.real.ancestors().skip(1).map_while(|real| {
        let folder = permissions.locate(real, Access::Read).ok()?.open_folder().ok()?;
        Some(ignore_rules(&folder, real))
    });
    let mut rules: Vec<Gitignore> = above.collect();
    rules.reverse();
    let _ = Walk { permissions, rules, visit }.folder(&start.open_folder()?, &start.real);
    Ok(())
}

struct Walk<'a, 'v> {
    permissions: &'a Permissions,
    /// One for each folder on the way down.
    rules: Vec<Gitignore>,
    visit: Visit<'v>,
}

impl Walk<'_, '_> {
    fn folder(&mut self, folder: &Dir, real: &Path) -> ControlFlow<()> {
        self.rules.push(ignore_rules(folder, real));
        for (name, kind) in entries(self.permissions, folder, real).unwrap_or_default() {
            let real = real.join(&name);
            if name == ".git" || self.is_ignored(&real, kind.is_dir()) {
                continue;
            }
            if kind.is_file() {
                (self.visit)(folder, &name, &real)?;
            } else if kind.is_dir()
                && self.rules.len() < MAX_DEPTH
                && let Ok(inner) = folder.open_dir_nofollow(&name)
            {
                self.folder(&inner, &real)?;
            }
        }
        self.rules.pop();
        ControlFlow::Continue(())
    }

    fn is_ignored(&self, real: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.rules.iter().rev().map(|rules| rules.matched(real, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn ignore_rules(folder: &Dir, real: &Path) -> Gitignore {
    let Ok(mut lines) = open_regular(folder, OsStr::new(".gitignore")).and_then(Lines::new) else {
        return Gitignore::empty();
    };
    let mut rules = GitignoreBuilder::new(real);
    while let Ok(Some(line)) = lines.next_line() {
        // Like git, pass over a pattern that makes no sense.
        let _ = rules.add_line(None, &line);
    }
    rules.build().unwrap_or_else(|_| Gitignore::empty())
}
