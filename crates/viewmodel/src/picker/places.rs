//! Where the letters of a term lie in a text that it has matched.
//!
//! frizbee can say that too, but compiles its way of doing so for every kind of processor, at nearly 1 MB.

use std::cmp::Reverse;
use std::ops::Range;

/// Further letters of a text are not marked.
const MAX_LETTERS: usize = 256;

/// The bytes of `text` to mark for `term`, which is in lower case: long runs, from the starts of words if possible.
pub(super) fn places(term: &str, text: &str) -> Vec<Range<usize>> {
    let (offsets, letters): (Vec<usize>, Vec<char>) =
        text.char_indices().take(MAX_LETTERS).map(|(at, it)| (at, it.to_lowercase().next().unwrap_or(it))).unzip();
    let term: Vec<char> = term.chars().collect();
    let (mut rest, mut from, mut places) = (&term[..], 0, Vec::new());
    while !rest.is_empty() {
        let run_at = |start: usize| {
            let length = letters[start..].iter().zip(rest).take_while(|(a, b)| a == b).count();
            (length > 0).then_some(start..start + length)
        };
        let fits = |wanted: &[char], start: usize| {
            let mut later = letters[start..].iter();
            wanted.iter().all(|wanted| later.any(|letter| letter == wanted))
        };
        let is_typo = !fits(rest, from) && fits(&rest[1..], from);
        let best = (from..letters.len()).filter(|_| !is_typo).filter_map(run_at).max_by_key(|run| {
            let starts_word = run.start == 0 || !letters[run.start - 1].is_alphanumeric();
            (fits(&rest[run.len()..], run.end), run.len(), starts_word, Reverse(run.start))
        });
        rest = &rest[best.as_ref().map_or(1, Range::len)..];
        if let Some(run) = best {
            from = run.end;
            places.push(offsets[run.start]..text.ceil_char_boundary(offsets[run.end - 1] + 1));
        }
    }
    places
}
