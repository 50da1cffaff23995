//! Codex's changes to files, as one diff.

use std::path::Path;

use super::messages::FileChange;

/// Every path that the changes touch, with the targets of moves.
pub(super) fn paths(changes: &[FileChange]) -> impl Iterator<Item = &str> {
    changes.iter().flat_map(|change| std::iter::once(change.path.as_str()).chain(change.kind.move_path.as_deref()))
}

pub(super) fn shown_paths(changes: &[FileChange], working_dir: &Path) -> String {
    paths(changes).map(|path| shown(path, working_dir)).collect::<Vec<_>>().join(", ")
}

pub(super) fn diff(changes: &[FileChange], working_dir: &Path) -> String {
    let mut diff = String::new();
    for change in changes {
        let (kind, content) = (change.kind.name.as_str(), &change.diff);
        let name = shown(&change.path, working_dir);
        // A line that starts like a hunk is shown as a note, where a file header would count as a change.
        match &change.kind.move_path {
            Some(target) => diff += &format!("@@ move {name} to {}\n", shown(target, working_dir)),
            None if changes.len() > 1 || kind == "delete" => diff += &format!("@@ {kind} {name}\n"),
            None => {}
        }
        // For a file that comes or goes, Codex gives its content in place of a diff.
        let count = content.lines().count();
        let (header, sign) = match kind {
            "add" => (format!("@@ -0,0 +1,{count} @@\n"), "+"),
            "delete" => (format!("@@ -1,{count} +0,0 @@\n"), "-"),
            _ => (String::new(), ""),
        };
        diff += &header;
        diff.extend(content.split_terminator('\n').flat_map(|line| [sign, line, "\n"]));
    }
    diff
}

fn shown(path: &str, working_dir: &Path) -> String {
    Path::new(path).strip_prefix(working_dir).unwrap_or(Path::new(path)).to_string_lossy().replace('\n', "\\n")
}
