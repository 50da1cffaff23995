//! The copies of one skill: which are alike, which wins, who reads each, and copying one over another.

use std::path::{Path, PathBuf};

use skilldock_protocol::{ApiError, CopyFolder, CopyGroup, ErrorCode, FolderChanges, SkillLocation};
use skilldock_skills::install::Overwrite;
use skilldock_skills::{Library, SkillCopy, Standing};

use crate::library::folder_diff::{diff_folders, same_content};
use crate::library::source::refused;

type Found<'a> = (&'a SkillCopy, Standing);

/// Every copy with this one's id, its own group first. Empty for a skill that does not load.
pub fn copies_of(library: &Library, key: &str) -> Vec<CopyGroup> {
    let Ok(this) = find(library, key) else { return Vec::new() };
    let mut found: Vec<Found> = library.copies().filter(|(copy, _)| copy.skill.id == this.skill.id).collect();
    found.sort_by_key(|(copy, standing)| (copy.skill.key != key, *standing != Standing::Winner));
    let found = found.into_iter().map(|found| (real_folder(found.0), found));
    let folders = grouped(found, |a, b| a.0 == b.0).into_iter();
    let folders = folders.map(|paths| paths.into_iter().map(|(_, found)| found).collect::<Vec<_>>());
    let group = |alike: Vec<Vec<Found>>| CopyGroup {
        copies: alike.into_iter().map(|paths| describe(library, key, paths)).collect(),
    };
    grouped(folders, |a, b| same_content(a[0].0, b[0].0)).into_iter().map(group).collect()
}

/// What [`copy_over`] would do. If it would refuse, there is no token and the note says why.
pub fn preview_copy(library: &Library, from_key: &str, to_key: &str) -> Result<FolderChanges, ApiError> {
    let (from, to) = (find(library, from_key)?, find(library, to_key)?);
    // Planned first, so that an edit made while the files are read spoils the token.
    let plan = plan(library, from, to);
    let files = diff_folders(to.skill.folder(), from.skill.folder());
    let plan = match plan {
        Ok(plan) => plan,
        Err(refusal) => return Ok(FolderChanges { files, notes: vec![refusal.message], token: None }),
    };
    let notes = [
        (to.skill.disabled, "It stays disabled."),
        (to.is_link, "Its SKILL.md is a link, and becomes a file of its own."),
        (plan.drops_record(), "Its install record is removed, so it no longer gets updates from its source."),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned()).collect();
    Ok(FolderChanges { token: (!files.is_empty()).then(|| plan.token()), files, notes })
}

/// Applies a preview, unless either folder has changed since.
pub fn copy_over(library: &Library, from_key: &str, to_key: &str, token: &str) -> Result<(), ApiError> {
    plan(library, find(library, from_key)?, find(library, to_key)?)?.apply(token).map_err(refused)
}

fn plan(library: &Library, from: &SkillCopy, to: &SkillCopy) -> Result<Overwrite, ApiError> {
    if from.skill.id != to.skill.id {
        return Err(ApiError::invalid("These are not copies of one skill."));
    }
    if let Some(reason) = locked(library, to) {
        return Err(ApiError::new(ErrorCode::Forbidden, reason));
    }
    Overwrite::plan(from.skill.skill_path.as_ref(), to.skill.skill_path.as_ref()).map_err(refused)
}

fn find<'a>(library: &'a Library, key: &str) -> Result<&'a SkillCopy, ApiError> {
    let found = library.copies().map(|(copy, _)| copy).find(|copy| copy.skill.key == key);
    found.ok_or_else(|| ApiError::new(ErrorCode::NotFound, "This copy has been moved or removed."))
}

fn real_folder(copy: &SkillCopy) -> PathBuf {
    copy.skill.folder().canonicalize().unwrap_or_else(|_| copy.skill.folder().to_owned())
}

/// A link to a plugin's or a starter's folder is as closed as that folder.
fn locked(library: &Library, target: &SkillCopy) -> Option<&'static str> {
    let same_file = library.copies().filter(|(copy, _)| copy.real_path == target.real_path);
    same_file.filter(|(copy, _)| real_folder(copy) == real_folder(target)).find_map(|(copy, _)| {
        match copy.skill.location {
            SkillLocation::Plugin => Some("A plugin's copy cannot be overwritten: its next update would undo that."),
            SkillLocation::Starter => {
                Some("Skilldock's own copy cannot be overwritten: its next update would undo that.")
            }
            _ => None,
        }
    })
}

/// In the order of each group's first member.
fn grouped<T>(items: impl Iterator<Item = T>, alike: impl Fn(&T, &T) -> bool) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|group| alike(&group[0], &item)) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// `paths` all lead to one folder.
fn describe(library: &Library, this_key: &str, mut paths: Vec<Found>) -> CopyFolder {
    paths.sort_by_cached_key(|(copy, _)| (copy.skill.folder().is_symlink(), real_folder(copy) != copy.skill.folder()));
    let counted = paths.iter().find(|(_, standing)| !matches!(standing, Standing::SameFileAs(_)));
    let (copy, standing) = *counted.unwrap_or(&paths[0]);
    let mut seen_by: Vec<_> = paths.iter().filter_map(|(copy, _)| other_reader(copy)).collect();
    seen_by.sort_unstable();
    seen_by.dedup();
    seen_by.extend((!copy.skill.disabled).then_some("Skilldock"));
    CopyFolder {
        key: paths[0].0.skill.key.clone(),
        paths: paths.iter().map(|(copy, _)| copy.skill.folder().display().to_string()).collect(),
        is_this: paths.iter().any(|(copy, _)| copy.skill.key == this_key),
        wins: standing == Standing::Winner,
        disabled: copy.skill.disabled,
        reason: reason(library, copy, standing),
        seen_by: seen_by.into_iter().map(str::to_owned).collect(),
        locked: locked(library, copy).map(str::to_owned),
    }
}

fn reason(library: &Library, copy: &SkillCopy, standing: Standing) -> String {
    let lost = library.lost_to(&copy.skill.key).map(|(other, rule)| match library.lost_to(&other.skill.key) {
        None => format!("Loses to the winner: {rule}."),
        Some(_) => format!("Loses to {}: {rule}.", other.skill.folder().display()),
    });
    match standing {
        Standing::Winner => format!("A chat that selects {} gets this copy.", copy.skill.id),
        Standing::Shadowed => lost.unwrap_or_default(),
        Standing::Disabled => "A disabled copy takes no part.".to_owned(),
        Standing::SameFileAs(index) => {
            let other = library.copies().nth(index).map_or(copy, |(other, _)| other);
            format!("Its SKILL.md is the same file as that in {}, and counts once.", other.skill.folder().display())
        }
    }
}

/// The tool, besides Skilldock, that is known to read a skill at this path.
fn other_reader(copy: &SkillCopy) -> Option<&'static str> {
    let skill = &copy.skill;
    let path = Path::new(&skill.skill_path);
    // How deep each tool searches is not known, so only a root's own folders are claimed.
    let is_nested = skill.plugin.is_none() && skill.relative_path.contains('/');
    if !path.ends_with("SKILL.md") || is_nested {
        return None;
    }
    let is_in_older_shared_folder = path.ancestors().nth(2).is_some_and(|root| root.ends_with(".agent/skills"));
    match skill.provider.as_str() {
        "claude" => Some("Claude Code"),
        // Codex ignores a SKILL.md that is a link.
        "agents" | "codex" if !copy.is_link && !is_in_older_shared_folder => Some("Codex"),
        "gemini" => Some("Gemini CLI"),
        "opencode" => Some("opencode"),
        "copilot" => Some("Copilot"),
        _ => None,
    }
}
