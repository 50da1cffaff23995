//! Keeping a project's secrets out of what a command gives the model.

use std::path::Path;
use std::str::Lines;
use std::{fs, iter};

use skilldock_base::permissions::is_secret_name;
use skilldock_base::process::looks_secret;
use skilldock_base::text::decode;

const MIN_SECRET_CHARS: usize = 8;
const MAX_FILE_BYTES: u64 = 256 * 1024;
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The first word of a command that names a file which usually holds secrets.
pub(crate) fn named_secret(command: &str) -> Option<&str> {
    let mut words = command.split(|letter: char| letter.is_whitespace() || "\"'`;|&<>()=".contains(letter));
    // `process.env` and `event.key` are code far more often than files.
    let is_code = |word: &str| {
        !word.contains('/')
            && word.rsplit_once('.').is_some_and(|(stem, ending)| !stem.is_empty() && matches!(ending, "env" | "key"))
    };
    words.find(|word| is_secret_name(Path::new(word.trim_end_matches('*'))) && !is_code(word))
}

/// Replaces the secret values of the `.env` files in `folder`, which a search or a stack trace may print.
pub(super) fn hide_values(mut output: String, folder: &Path) -> String {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_small = |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES);
    for bytes in entries.filter(|path| is_secret_name(path) && is_small(path)).filter_map(|path| fs::read(path).ok()) {
        let text = decode(&bytes).text;
        let mut lines = text.lines();
        while let Some(line) = lines.next() {
            let Some((name, value)) = line.split_once('=') else { continue };
            for value in readings(value.trim(), lines.clone()) {
                if value.len() >= MIN_SECRET_CHARS && looks_secret(name.trim(), value) {
                    output = output.replace(value, "[secret hidden]");
                }
            }
        }
    }
    output
}

/// What programs may take a value to be, the longest first. They differ on where a comment starts.
/// A quoted value may go on in `later_lines`, as a private key does, and is given line by line.
fn readings<'a>(value: &'a str, later_lines: Lines<'a>) -> Vec<&'a str> {
    let mut readings = vec![value.trim_matches(QUOTES)];
    if let Some(quote) = value.chars().next().filter(|first| QUOTES.contains(first)) {
        for line in iter::once(&value[1..]).chain(later_lines) {
            let inside = line.split_once(quote).map(|(inside, _)| inside);
            readings.extend(inside.unwrap_or(line).split("\\n"));
            if inside.is_some() {
                break;
            }
        }
    } else {
        let spaced = value.match_indices('#').map(|(at, _)| at).find(|&at| value[..at].ends_with([' ', '\t']));
        readings.extend([spaced, value.find('#')].into_iter().flatten().map(|end| value[..end].trim_end()));
    }
    readings
}
