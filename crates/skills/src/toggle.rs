//! Disables a skill by hiding its file, and enables it again.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::copy::SkillCopy;
use crate::layout;

/// Renames `SKILL.md` to `.SKILL.md` or back, and returns the file's path. A skill that is already so is left alone.
pub fn set_enabled(copy: &SkillCopy, enabled: bool) -> io::Result<PathBuf> {
    let from = Path::new(&copy.skill.skill_path);
    if copy.skill.disabled != enabled {
        return Ok(from.to_owned());
    }
    if let Some(file) = &copy.switched_off_in {
        let message = format!("{} switches this skill off. Switch it on there.", file.display());
        return Err(io::Error::other(message));
    }
    let name = from.file_name().unwrap_or_default();
    for entry in fs::read_dir(from.parent().unwrap_or(from))? {
        let other = entry?.file_name();
        // Whatever its case, a second skill file would be overwritten or would take this one's place.
        if other != name && layout::is_skill_file(&other) {
            let message = format!("{} has {} beside it. Remove one of them first.", from.display(), other.display());
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, message));
        }
    }
    let name = name.to_string_lossy();
    let to = from.with_file_name(if enabled { name.trim_start_matches('.').to_owned() } else { format!(".{name}") });
    fs::rename(from, &to)?;
    Ok(to)
}
