//! The files that `@` completes to.

use std::time::{Duration, Instant};

use ignore::WalkBuilder;

use crate::{Permissions, Workspace};

const MAX_ENTRIES_A_PASS: usize = 100_000;
const MAX_TIME_A_PASS: Duration = Duration::from_millis(750);
/// These levels get a pass of their own, so that one huge folder cannot hide the files near the top.
const SHALLOW_DEPTH: usize = 2;

/// The files of the project folder that git would not ignore, as relative paths.
pub fn list_files(workspace: &Workspace) -> Vec<String> {
    files_of(&Permissions::new(workspace))
}

pub(crate) fn files_of(permissions: &Permissions) -> Vec<String> {
    walk(permissions, 1, Some(SHALLOW_DEPTH)).chain(walk(permissions, SHALLOW_DEPTH + 1, None)).collect()
}

fn walk(permissions: &Permissions, min_depth: usize, max_depth: Option<usize>) -> impl Iterator<Item = String> {
    let (root, permissions) = (&permissions.working_dir, permissions.clone());
    let entries = WalkBuilder::new(root)
        .hidden(false)
        .require_git(false)
        .follow_links(false)
        .max_depth(max_depth)
        .filter_entry(move |entry| entry.file_name() != ".git" && !permissions.is_private(entry.path()))
        .build();
    let mut started = None;
    entries
        .take(MAX_ENTRIES_A_PASS)
        .take_while(move |_| started.get_or_insert_with(Instant::now).elapsed() < MAX_TIME_A_PASS)
        .flatten()
        .filter(move |entry| entry.depth() >= min_depth && entry.file_type().is_some_and(|kind| kind.is_file()))
        .filter_map(move |entry| Some(entry.path().strip_prefix(root).ok()?.to_str()?.to_owned()))
        .filter(|path| !path.contains(char::is_control))
}
