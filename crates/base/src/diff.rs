//! Comparing and merging texts. The library is slow to compile for each type and crate that uses it, so only this does.

use std::time::{Duration, Instant};

use similar::{Algorithm, TextDiff, TextMerge, capture_diff_slices_deadline};
pub use similar::{DiffOp, DiffTag, DiffableStr, group_diff_ops};

/// After this long a diff settles for being correct rather than short.
const EFFORT: Duration = Duration::from_secs(1);

/// The hunks of a unified diff, with no header. It is empty for equal texts.
pub fn unified_diff(old: &str, new: &str) -> String {
    TextDiff::configure().timeout(EFFORT).diff_lines(old, new).unified_diff().to_string()
}

/// A unified diff of the file `name`, which is new if it has no `old` text. It is empty for equal texts.
pub fn file_diff(name: &str, old: Option<&str>, new: &str) -> String {
    let (name, hunks) = (name.escape_debug().to_string(), unified_diff(old.unwrap_or_default(), new));
    let old_name = if old.is_some() { &name } else { "/dev/null" };
    if hunks.is_empty() { hunks } else { format!("--- {old_name}\n+++ {name}\n{hunks}") }
}

/// The steps that turn one list of lines into the other. After `effort`, they need not be the fewest.
pub fn line_changes(old: &[&[u8]], new: &[&[u8]], effort: Duration) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + effort))
}

/// Merges two edits of `base` by lines, and counts the conflicts. Those have both sides, between markers with `labels`.
pub fn merge_lines(base: &str, mine: &str, theirs: &str, labels: [&str; 3]) -> (String, usize) {
    let mut merge = TextMerge::from_lines(base, mine, theirs);
    merge.labels(labels[0], labels[1], labels[2]);
    (merge.to_string(), merge.conflict_count())
}
