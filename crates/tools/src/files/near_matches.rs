//! What the model may have meant by a file that does not exist.

use std::path::Path;

use crate::list_files::files_of;
use crate::{CheckedPath, Permissions};

const MAX_MATCHES: usize = 5;
const MIN_LIKENESS: f64 = 0.6;

/// Says that the file is missing, and names those whose names and paths come closest.
pub(super) fn missing(permissions: &Permissions, checked: &CheckedPath) -> String {
    let wanted = checked.shown.to_lowercase();
    let part = |path: &str, part: fn(&Path) -> Option<&std::ffi::OsStr>| {
        part(Path::new(path)).unwrap_or_default().to_string_lossy().into_owned()
    };
    let likeness = |path: &str| {
        let alike = |of| strsim::normalized_damerau_levenshtein(&part(path, of), &part(&wanted, of));
        let names = (2.0 * alike(Path::file_stem) + alike(Path::file_name)) / 3.0;
        (names >= MIN_LIKENESS).then(|| 2.0 * names + strsim::normalized_levenshtein(path, &wanted))
    };
    let mut near: Vec<(f64, String)> =
        files_of(permissions).into_iter().filter_map(|path| Some((likeness(&path.to_lowercase())?, path))).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    let named: Vec<String> = near.iter().take(MAX_MATCHES).map(|(_, path)| format!("`{path}`")).collect();
    let hint = if named.is_empty() { String::new() } else { format!(" The nearest are: {}.", named.join(", ")) };
    format!("`{}` does not exist.{hint}", checked.shown)
}
