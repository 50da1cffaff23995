//! Claude Code's commands: Markdown files that are skills for the person alone to invoke.

use std::ffi::OsStr;
use std::path::Path;

use walkdir::WalkDir;

use crate::layout;
use crate::walk::{Beside, Examine, FoundFile, Walk, WalkedPath};

const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 5000;

pub(crate) fn is_command_file(name: &OsStr) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
        && !layout::is_hidden(name)
        && !name.eq_ignore_ascii_case("README.md")
}

/// Finds the command files beneath a root. Links to folders are not followed.
pub(crate) fn walk<T: Default + Send>(root: &WalkedPath, examine: Examine<T>) -> Walk<T> {
    let mut walk = Walk::<T>::default();
    let entries = WalkDir::new(&root.real).max_depth(MAX_DEPTH).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.depth() == 0 || !layout::is_ignored(entry.file_name()));
    for entry in entries.flatten().take(MAX_ENTRIES) {
        let (kind, real) = (entry.file_type(), entry.path().to_owned());
        if kind.is_dir() {
            walk.folders.insert(real.into());
        } else if let Some(inside) = real.strip_prefix(&root.real).ok().filter(|_| is_command_file(entry.file_name())) {
            walk.links.extend(kind.is_symlink().then(|| real.clone()));
            let place = WalkedPath { path: root.path.join(inside), real };
            walk.unexamined.push(FoundFile { place, kind: kind.into(), beside: Beside::default(), within: None });
        }
    }
    walk.finish(examine)
}
