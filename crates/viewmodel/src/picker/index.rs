//! What a search reads in place of the skills' texts.

use std::collections::HashMap;

use skilldock_protocol::Skill;

use super::display_name;
use super::term::{Letters, Term, words};

const PATH_WEIGHT: u32 = 2;
const DESCRIPTION_WEIGHT: u32 = 1;

/// The letters of each name, and every word of the descriptions and paths once.
#[derive(Default)]
pub(super) struct Index {
    names: Vec<Letters>,
    words: Vec<Word>,
    places: HashMap<String, usize>,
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
        self.names.push(Letters::of(display_name(skill)));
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

    /// Each skill's best score for one term, or 0.
    pub(super) fn scores(&self, skills: &[&Skill], mut term: Term) -> Vec<u32> {
        let score_name = |(skill, &letters): (&&Skill, &Letters)| {
            if term.may_match(letters) { term.score_name(display_name(skill)).unwrap_or(0) } else { 0 }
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
