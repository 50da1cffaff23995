use std::time::Duration;

use similar::TextDiff;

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
