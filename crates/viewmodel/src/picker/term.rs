//! One word of a query, and what counts as a match for it.
//!
//! A name is matched as a whole and loosely, so `tdd` finds `test-driven-development`. Descriptions and paths are
//! matched word by word and tightly, since a long text holds the letters of almost any query somewhere.

use std::ops::Range;

use frizbee::{CaseMatching, Config, Matcher, Scoring};

use super::places::places;

/// What frizbee awards for each matched letter.
const LETTER: u32 = 12;
/// What a match in a word may lose to gaps: one gap of up to two letters.
const GAP: u32 = 6;
/// What two swapped letters cost beyond the one that goes unmatched.
const SWAP: u32 = 10;
const WORD_START: u16 = 2;
const WHOLE_WORD: u16 = 2;
const NAME_WEIGHT: u32 = 4;

/// The words of a text, with their byte offsets.
pub(super) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '+' && letter != '#')
        .filter(|word| !word.is_empty())
        .map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}

/// Which ASCII letters and digits a text has, whatever their case.
#[derive(Clone, Copy)]
pub(super) struct Letters(u64);

impl Letters {
    pub(super) fn of(text: &str) -> Self {
        Self(text.chars().filter_map(|letter| letter.to_digit(36)).fold(0, |bits, place| bits | (1 << place)))
    }
}

pub(crate) struct Term {
    text: String,
    letters: Letters,
    typos: u32,
    /// The least length of a word that can match.
    shortest_match: usize,
    names: Matcher,
    words: Matcher,
    /// The score of the term's letters side by side.
    unbroken: u32,
    name_floor: u32,
    word_floor: u32,
    /// One or two Latin letters lie inside too many words to mean anything there.
    starts_words: bool,
}

impl Term {
    pub(crate) fn new(text: &str, allow_typo: bool) -> Self {
        let letters = text.chars().count() as u32;
        let unbroken = LETTER * letters;
        let (name_floor, word_floor) = match letters {
            _ if allow_typo => (unbroken - LETTER - SWAP, unbroken - LETTER - SWAP),
            0..=3 => (unbroken * 5 / 6, unbroken),
            _ => (unbroken * 5 / 6, unbroken - GAP),
        };
        let matcher = |scoring| {
            let config = Config::default().casing(CaseMatching::Ignore).max_typos(Some(allow_typo.into()));
            Matcher::new(text, &config.scoring(scoring))
        };
        let caseless = Scoring { matching_case_bonus: 0, ..Scoring::default() };
        let tight = Scoring {
            prefix_bonus: WORD_START,
            exact_match_bonus: WHOLE_WORD,
            capitalization_bonus: 0,
            ..caseless.clone()
        };
        let starts_words = text.len() <= 2 && text.is_ascii();
        let (names, words) = (matcher(caseless), matcher(tight));
        let shortest_match = (letters as usize).saturating_sub(allow_typo.into());
        let (text, letters, typos) = (text.to_owned(), Letters::of(text), allow_typo.into());
        Self { text, letters, typos, shortest_match, names, words, unbroken, name_floor, word_floor, starts_words }
    }

    /// Rules out most texts for far less than scoring them costs.
    pub(super) fn may_match(&self, letters: Letters) -> bool {
        (self.letters.0 & !letters.0).count_ones() <= self.typos
    }

    /// A good match in a name outweighs any other; a far-fetched one does not.
    pub(crate) fn score_name(&mut self, name: &str) -> Option<u32> {
        let score = u32::from(self.names.match_one(name, 0)?.score);
        (score >= self.name_floor).then(|| if score >= self.unbroken { score * NAME_WEIGHT } else { score })
    }

    pub(super) fn score_word(&mut self, word: &str) -> Option<u32> {
        if word.len() < self.shortest_match {
            return None;
        }
        if self.starts_words && word.is_ascii() {
            let bonus = if word.len() == self.text.len() { WORD_START + WHOLE_WORD } else { WORD_START };
            let start = word.get(..self.text.len())?;
            return start.eq_ignore_ascii_case(&self.text).then(|| self.unbroken + u32::from(bonus));
        }
        let score = u32::from(self.words.match_one(word, 0)?.score);
        (score >= self.word_floor).then_some(score)
    }

    pub(crate) fn mark_name(&mut self, name: &str, ranges: &mut Vec<Range<usize>>) {
        if self.score_name(name).is_some() {
            ranges.extend(places(&self.text, name));
        }
    }

    pub(super) fn mark_words(&mut self, text: &str, ranges: &mut Vec<Range<usize>>) {
        for (offset, word) in words(text) {
            if self.may_match(Letters::of(word)) && self.score_word(word).is_some() {
                ranges.extend(places(&self.text, word).into_iter().map(|it| offset + it.start..offset + it.end));
            }
        }
    }
}
