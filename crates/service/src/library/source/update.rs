use std::collections::HashSet;
use std::path::Path;

use skilldock_protocol::{
    ApiError, ErrorCode, FileChange, FileDiff, LocalEdit, Skill, SkillLocation, SkillOrigin, SkillUpdate, UpdateCheck,
    UpdateStatus,
};
use skilldock_skills::install::{Change, Edit, Installed, SourceOptions, Update, Updater, Version, delete_folder};
use skilldock_skills::{Library, MAX_FILE_BYTES};

use super::{refused, version_of};
use crate::library::folder_diff::changed_lines;

/// Says where a skill was installed from, if it was.
pub fn origin(library: &Library, key: &str) -> Result<Option<SkillOrigin>, ApiError> {
    let Some(installed) = find(library, key)? else { return Ok(None) };
    Ok(Some(SkillOrigin {
        version: version_of(&installed.record.origin),
        path: installed.record.path.clone(),
        folder: installed.folder.to_string_lossy().into_owned(),
        edits: installed.edits().map_err(refused)?.iter().map(local_edit).collect(),
    }))
}

/// Fetches a skill's source, and looks for an update. The check has no ticket yet.
pub fn check(library: &Library, key: &str) -> Result<(UpdateCheck, Update), ApiError> {
    let mut updater = Updater::new(SourceOptions::default().time_limit);
    let update = updater.check(require(library, key)?).map_err(refused)?;
    Ok((described(&update), update))
}

/// Looks for updates to every installed skill.
/// Fetches each source once. Gives what there is to say, how many skills were checked, and the plain updates.
pub fn check_all(library: &Library) -> (Vec<SkillUpdate>, usize, Vec<Update>) {
    let mut updater = Updater::new(SourceOptions::default().time_limit);
    let (mut shown, mut plain, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for (skill, folder) in own_skills(library) {
        let Ok(Some(installed)) = Installed::read_or_adopt(folder) else { continue };
        if !seen.insert(folder.canonicalize().unwrap_or_default()) {
            continue;
        }
        let check = updater.check(installed).map_err(|refusal| refusal.to_string()).map(|update| {
            let check = described(&update);
            plain.extend(check.is_plain().then_some(update));
            check
        });
        let is_news =
            !matches!(check, Ok(UpdateCheck { status: UpdateStatus::UpToDate | UpdateStatus::EditedLocally, .. }));
        if is_news {
            shown.push(SkillUpdate { id: skill.id.clone(), key: skill.key.clone(), check });
        }
    }
    (shown, seen.len(), plain)
}

fn described(update: &Update) -> UpdateCheck {
    let conflicts = || update.changes.iter().filter(|change| change.overwrites_edit);
    UpdateCheck {
        status: update.status.clone(),
        ticket: None,
        files: update.changes.iter().map(file_diff).collect(),
        overwritten: conflicts().map(|change| change.name.clone()).collect(),
        can_mark: conflicts().all(|change| change.marked.is_some()),
        facts: update.facts(),
        breaks: update.breaks.clone(),
    }
}

/// Deletes a skill that has no record, unless its folder holds more than that skill.
pub fn delete(library: &Library, key: &str) -> Result<(), ApiError> {
    let found = own_skills(library).find(|(skill, _)| skill.key == key);
    let (_, folder) =
        found.ok_or_else(|| ApiError::new(ErrorCode::NotFound, "This skill is gone, or is not yours to delete."))?;
    let holds_more =
        own_skills(library).any(|(other, inner)| other.key != key && inner != folder && inner.starts_with(folder));
    if holds_more
        || folder.join(".git").exists() && !folder.is_symlink()
        || library.roots().iter().any(|root| Path::new(&root.path).starts_with(folder))
    {
        let message = format!(
            "{} holds a repository or other skills, or is searched for skills. Delete it yourself.",
            folder.display()
        );
        return Err(ApiError::new(ErrorCode::Conflict, message));
    }
    delete_folder(folder).map_err(refused)
}

/// Removes an installed skill, if its local edits are those in `seen`.
pub fn remove(library: &Library, key: &str, seen: &[LocalEdit]) -> Result<(), ApiError> {
    let installed = require(library, key)?;
    let mut given_up = installed.edits().map_err(refused)?;
    given_up.retain(|edit| seen.contains(&local_edit(edit)));
    installed.remove(&given_up).map_err(refused)
}

/// With their folders, also those that do not load. A plugin's or a starter's folder is not ours to change.
fn own_skills(library: &Library) -> impl Iterator<Item = (&Skill, &Path)> {
    let skills = library.copies().map(|(copy, _)| &copy.skill).chain(library.unloaded());
    let own = skills
        .filter(|skill| !matches!(skill.location, SkillLocation::Plugin | SkillLocation::Starter) && !skill.command);
    own.map(|skill| (skill, skill.folder()))
}

fn find(library: &Library, key: &str) -> Result<Option<Installed>, ApiError> {
    let found = own_skills(library).find(|(skill, _)| skill.key == key);
    found.map_or(Ok(None), |(_, folder)| Installed::read_or_adopt(folder).map_err(refused))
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
        change.overwrites_edit.then_some("This conflicts with your edit."),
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
