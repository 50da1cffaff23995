//! Compares two texts line by line, and colours the result.

use std::ops::Range;
use std::time::Duration;

use skilldock_base::diff::{DiffTag, group_diff_ops, line_changes};
use skilldock_protocol::{CodeKind, CodeSpan, DiffEnding, DiffHunk, DiffLine};

use crate::highlight::highlight;

const CONTEXT_LINES: usize = 3;
/// After this long a diff settles for being correct rather than short.
const EFFORT: Duration = Duration::from_millis(500);
/// Colouring is slow, so one answer colours no more than this.
pub(super) const COLOUR_BYTES: usize = 256 * 1024;
/// Colouring starts this far above a hunk, which may begin within a comment or a string.
const LEAD_IN_LINES: usize = 60;

/// The changes from `old` to `new`, coloured as a file called `name`. Equal texts have no hunks.
pub fn diff_texts(name: &str, old: &str, new: &str) -> Vec<DiffHunk> {
    let mut budget = COLOUR_BYTES;
    hunks(name, old.as_bytes(), new.as_bytes(), &mut budget)
}

/// Compares bytes, so that a change shows in any encoding. What is coloured is taken from `budget`.
pub(super) fn hunks(name: &str, old: &[u8], new: &[u8], budget: &mut usize) -> Vec<DiffHunk> {
    let language = name.rsplit(['/', '.']).next().unwrap_or(name);
    let [old, new] = [old, new].map(|text| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>());
    let mixes_endings = old.iter().chain(&new).any(|line| line.ends_with(b"\n") && !line.ends_with(b"\r\n"));
    let ending = |line: &[u8], is_changed: bool| match line {
        [.., b'\r', b'\n'] => (is_changed && mixes_endings).then_some(DiffEnding::Crlf),
        [.., b'\n'] => None,
        _ => is_changed.then_some(DiffEnding::Missing),
    };
    let changes = line_changes(&old, &new, EFFORT);
    let mut hunks = Vec::new();
    for group in group_diff_ops(changes, CONTEXT_LINES) {
        let steps: Vec<_> = group.iter().map(|step| step.as_tag_tuple()).collect();
        let removed = steps.iter().filter(|step| step.0 != DiffTag::Insert).map(|step| &step.1);
        let kept = steps.iter().filter(|step| step.0 != DiffTag::Delete).map(|step| &step.2);
        let mut old_spans = coloured(language, &old, covering(removed), budget).into_iter();
        let mut new_spans = coloured(language, &new, covering(kept), budget).into_iter();
        let mut lines = Vec::new();
        for (tag, old_range, new_range) in steps {
            let is_changed = tag != DiffTag::Equal;
            for (index, spans) in old_range.clone().zip(&mut old_spans) {
                if is_changed {
                    lines.push(DiffLine { old: Some(index + 1), new: None, spans, ending: ending(old[index], true) });
                }
            }
            for (offset, (index, spans)) in new_range.zip(&mut new_spans).enumerate() {
                let old = (!is_changed).then_some(old_range.start + offset + 1);
                lines.push(DiffLine { old, new: Some(index + 1), spans, ending: ending(new[index], is_changed) });
            }
        }
        hunks.push(DiffHunk { lines });
    }
    hunks
}

fn covering<'a>(ranges: impl Iterator<Item = &'a Range<usize>>) -> Range<usize> {
    ranges.cloned().reduce(|first, next| first.start..next.end).unwrap_or_default()
}

/// The spans of each line in `wanted`.
fn coloured(language: &str, lines: &[&[u8]], wanted: Range<usize>, budget: &mut usize) -> Vec<Vec<CodeSpan>> {
    let with_lead_in = wanted.start.saturating_sub(LEAD_IN_LINES)..wanted.end;
    let left = budget.checked_sub(lines[with_lead_in.clone()].iter().map(|line| line.len()).sum());
    *budget = left.unwrap_or(*budget);
    let read = if left.is_some() { with_lead_in } else { wanted.clone() };
    let mut text = String::new();
    for line in &lines[read.clone()] {
        let line = line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line);
        text.extend([&*String::from_utf8_lossy(line), "\n"]);
    }
    let spans =
        if left.is_some() { highlight(language, &text) } else { vec![CodeSpan { kind: CodeKind::Plain, text }] };
    let (mut split, mut line) = (Vec::new(), Vec::new());
    for CodeSpan { kind, text } in spans {
        for piece in text.split_inclusive('\n') {
            let text = piece.trim_end_matches('\n');
            if !text.is_empty() {
                line.push(CodeSpan { kind, text: text.to_owned() });
            }
            if piece.ends_with('\n') {
                split.push(std::mem::take(&mut line));
            }
        }
    }
    split.split_off(wanted.start - read.start)
}
