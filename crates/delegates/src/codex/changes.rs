//! Codex's changes to files, as one diff.

use std::path::Path;

use serde_json::Value;

use super::{list, text};

/// Every path that a `fileChange` item touches, with the targets of moves.
pub(super) fn paths(item: &Value) -> impl Iterator<Item = &str> {
    list(&item["changes"])
        .iter()
        .flat_map(|change| [&change["path"], &change["kind"]["move_path"]])
        .filter_map(Value::as_str)
}

pub(super) fn shown_paths(item: &Value, working_dir: &Path) -> String {
    paths(item).map(|path| shown(path, working_dir)).collect::<Vec<_>>().join(", ")
}

pub(super) fn diff(item: &Value, working_dir: &Path) -> String {
    let changes = list(&item["changes"]);
    let mut diff = String::new();
    for change in changes {
        let (kind, content) = (text(&change["kind"]["type"]), text(&change["diff"]));
        let name = shown(text(&change["path"]), working_dir);
        // A line that starts like a hunk is shown as a note, where a file header would count as a change.
        match change["kind"]["move_path"].as_str() {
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
