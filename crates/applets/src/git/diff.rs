use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use skilldock_base::permissions::{Access, Permissions};
use skilldock_protocol::{ApiError, ErrorCode, GitChange, GitDiffQuery, GitFileDiff, GitSection, GitView, RepoDiff};

use super::contents::{Contents, OPEN_ALONE};
use super::hunks::{COLOUR_BYTES, hunks};
use super::porcelain::{Entry, Version};
use super::repo::{Repo, locate, with_repo};

const MAX_FILES: usize = 200;
const MAX_LINES: usize = 20_000;
/// Once an answer has this many lines, its later files are only named.
const ENOUGH_LINES: usize = 3000;

/// Gives a repository's diff. None within the view means that the page's version still holds.
pub fn diff(permissions: &Permissions, query: &GitDiffQuery) -> Result<GitView<Option<RepoDiff>>, ApiError> {
    with_repo(permissions, &query.path, Access::Read, |repo| diff_of(repo, query))
}

fn diff_of(repo: &Repo, query: &GitDiffQuery) -> Result<Option<RepoDiff>, ApiError> {
    let wanted = wanted_path(repo, query)?;
    let (_, mut entries) = repo.entries()?;
    entries
        .retain(|entry| entry.from.iter().chain([&entry.path]).any(|path| repo.root.join(path).starts_with(&wanted)));
    if entries.is_empty() && wanted.symlink_metadata().is_err() {
        let name = repo.name(&wanted);
        return Err(ApiError::new(
            ErrorCode::NotFound,
            format!("`{name}` does not exist in {}.", repo.folder.display()),
        ));
    }
    let (mut entries, others): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| (entry.section == GitSection::Staged) == query.staged);
    let left_out = entries.len().saturating_sub(MAX_FILES);
    entries.truncate(MAX_FILES);

    let mut contents = Contents::load(repo, &entries)?;
    let read = |entry| (repo.file(entry), mode_note(entry), contents.sides(entry));
    let changes: Vec<_> = entries.iter().map(read).collect();
    let mut hasher = DefaultHasher::new();
    (&changes, left_out, others.len(), query.staged).hash(&mut hasher);
    let version = format!("{:x}", hasher.finish());
    if query.known.as_ref() == Some(&version) {
        return Ok(None);
    }

    let (mut files, mut shown_lines, mut colour_budget) = (Vec::new(), 0, COLOUR_BYTES);
    for (file, mode_note, sides) in changes {
        let found = sides.and_then(|(old, new)| {
            if shown_lines >= ENOUGH_LINES {
                return Err(OPEN_ALONE.to_owned());
            }
            let hunks = hunks(&file.path, &old, &new, &mut colour_budget);
            match hunks.iter().map(|hunk| hunk.lines.len()).sum::<usize>() {
                0 if new.is_empty() && file.change != GitChange::Renamed => Err("The file is empty.".to_owned()),
                0 => Err("No lines changed.".to_owned()),
                lines if lines > MAX_LINES => {
                    Err(format!("This change is too large to show: {lines} lines, where the limit is {MAX_LINES}."))
                }
                lines => {
                    shown_lines += lines;
                    Ok(hunks)
                }
            }
        });
        let conflict = (file.section == GitSection::Conflicted)
            .then(|| "In conflict: the file on disk is compared with our side.".to_owned());
        let notes = [conflict, mode_note, found.as_ref().err().cloned()].into_iter().flatten().collect();
        files.push(GitFileDiff { file, notes, hunks: found.unwrap_or_default() });
    }
    let folder = repo.folder.display().to_string();
    Ok(Some(RepoDiff { folder, version, files, left_out, on_other_side: others.len() }))
}

/// The file or folder whose changes are asked for. A link stands for itself, as it does in git.
fn wanted_path(repo: &Repo, query: &GitDiffQuery) -> Result<PathBuf, ApiError> {
    let real = |path: &Path| locate(repo.permissions, path, Access::Read);
    let Some(file) = &query.file else { return real(Path::new(&query.path)) };
    let mut wanted = repo.folder.join(file);
    if !wanted.starts_with(&repo.folder) || wanted.iter().any(|part| part == "..") {
        wanted = real(&wanted)?;
    }
    if !wanted.starts_with(&repo.folder) {
        return Err(ApiError::invalid(format!("`{file}` is not within {}.", repo.folder.display())));
    }
    Ok(wanted)
}

fn mode_note(entry: &Entry) -> Option<String> {
    let kind = |version: &Version| match version {
        Version::Stored { mode, .. } | Version::OnDisk { mode: Some(mode) } => Some(match mode.as_str() {
            "100755" => "an executable file (100755)",
            "120000" => "a link (120000)",
            "160000" => "a submodule (160000)",
            _ => "a plain file (100644)",
        }),
        _ => None,
    };
    let (old, new) = (kind(&entry.old)?, kind(&entry.new)?);
    (old != new).then(|| format!("The mode changed from {old} to {new}."))
}
