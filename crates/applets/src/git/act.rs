//! Staging and committing. They are the person's own act, so the repository's filters and hooks run.

use std::path::Path;
use std::time::Duration;

use skilldock_base::permissions::{Access, Permissions};
use skilldock_protocol::{ApiError, GitAction, GitFile, GitOutcome, GitSection, GitView};

use super::porcelain::{Entry, Version};
use super::repo::{Repo, with_repo};
use super::run::run;
use super::status::status_of;

/// Hooks may run a project's tests.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Stages, unstages or commits.
pub fn act(permissions: &Permissions, path: &str, action: &GitAction) -> Result<GitOutcome, ApiError> {
    let view = with_repo(permissions, path, Access::Write, |repo| match action {
        GitAction::Move { section, file } => move_files(repo, *section, file.as_deref()),
        GitAction::Commit { message, staged, listed } => commit(repo, message, *staged, listed),
    })?;
    Ok(match view {
        GitView::Ready(outcome) => outcome,
        GitView::NoRepository => refused("This folder is not in a git repository."),
        GitView::Elsewhere(folder) => refused(&format!("This repository uses {folder}, which may not be changed.")),
    })
}

fn refused(words: &str) -> GitOutcome {
    GitOutcome { done: false, words: words.to_owned() }
}

fn write(repo: &Repo, arguments: &[&str], input: &[u8]) -> Result<GitOutcome, ApiError> {
    let output = run(repo.writer().args(arguments), input, TIME_LIMIT)?;
    Ok(GitOutcome { done: output.succeeded, words: anstream::adapter::strip_str(&output.message()).to_string() })
}

/// Only names that git itself listed go back to it, and `update-index` takes them as exact paths, in linear time.
fn move_files(repo: &Repo, section: GitSection, file: Option<&str>) -> Result<GitOutcome, ApiError> {
    let (_, mut entries) = repo.entries()?;
    entries.retain(|entry| entry.section == section && file.is_none_or(|file| repo.name(&entry.path) == file));
    if entries.is_empty() {
        return Ok(refused("That change is no longer there."));
    }
    for entry in entries.iter().filter(|entry| entry.section == GitSection::Conflicted) {
        let path = format!(":(literal){}", entry.path.display());
        if write(repo, &["grep", "-q", "--all-match", "-e", "^<<<<<<< ", "-e", "^>>>>>>> ", "--", &path], &[])?.done {
            return Ok(refused(&format!("{} still has conflict markers. Edit it first.", repo.name(&entry.path))));
        }
    }
    let is_staged = section == GitSection::Staged;
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for Entry { path, from, old, new, .. } in &entries {
        match (is_staged, old, new) {
            (true, Version::Stored { mode, id }, _) => {
                added.extend(format!("{mode} {id}\t").bytes().chain(field(from.as_ref().unwrap_or(path))));
                removed.extend(from.iter().flat_map(|_| field(path)));
            }
            (true, ..) | (false, _, Version::Absent) => removed.extend(field(path)),
            (false, ..) => {
                added.extend(field(path));
                removed.extend(from.iter().flat_map(|from| field(from)));
            }
        }
    }
    let source = if is_staged { "--index-info" } else { "--stdin" };
    let outcome = write(repo, &["update-index", "--force-remove", "-z", "--stdin"], &removed)?;
    if !outcome.done {
        return Ok(outcome);
    }
    write(repo, &["update-index", "--add", "--remove", "--replace", "-z", source], &added)
}

fn field(path: &Path) -> impl Iterator<Item = u8> {
    path.as_os_str().as_encoded_bytes().iter().copied().chain([0])
}

fn commit(repo: &Repo, message: &str, seen: usize, listed: &[GitFile]) -> Result<GitOutcome, ApiError> {
    let status = status_of(repo)?;
    if status.hidden_staged > 0 {
        return Ok(refused("Files that are not shown here are staged too, so nothing was committed."));
    }
    if status.total(GitSection::Staged) != seen || status.staged_files() != listed {
        return Ok(refused("The staged files have just changed. Look them over, then commit again."));
    }
    // Git would answer with the status of the whole repository.
    if seen == 0 && status.operation.as_deref() != Some("merge") {
        return Ok(refused("Nothing is staged."));
    }
    write(repo, &["commit", "--file=-"], message.as_bytes())
}
