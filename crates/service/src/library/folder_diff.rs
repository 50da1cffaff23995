//! The difference between two folders, as the page shows it.

use std::path::Path;

use skilldock_applets::git::diff_texts;
use skilldock_base::text::decode;
use skilldock_protocol::{DiffHunk, FileChange, FileDiff};
use skilldock_skills::{Difference, FileKind, FileState, MAX_FILE_BYTES, Reach, SkillCopy, Snapshot};

const MAX_LINES_A_FILE: usize = 20_000;
/// Once a diff has this many lines or has read this many bytes, its later files are only named.
const ENOUGH_LINES: usize = 5000;
const ENOUGH_BYTES: usize = 8 * 1024 * 1024;

/// Compares whole folders, less `.git` and the install record. Being disabled is no difference.
pub fn same_content(a: &SkillCopy, b: &SkillCopy) -> bool {
    Snapshot::are_same(a.skill.folder(), b.skill.folder())
}

/// Every file that differs, the skill file first.
pub fn diff_folders(old: &Path, new: &Path) -> Vec<FileDiff> {
    let [old, new] = [old, new].map(|folder| Snapshot::take(folder, Reach::Whole, &Snapshot::default()));
    diff_files(old.differences(&new), |file| file.read(MAX_FILE_BYTES))
}

/// Makes a diff of each file that differs.
/// `read_old` gives what an old side held, if that is known. New sides are read from disk.
pub fn diff_files(differences: Vec<Difference>, read_old: impl Fn(&FileState) -> Option<Vec<u8>>) -> Vec<FileDiff> {
    let (mut lines, mut bytes) = (0, 0);
    let show = |Difference { name, old, new }| {
        let found = if lines < ENOUGH_LINES && bytes < ENOUGH_BYTES {
            let before = old.as_ref().map_or(Some(Vec::new()), &read_old);
            let after = new.as_ref().map_or(Some(Vec::new()), |file| file.read(MAX_FILE_BYTES));
            bytes += before.iter().chain(&after).map(Vec::len).sum::<usize>();
            changed_lines(&name, before, after)
        } else {
            Err("Its lines are left out, as the difference is long already.")
        };
        lines += found.as_deref().map_or(0, line_count);
        let change = match (&old, &new) {
            (None, _) => FileChange::Added,
            (_, None) => FileChange::Removed,
            _ => FileChange::Changed,
        };
        let kind = kind_note(old.map(|file| file.kind), new.map(|file| file.kind));
        let notes = kind.into_iter().chain(found.as_ref().err().map(|why| (*why).to_owned())).collect();
        FileDiff { path: name, change, notes, hunks: found.unwrap_or_default() }
    };
    differences.into_iter().map(show).collect()
}

pub(crate) fn changed_lines(
    name: &str,
    old: Option<Vec<u8>>,
    new: Option<Vec<u8>>,
) -> Result<Vec<DiffHunk>, &'static str> {
    let text = |bytes: &[u8]| decode(bytes).into_text().ok_or("It is not text.");
    let new_bytes = new.ok_or("It is over 2 MB or cannot be read, so no lines are shown.")?;
    let new = text(&new_bytes)?;
    let old_bytes = old.ok_or("Its earlier text is not at hand, so no lines are shown.")?;
    let old = text(&old_bytes)?;
    let [plain_old, plain_new] = [&old, &new].map(|text| text.replace("\r\n", "\n"));
    if old_bytes != new_bytes && plain_old == plain_new {
        return Err("Only its line endings or encoding differ.");
    }
    // A model gets the skill file with LF, and a session keeps it so.
    let (old, new) = if name == "SKILL.md" { (plain_old, plain_new) } else { (old, new) };
    let hunks = diff_texts(name, &old, &new);
    match line_count(&hunks) {
        0 if new.is_empty() => Err("It is empty."),
        0 => Err("No lines differ."),
        lines if lines > MAX_LINES_A_FILE => Err("Too many lines differ to show."),
        _ => Ok(hunks),
    }
}

fn line_count(hunks: &[DiffHunk]) -> usize {
    hunks.iter().map(|hunk| hunk.lines.len()).sum()
}

fn kind_note(old: Option<FileKind>, new: Option<FileKind>) -> Option<String> {
    let words = |kind| match kind {
        FileKind::Plain => "a plain file",
        FileKind::Executable => "an executable file",
        FileKind::Link => "a link",
    };
    match (old, new) {
        (Some(old), Some(new)) if old != new => Some(format!("From {} to {}.", words(old), words(new))),
        _ => new.or(old).filter(|kind| *kind != FileKind::Plain).map(|kind| format!("It is {}.", words(kind))),
    }
}
