//! Carets and indents in a textarea, whose offsets count UTF-16 units.

use std::ops::Range;

fn units(text: &str) -> u32 {
    text.encode_utf16().count() as u32
}

fn byte_at(text: &str, offset: u32) -> usize {
    let mut passed = 0;
    let reached = text.char_indices().find(|(_, character)| {
        let is_reached = passed >= offset as usize;
        passed += character.len_utf16();
        is_reached
    });
    reached.map_or(text.len(), |(index, _)| index)
}

fn line_start(text: &str, byte: usize) -> usize {
    text[..byte].rfind('\n').map_or(0, |index| index + 1)
}

fn line_end(text: &str, byte: usize) -> usize {
    text[byte..].find('\n').map_or(text.len(), |index| byte + index)
}

/// How many lines a textarea shows for the text.
pub fn line_count(text: &str) -> usize {
    text.matches('\n').count() + 1
}

/// The line and the column, both from 1.
pub fn position(text: &str, offset: u32) -> (usize, usize) {
    let byte = byte_at(text, offset);
    (line_count(&text[..byte]), text[line_start(text, byte)..byte].chars().count() + 1)
}

/// The offset of a position, or of the nearest that there is.
pub fn offset(text: &str, line: usize, column: usize) -> u32 {
    let before: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let within = text[before..line_end(text, before)].chars().take(column.saturating_sub(1));
    units(&text[..before]) + within.map(char::len_utf16).sum::<usize>() as u32
}

/// Where a caret belongs once `old` has become `new`: in the same line, wherever that has moved.
pub fn carry_caret(old: &str, new: &str, caret: u32) -> u32 {
    let (before, after) = old.split_at(byte_at(old, caret));
    if new.starts_with(before) {
        return caret;
    }
    if let Some(new_before) = new.strip_suffix(after) {
        return units(new_before);
    }
    let (line, column) = position(old, caret);
    let content = &old[line_start(old, before.len())..line_end(old, before.len())];
    let same_lines = new.split('\n').zip(1usize..).filter(|(other, _)| *other == content);
    let nearest = same_lines.map(|(_, number)| number).min_by_key(|number| number.abs_diff(line));
    offset(new, nearest.unwrap_or(line), column)
}

/// One level, as the first indented line has it. A single space is more often alignment.
fn indent_unit(text: &str) -> &'static str {
    let units = ["\t", "    ", "  "];
    text.lines().find_map(|line| units.into_iter().find(|unit| line.starts_with(unit))).unwrap_or("\t")
}

/// A replacement in a textarea, and the selection after it.
#[derive(Debug, PartialEq)]
pub struct Edit {
    pub replaced: Range<u32>,
    pub text: String,
    pub selection: Range<u32>,
}

/// What Tab does, or with `outdent` Shift+Tab. None if that is nothing.
pub fn indent(text: &str, selection: Range<u32>, outdent: bool) -> Option<Edit> {
    let unit = indent_unit(text);
    if selection.is_empty() && !outdent {
        let caret = selection.start + units(unit);
        return Some(Edit { replaced: selection, text: unit.to_owned(), selection: caret..caret });
    }
    let (from, to) = (byte_at(text, selection.start), byte_at(text, selection.end));
    // A selection that ends at the start of a line leaves that line alone.
    let last = if text[from..to].ends_with('\n') { to - 1 } else { to };
    let first = line_start(text, from);
    let block = &text[first..line_end(text, last)];
    let shift = |line: &str| match line {
        _ if outdent => {
            line.strip_prefix(unit).or(line.strip_prefix('\t')).unwrap_or(line.trim_start_matches(' ')).to_owned()
        }
        "" => String::new(),
        _ => format!("{unit}{line}"),
    };
    let shifted = block.split('\n').map(shift).collect::<Vec<_>>().join("\n");
    if shifted == block {
        return None;
    }
    let start = units(&text[..first]);
    let caret = (selection.start + units(&shifted)).saturating_sub(units(block)).max(start);
    let selection = if selection.is_empty() { caret..caret } else { start..start + units(&shifted) };
    Some(Edit { replaced: start..start + units(block), text: shifted, selection })
}
