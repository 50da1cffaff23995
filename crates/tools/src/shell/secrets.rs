//! Keeping a project's secrets out of what a command gives the model.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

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
pub(super) fn hide_values(output: String, folder: &Path) -> String {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_small = |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= MAX_FILE_BYTES);
    let files = entries.filter(|path| is_secret_name(path) && is_small(path)).filter_map(|path| fs::read(path).ok());
    // The longest first, since one may be the start of another.
    let secrets: BTreeSet<_> = files
        .flat_map(|bytes| secrets_in(&decode(&bytes).text))
        .map(|secret| (Reverse(secret.len()), secret))
        .collect();
    secrets.iter().fold(output, |output, (_, secret)| output.replace(secret, "[secret hidden]"))
}

/// The secret values in the text of a `.env` file.
fn secrets_in(mut text: &str) -> Vec<String> {
    let mut secrets = Vec::new();
    while let Some(line) = text.split_inclusive('\n').next() {
        if let Some((name, value)) = line.split_once('=') {
            let is_secret = |value: &String| value.len() >= MIN_SECRET_CHARS && looks_secret(name.trim(), value);
            secrets.extend(readings(value.trim(), text[name.len() + 1..].trim_start()).into_iter().filter(is_secret));
        }
        text = &text[line.len()..];
    }
    secrets
}

/// What programs may take a value to be, since they differ on comments and escapes. `onward` runs from the value to
/// the file's end: a quoted value may have several lines, as a private key does, and each is given apart.
fn readings(value: &str, onward: &str) -> Vec<String> {
    let mut readings = vec![value.trim_matches(QUOTES).to_owned()];
    if let Some(quote) = value.chars().next().filter(|first| QUOTES.contains(first)) {
        let after = &onward[1..];
        let end = after.match_indices(quote).map(|(at, _)| at).find(|&at| !after[..at].ends_with('\\'));
        let written = &after[..end.unwrap_or(0)];
        let meant = written.replace("\\n", "\n").replace(&format!("\\{quote}"), &quote.to_string());
        readings.extend(written.lines().chain(meant.lines()).map(|line| line.trim().to_owned()));
    } else {
        let spaced = value.match_indices('#').map(|(at, _)| at).find(|&at| value[..at].ends_with([' ', '\t']));
        readings.extend([spaced, value.find('#')].into_iter().flatten().map(|end| value[..end].trim_end().to_owned()));
    }
    readings
}
