//! A textarea turns every line ending into LF. This puts a file's own back.

use std::time::Duration;

use skilldock_base::diff::{DiffableStr, line_changes};
use skilldock_protocol::LineEndings;

const DIFF_EFFORT: Duration = Duration::from_secs(2);

/// Makes every line end in LF.
pub fn to_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// How many lines end in each way.
fn tally(text: &str) -> [(LineEndings, &'static str, usize); 3] {
    let pairs = text.matches("\r\n").count();
    let lone = |character: char| text.matches(character).count() - pairs;
    [(LineEndings::Cr, "\r", lone('\r')), (LineEndings::CrLf, "\r\n", pairs), (LineEndings::Lf, "\n", lone('\n'))]
}

/// Says how a text's lines end.
pub fn detect(text: &str) -> LineEndings {
    let mut used = tally(text).into_iter().filter(|(.., count)| *count > 0);
    match (used.next(), used.next()) {
        (None, _) => LineEndings::Lf,
        (Some((only, ..)), None) => only,
        _ => LineEndings::Mixed,
    }
}

/// Gives `edited` the `endings` of `original`, the text on disk.
pub fn restore(edited: &str, endings: LineEndings, original: &str) -> String {
    match endings {
        LineEndings::Lf => edited.to_owned(),
        LineEndings::CrLf => edited.replace('\n', "\r\n"),
        LineEndings::Cr => edited.replace('\n', "\r"),
        LineEndings::Mixed => restore_mixed(edited, original),
    }
}

/// Each line's content, and its ending.
fn split(text: &str) -> (Vec<&str>, Vec<&str>) {
    text.tokenize_lines().into_iter().map(|line| line.split_at(line.trim_end_matches(['\r', '\n']).len())).unzip()
}

/// A line that stays, or is changed in place, keeps its ending. A new one gets the commonest.
fn restore_mixed(edited: &str, original: &str) -> String {
    let commonest = tally(original).into_iter().max_by_key(|(.., count)| *count).map_or("\n", |(_, ending, _)| ending);
    let ((old_lines, old_endings), (new_lines, new_endings)) = (split(original), split(edited));
    let mut endings = vec![commonest; new_lines.len()];
    let [old_bytes, new_bytes] =
        [&old_lines, &new_lines].map(|lines| Vec::from_iter(lines.iter().map(|it| it.as_bytes())));
    for step in line_changes(&old_bytes, &new_bytes, DIFF_EFFORT) {
        for (old, new) in step.old_range().zip(step.new_range()).filter(|(old, _)| !old_endings[*old].is_empty()) {
            endings[new] = old_endings[old];
        }
    }
    let mut restored = String::with_capacity(original.len());
    for ((line, ending), edited_ending) in new_lines.into_iter().zip(endings).zip(new_endings) {
        restored.push_str(line);
        if !edited_ending.is_empty() {
            // After a lone CR, an empty line's LF would read as part of that ending.
            restored.push_str(if ending == "\n" && restored.ends_with('\r') { "\r\n" } else { ending });
        }
    }
    restored
}
