//! A repository's state in words.

use skilldock_protocol::{GitChange, GitFile, GitHead, GitSection, RepoStatus};

use crate::applets::href;
use crate::format::counted;

/// What is checked out, in words.
pub fn head_name(head: &GitHead) -> String {
    let commit = head.commit.as_deref().unwrap_or_default();
    head.branch.clone().unwrap_or_else(|| format!("Detached at {}", commit.get(..7).unwrap_or(commit)))
}

/// How the branch stands to its upstream, in words.
pub fn tracking(head: &GitHead) -> String {
    match (&head.upstream, head.distance) {
        _ if head.commit.is_none() => "No commits yet".to_owned(),
        _ if head.branch.is_none() => "On no branch".to_owned(),
        (None, _) => "No upstream".to_owned(),
        (Some(upstream), None) => format!("{upstream} is gone"),
        (Some(upstream), Some((0, 0))) => format!("Up to date with {upstream}"),
        (Some(upstream), Some((ahead, behind))) => format!("{ahead} ahead, {behind} behind {upstream}"),
    }
}

/// The heading of a section of the status.
pub fn section_name(section: GitSection) -> &'static str {
    match section {
        GitSection::Conflicted => "Conflicted",
        GitSection::Staged => "Staged",
        GitSection::Changed => "Changed",
        GitSection::Untracked => "Untracked",
    }
}

/// What happened to a file, and the tone to say it in.
pub fn change_name(change: GitChange) -> (&'static str, &'static str) {
    match change {
        GitChange::Added => ("added", "added"),
        GitChange::Modified => ("modified", "plain"),
        GitChange::Deleted => ("deleted", "removed"),
        GitChange::Renamed => ("renamed", "plain"),
        GitChange::TypeChanged => ("type changed", "plain"),
        GitChange::BothModified => ("both modified", "conflict"),
        GitChange::BothAdded => ("both added", "conflict"),
        GitChange::BothDeleted => ("both deleted", "conflict"),
        GitChange::AddedByUs => ("added by us", "conflict"),
        GitChange::AddedByThem => ("added by them", "conflict"),
        GitChange::DeletedByUs => ("deleted by us", "conflict"),
        GitChange::DeletedByThem => ("deleted by them", "conflict"),
    }
}

/// A file's name in a list of changes.
pub fn file_label(file: &GitFile) -> String {
    file.from.as_ref().map_or_else(|| file.path.clone(), |from| format!("{from} → {}", file.path))
}

/// The address of the diff of one file, or of all.
pub fn diff_href(folder: &str, file: Option<&str>, staged: bool) -> String {
    let params = [Some(("path", folder)), file.map(|file| ("file", file)), staged.then_some(("staged", "1"))];
    href("git-diff", &params.into_iter().flatten().collect::<Vec<_>>())
}

/// Why there can be no commit now, whatever the message.
pub fn commit_blocker(status: &RepoStatus) -> Option<String> {
    if status.total(GitSection::Conflicted) > 0 {
        return Some("Resolve the conflicts first.".to_owned());
    }
    if status.hidden_staged > 0 {
        let files = counted(status.hidden_staged, "staged file");
        return Some(if status.folder == status.root {
            format!("A commit would include {files} of Skilldock's private data. Unstage that in a terminal.")
        } else {
            format!("A commit would include {files} not shown here. Open the whole repository to commit.")
        });
    }
    let is_merge = status.operation.as_deref() == Some("merge");
    (status.total(GitSection::Staged) == 0 && !is_merge).then(|| "Stage a file to commit it.".to_owned())
}
