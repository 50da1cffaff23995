//! The files that `@` completes to.

use std::cmp::Reverse;
use std::path::Path;
use std::time::{Duration, Instant};

use frizbee::{CaseMatching, Config, Matcher};
use ignore::WalkBuilder;

use crate::{Permissions, Workspace};

const MAX_RESULTS: usize = 20;
const MAX_QUERY_BYTES: usize = 256;
const MAX_ENTRIES_A_PASS: usize = 100_000;
const MAX_TIME_A_PASS: Duration = Duration::from_millis(750);
/// These levels get a pass of their own, so that one huge folder cannot hide the files near the top.
const SHALLOW_DEPTH: usize = 2;

/// Paths relative to the working folder. A match in the file's name comes before one in its path.
pub fn find_files(workspace: &Workspace, query: &str) -> Vec<String> {
    let query = query.trim().trim_start_matches("./");
    let Ok(root) = workspace.working_dir.canonicalize() else { return Vec::new() };
    if query.len() > MAX_QUERY_BYTES {
        return Vec::new();
    }
    let permissions = Permissions::new(workspace);
    let shallow = walk(&root, permissions.clone(), 1, Some(SHALLOW_DEPTH));
    let files = shallow.chain(walk(&root, permissions, SHALLOW_DEPTH + 1, None));

    let mut matcher = Matcher::new(query, &Config::default().casing(CaseMatching::Ignore).max_typos(Some(0)));
    let mut ranked: Vec<_> = files
        .filter_map(|path| {
            let in_path = matcher.match_one(&path, 0)?.score;
            let in_name = matcher.match_one(path.rsplit('/').next()?, 0).map(|found| found.score);
            Some((Reverse((in_name.is_some(), in_name.unwrap_or(in_path))), path.matches('/').count(), path))
        })
        .collect();
    ranked.sort_unstable();
    ranked.into_iter().take(MAX_RESULTS).map(|(.., path)| path).collect()
}

fn walk(
    root: &Path,
    permissions: Permissions,
    min_depth: usize,
    max_depth: Option<usize>,
) -> impl Iterator<Item = String> {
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
