//! Marks that make the parser read two things as models mean them: math in `\(…\)` or `\[…\]`, and bold beside
//! Chinese or Japanese, where no space sets the asterisks off. They are noncharacters, and come out again afterwards.

use std::borrow::Cow;

/// The parser takes it for a letter.
const LETTER: &str = "\u{fdd0}";
const DOLLAR: &str = "\u{fdd4}";
const LINE_END: &str = "\u{fdd3}";
/// Each delimiter, and what stands for it.
const MATH: [(&str, &str); 4] =
    [("\\(", "$\u{fdd1}"), ("\\)", "\u{fdd1}$"), ("\\[", "$$\u{fdd2}"), ("\\]", "\u{fdd2}$$")];
/// So that a text full of openers costs no more than its length.
const MAX_MATH_BYTES: usize = 2000;

/// A text with its marks.
pub(super) struct Marked<'a> {
    pub text: Cow<'a, str>,
    /// After each mark: the offset in `text`, and that in the text as it was written.
    offsets: Vec<(usize, usize)>,
}

/// So many bytes at an offset give way to a text.
type Edit = (usize, usize, &'static str);

impl<'a> Marked<'a> {
    pub fn new(written: &'a str) -> Self {
        let mut edits = math_edits(written);
        edits.extend(bold_edits(written).chain(price_edits(written)));
        edits.sort_unstable();
        let (mut text, mut offsets, mut done) = (String::new(), Vec::new(), 0);
        for (at, length, mark) in edits {
            text.extend([&written[done..at], mark]);
            done = at + length;
            offsets.push((text.len(), done));
        }
        Self { text: if offsets.is_empty() { written.into() } else { (text + &written[done..]).into() }, offsets }
    }

    pub fn written_offset(&self, offset: usize) -> usize {
        let passed = self.offsets.partition_point(|(marked, _)| *marked <= offset);
        passed.checked_sub(1).map_or(offset, |last| self.offsets[last].1 + offset - self.offsets[last].0)
    }
}

fn is_mark(letter: char) -> bool {
    ('\u{fdd0}'..='\u{fdd4}').contains(&letter)
}

/// A piece of a marked text, as it was written.
pub(super) fn unmarked(text: &str) -> String {
    if !text.contains(is_mark) {
        return text.to_owned();
    }
    let restored = MATH.iter().rev().fold(text.to_owned(), |text, (written, mark)| text.replace(mark, written));
    restored.replace(LINE_END, "\n").replace(DOLLAR, "$").replace(is_mark, "")
}

/// Whether its writer set it off with backslashes, which no price has.
pub(super) fn is_explicit(math: &str) -> bool {
    math.starts_with(is_mark)
}

fn math_edits(text: &str) -> Vec<Edit> {
    let (mut edits, mut from) = (Vec::new(), 0);
    while let Some(at) = text[from..].find(['\\', '$']).map(|at| from + at) {
        let rest = &text[at..];
        from = at + if rest.starts_with("\\\\") { 2 } else { 1 };
        let (closer, marks) = match rest.get(..2) {
            Some("\\(") => ("\\)", Some([MATH[0].1, MATH[1].1])),
            Some("\\[") => ("\\]", Some([MATH[2].1, MATH[3].1])),
            Some("$$") => ("$$", None),
            _ => continue,
        };
        let Some((inner, _)) = rest[2..rest.floor_char_boundary(MAX_MATH_BYTES)].split_once(closer) else { continue };
        // `\[1\]` is a citation.
        let is_math = closer != "\\]" || inner.contains(['\\', '^', '_', '=', '+', '\n']);
        if !is_math || inner.trim().is_empty() || ["`", "~~~", "\n\n", "\n>", "$"].iter().any(|it| inner.contains(it)) {
            continue;
        }
        from = at + inner.len() + 4;
        edits.extend(marks.into_iter().flat_map(|[open, close]| [(at, 2, open), (from - 2, 2, close)]));
        // A line of a formula that starts with `-` or `=` must not start a block.
        edits.extend(
            inner.match_indices('\n').filter(|_| inner.starts_with('\n')).map(|(end, _)| (at + 2 + end, 1, LINE_END)),
        );
    }
    edits
}

/// The first of two prices on a line opens no math, so that markup between them is still read.
fn price_edits(text: &str) -> impl Iterator<Item = Edit> {
    let starts_amount = |rest: &str| rest.starts_with(|letter: char| letter.is_ascii_digit());
    text.match_indices('$').filter_map(move |(at, _)| {
        let rest = &text[at + 1..];
        let next = &rest[rest.find(['$', '\n'])?..];
        let is_price = starts_amount(rest) && next.strip_prefix('$').is_some_and(starts_amount);
        (is_price && !text[..at].ends_with(['$', '\\'])).then_some((at, 1, DOLLAR))
    })
}

fn bold_edits(text: &str) -> impl Iterator<Item = Edit> {
    let is_unspaced = |letter| matches!(letter, '\u{2e80}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}');
    let is_sign = |letter: char| !letter.is_alphanumeric() && !letter.is_whitespace() && !matches!(letter, '*' | '\\');
    text.match_indices("**").filter_map(move |(at, _)| {
        let (before, after) = (text[..at].chars().next_back()?, text[at + 2..].chars().next()?);
        match is_unspaced(before) || is_unspaced(after) {
            true if is_sign(before) && after.is_alphanumeric() => Some((at, 0, LETTER)),
            true if before.is_alphanumeric() && is_sign(after) => Some((at + 2, 0, LETTER)),
            _ => None,
        }
    })
}
