use std::path::Path;

use skilldock_protocol::{
    ApiError, ErrorCode, FileChange, FileDiff, LocalEdit, SkillLocation, SkillOrigin, UpdateCheck,
};
use skilldock_skills::install::{Change, Edit, Installed, SourceOptions, Update, Updater, Version};
use skilldock_skills::{Library, MAX_FILE_BYTES};

use super::{refused, version_of};
use crate::library::folder_diff::changed_lines;

/// Says where a skill was installed from, if it was.
pub fn origin(library: &Library, key: &str) -> Result<Option<SkillOrigin>, ApiError> {
    let Some(installed) = find(library, key)? else {
        return Ok(None);
    };
    Ok(Some(SkillOrigin {
        version: version_of(&installed.record.origin),
        path: installed.record.path.clone(),
        folder: installed.folder.to_string_lossy().into_owned(),
        edits: installed.edits().map_err(refused)?.iter().map(local_edit).collect(),
    }))
}

/// Fetches the source. The check has no ticket yet.
pub fn check(library: &Library, key: &str) -> Result<(UpdateCheck, Update), ApiError> {
    let mut updater = Updater::new(SourceOptions::default().time_limit);
    let update = updater.check(require(library, key)?).map_err(refused)?;
    let overwritten = update.changes.iter().filter(|change| change.overwrites_edit).map(|change| change.name.clone());
    let (files, overwritten) = (update.changes.iter().map(file_diff).collect(), overwritten.collect());
    Ok((UpdateCheck { status: update.status.clone(), ticket: None, files, overwritten }, update))
}

/// Applies an update that was checked. Local edits refuse it, unless they may be overwritten.
pub fn apply(update: &Update, overwrite_edits: bool) -> Result<(), ApiError> {
    update.apply(overwrite_edits).map_err(refused)
}

/// Removes an installed skill, if its local edits are those in `seen`.
pub fn remove(library: &Library, key: &str, seen: &[LocalEdit]) -> Result<(), ApiError> {
    let installed = require(library, key)?;
    let mut given_up = installed.edits().map_err(refused)?;
    given_up.retain(|edit| seen.contains(&local_edit(edit)));
    installed.remove(&given_up).map_err(refused)
}

/// A plugin's or a starter's folder is not ours to change, whatever record it holds.
fn find(library: &Library, key: &str) -> Result<Option<Installed>, ApiError> {
    let skill = library.copies().map(|(copy, _)| &copy.skill).find(|skill| skill.key == key);
    let own = skill.filter(|skill| !matches!(skill.location, SkillLocation::Plugin | SkillLocation::Starter));
    let folder = own.and_then(|skill| Path::new(&skill.skill_path).parent());
    folder.map_or(Ok(None), |folder| Installed::read(folder).map_err(refused))
}

fn require(library: &Library, key: &str) -> Result<Installed, ApiError> {
    let missing = || ApiError::new(ErrorCode::NotFound, "This skill is gone, or has no install record.");
    find(library, key)?.ok_or_else(missing)
}

fn local_edit(edit: &Edit) -> LocalEdit {
    LocalEdit { name: edit.name.clone(), change: edit.kind.word().to_owned() }
}

fn file_diff(change: &Change) -> FileDiff {
    let bytes = |side: &Option<Version>| match side {
        Some(Version::File { bytes, .. }) => (bytes.len() as u64 <= MAX_FILE_BYTES).then(|| bytes.clone()),
        link => Some(link.as_ref().and_then(Version::text).unwrap_or_default().into_bytes()),
    };
    let lines = changed_lines(&change.name, bytes(&change.before), bytes(&change.after));
    let notes = [
        change.overwrites_edit.then_some("This overwrites your edit."),
        change.after.as_ref().is_some_and(Version::is_executable).then_some("It is an executable file."),
        lines.as_ref().err().copied(),
    ];
    let kind = match (&change.before, &change.after) {
        (None, _) => FileChange::Added,
        (_, None) => FileChange::Removed,
        _ => FileChange::Changed,
    };
    let notes = notes.into_iter().flatten().map(str::to_owned).collect();
    FileDiff { path: change.name.clone(), change: kind, notes, hunks: lines.unwrap_or_default() }
}
