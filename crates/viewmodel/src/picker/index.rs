//! What a search reads in place of the skills' texts.

use std::collections::HashMap;

use skilldock_protocol::Skill;

use super::display_name;
use super::term::{Letters, Term, words};

const MIN_LETTERS_FOR_TYPO: usize = 5;
const PATH_WEIGHT: u32 = 2;
const DESCRIPTION_WEIGHT: u32 = 1;

/// The letters of each name, and every word of the descriptions and paths once.
#[derive(Default)]
pub(super) struct Index {
    names: Vec<Name>,
    words: Vec<Word>,
    places: HashMap<String, usize>,
    /// The terms of the last query. While a person types one, the others stay as they are.
    pub last_terms: Vec<TermScores>,
}

/// What a search needs of a skill's name, kept together since reaching into each skill is slow.
pub(super) struct Name {
    letters: Letters,
    pub length: usize,
}

/// How well each skill matches one term.
pub(super) struct TermScores {
    pub text: String,
    pub allows_typo: bool,
    /// By the skill's number. It is 0 for one that does not match.
    pub scores: Vec<u32>,
}

struct Word {
    letters: Letters,
    text: String,
    /// The number of each skill that uses it, with the weight of the use.
    uses: Vec<(u32, u32)>,
}

impl Index {
    pub(super) fn skill_count(&self) -> usize {
        self.names.len()
    }

    /// Takes the skill with the next number.
    pub(super) fn add(&mut self, skill: &Skill) {
        let number = self.names.len() as u32;
        let name = display_name(skill);
        self.names.push(Name { letters: Letters::of(name), length: name.len() });
        for (text, weight) in [(&skill.relative_path, PATH_WEIGHT), (&skill.description, DESCRIPTION_WEIGHT)] {
            for (_, word) in words(text) {
                let place = self.places.get(word).copied().unwrap_or_else(|| {
                    self.places.insert(word.to_owned(), self.words.len());
                    self.words.push(Word { letters: Letters::of(word), text: word.to_owned(), uses: Vec::new() });
                    self.words.len() - 1
                });
                self.words[place].uses.push((number, weight));
            }
        }
    }

    pub(super) fn name(&self, number: usize) -> &Name {
        &self.names[number]
    }

    /// Scores every skill for one term, which may have a typo if it matches nothing as it is.
    pub(super) fn score_term(&self, skills: &[&Skill], text: &str) -> TermScores {
        let mut scores = self.scores(skills, Term::new(text, false));
        let allows_typo = text.chars().count() >= MIN_LETTERS_FOR_TYPO && scores.iter().all(|&score| score == 0);
        if allows_typo {
            scores = self.scores(skills, Term::new(text, true));
        }
        TermScores { text: text.to_owned(), allows_typo, scores }
    }

    fn scores(&self, skills: &[&Skill], mut term: Term) -> Vec<u32> {
        let score_name = |(skill, name): (&&Skill, &Name)| {
            if term.may_match(name.letters) { term.score_name(display_name(skill)).unwrap_or(0) } else { 0 }
        };
        let mut scores: Vec<u32> = skills.iter().zip(&self.names).map(score_name).collect();
        for word in &self.words {
            if term.may_match(word.letters)
                && let Some(score) = term.score_word(&word.text)
            {
                for &(number, weight) in &word.uses {
                    let best = &mut scores[number as usize];
                    *best = (*best).max(score * weight);
                }
            }
        }
        scores
    }
}
