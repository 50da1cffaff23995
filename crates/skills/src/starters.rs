//! The skills that come with Skilldock.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

/// Gives the path and the text of each file of these skills.
macro_rules! files_of {
    ($($skill:literal),*) => {
        [$(
            (concat!($skill, "/SKILL.md"), include_str!(concat!("../starters/", $skill, "/SKILL.md"))),
            (concat!($skill, "/evals/evals.json"), include_str!(concat!("../starters/", $skill, "/evals/evals.json"))),
        )*]
    };
}

const STARTERS: [(&str, &str); 10] = files_of!(
    "code/explore-repo",
    "code/review-diff",
    "git/commit-message",
    "skills/write-a-skill",
    "writing/plain-prose"
);

/// Makes `folder` hold the starter skills and nothing else. What is already right is not touched.
pub fn unpack_starter_skills(folder: &Path) -> io::Result<()> {
    if fs::symlink_metadata(folder).is_ok() {
        remove_all_but(folder, &STARTERS.map(|(name, _)| folder.join(name)))?;
    }
    for (name, text) in STARTERS {
        let file = folder.join(name);
        if !fs::read(&file).is_ok_and(|found| found == text.as_bytes()) {
            fs::create_dir_all(file.parent().unwrap_or(folder))?;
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
