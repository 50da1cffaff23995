//! The skills that come with Skilldock.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use crate::layout::SKILL_FILE;

/// Each a folder, and the text of its skill file.
const STARTERS: [(&str, &str); 5] = [
    ("code/explore-repo", include_str!("../starters/code/explore-repo/SKILL.md")),
    ("code/review-diff", include_str!("../starters/code/review-diff/SKILL.md")),
    ("git/commit-message", include_str!("../starters/git/commit-message/SKILL.md")),
    ("skills/write-a-skill", include_str!("../starters/skills/write-a-skill/SKILL.md")),
    ("writing/plain-prose", include_str!("../starters/writing/plain-prose/SKILL.md")),
];

/// Makes `folder` hold the starter skills and nothing else. What is already right is not touched.
pub fn unpack_starter_skills(folder: &Path) -> io::Result<()> {
    if fs::symlink_metadata(folder).is_ok() {
        remove_all_but(folder, &STARTERS.map(|(skill, _)| folder.join(skill).join(SKILL_FILE)))?;
    }
    for (skill, text) in STARTERS {
        let file = folder.join(skill).join(SKILL_FILE);
        if !fs::read(&file).is_ok_and(|found| found == text.as_bytes()) {
            fs::create_dir_all(folder.join(skill))?;
            fs::write(file, text)?;
        }
    }
    Ok(())
}

/// A link is removed and never followed, so that nothing outside `folder` is lost or overwritten.
fn remove_all_but(folder: &Path, files: &[PathBuf]) -> io::Result<()> {
    for entry in WalkDir::new(folder).follow_root_links(false).contents_first(true) {
        let entry = entry?;
        let (path, kind) = (entry.path(), entry.file_type());
        if kind.is_dir() {
            if !files.iter().any(|file| file != path && file.starts_with(path)) {
                fs::remove_dir(path)?;
            }
        } else if !(kind.is_file() && files.iter().any(|file| file == path)) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
