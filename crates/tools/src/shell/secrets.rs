//! Keeping a project's secrets out of what a command gives the model.

use std::fs;
use std::path::Path;

use skilldock_base::permissions::is_secret_name;
use skilldock_base::process::looks_secret;
use skilldock_base::text::decode;

const MIN_SECRET_CHARS: usize = 8;
const MAX_FILE_BYTES: u64 = 256 * 1024;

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
        for (name, value) in decode(&bytes).text.lines().filter_map(|line| line.split_once('=')) {
            // A `#` may start a comment, or be part of the value.
            for value in [value, value.split(" #").next().unwrap_or_default()] {
                let value = value.trim().trim_matches(['"', '\'']);
                if value.len() >= MIN_SECRET_CHARS && looks_secret(name.trim(), value) {
                    output = output.replace(value, "[secret hidden]");
                }
            }
        }
    }
    output
}
