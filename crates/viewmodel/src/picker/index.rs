//! What a search reads in place of the skills' texts.

use std::collections::HashMap;
use std::ops::Range;

use skilldock_protocol::Skill;

use super::display_name;
use super::term::{Letters, Term, words};

const MIN_LETTERS_FOR_TYPO: usize = 5;
const PATH_WEIGHT: u32 = 2;
const DESCRIPTION_WEIGHT: u32 = 1;

/// Each name, and every word of the descriptions and paths once.
#[derive(Default)]
pub(super) struct Index {
    names: Texts,
    words: Texts,
    /// For each word, the number of each skill that uses it, with the weight of the use.
    uses: Vec<Vec<(u32, u32)>>,
    places: HashMap<String, usize>,
    /// The terms of the last query. While a person types one, the others stay as they are.
    pub last_terms: Vec<TermScores>,
}

/// Texts that lie side by side in memory, since reaching for each by itself costs more than matching it.
#[derive(Default)]
struct Texts {
    joined: String,
    entries: Vec<(Letters, Range<usize>)>,
}

impl Texts {
    fn push(&mut self, text: &str) -> usize {
        let start = self.joined.len();
        self.joined.push_str(text);
        self.entries.push((Letters::of(text), start..self.joined.len()));
        self.entries.len() - 1
    }

    fn get(&self, number: usize) -> &str {
        &self.joined[self.entries[number].1.clone()]
    }

    fn letters(&self) -> impl Iterator<Item = (usize, Letters)> {
        self.entries.iter().map(|(letters, _)| *letters).enumerate()
    }
}

/// How well each skill matches one term.
pub(super) struct TermScores {
    pub text: String,
    pub allows_typo: bool,
    /// By the skill's number. It is 0 for one that does not match.
    pub scores: Vec<u32>,
}

impl Index {
    pub(super) fn skill_count(&self) -> usize {
        self.names.entries.len()
    }

    /// Takes the skill with the next number.
    pub(super) fn add(&mut self, skill: &Skill) {
        let number = self.names.push(display_name(skill)) as u32;
        for (text, weight) in [(&skill.relative_path, PATH_WEIGHT), (&skill.description, DESCRIPTION_WEIGHT)] {
            for (_, word) in words(text) {
                let place = self.places.get(word).copied().unwrap_or_else(|| {
                    self.places.insert(word.to_owned(), self.uses.len());
                    self.uses.push(Vec::new());
                    self.words.push(word)
                });
                self.uses[place].push((number, weight));
            }
        }
    }

    pub(super) fn name(&self, number: usize) -> &str {
        self.names.get(number)
    }

    /// Scores every skill for one term, which may have a typo if it matches nothing as it is.
    pub(super) fn score_term(&self, text: &str) -> TermScores {
        let mut scores = self.scores(Term::new(text, false));
        let allows_typo = text.chars().count() >= MIN_LETTERS_FOR_TYPO && scores.iter().all(|&score| score == 0);
        if allows_typo {
            scores = self.scores(Term::new(text, true));
        }
        TermScores { text: text.to_owned(), allows_typo, scores }
    }

    fn scores(&self, mut term: Term) -> Vec<u32> {
        let mut scores = vec![0; self.skill_count()];
        for (number, letters) in self.names.letters() {
            if term.may_match(letters) {
                scores[number] = term.score_name(self.name(number)).unwrap_or(0);
            }
        }
        for (place, letters) in self.words.letters() {
            if term.may_match(letters)
                && let Some(score) = term.score_word(self.words.get(place))
            {
                for &(number, weight) in &self.uses[place] {
                    let best = &mut scores[number as usize];
                    *best = (*best).max(score * weight);
                }
            }
        }
        scores
    }
}
