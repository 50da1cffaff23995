use std::path::Path;

use skilldock_base::permissions::{Access, Permissions};
use skilldock_protocol::limits::MAX_GIT_LISTED_FILES;
use skilldock_protocol::{ApiError, GitView, RepoStatus};

use super::repo::{Repo, with_repo};
use super::run::{fields, os_string};

/// What git leaves in its folder while each is in progress.
const OPERATIONS: [(&str, &str); 5] = [
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

/// Gives a repository's status.
pub fn status(permissions: &Permissions, path: &str) -> Result<GitView<RepoStatus>, ApiError> {
    with_repo(permissions, path, Access::Read, status_of)
}

pub(super) fn status_of(repo: &Repo) -> Result<RepoStatus, ApiError> {
    let (head, entries) = repo.entries()?;
    let (mut files, mut totals) = (Vec::new(), [0; 4]);
    for entry in &entries {
        let total = &mut totals[entry.section as usize];
        *total += 1;
        if *total <= MAX_GIT_LISTED_FILES {
            files.push(repo.file(entry));
        }
    }
    let operation = OPERATIONS.iter().find(|(sign, _)| repo.git_dir.join(sign).exists());
    let staged =
        ["diff", "--cached", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--ignore-submodules=dirty"];
    let staged = repo.view(&staged, &[])?;
    Ok(RepoStatus {
        folder: repo.folder.display().to_string(),
        root: repo.root.display().to_string(),
        head,
        operation: operation.map(|(_, name)| (*name).to_owned()),
        files,
        totals,
        hidden_staged: fields(&staged).filter(|path| !repo.shows(Path::new(&os_string(path)))).count(),
    })
}
