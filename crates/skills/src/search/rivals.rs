//! Skills whose descriptions ask for the same job.

use std::collections::HashMap;

use skilldock_protocol::Skill;

use super::words::{Term, terms};

/// The least cosine between two descriptions, with each word weighed by how rare it is.
const LEAST_LIKENESS: f32 = 0.35;
/// A word in more descriptions than this tells nothing, and would make each look-up slow.
const MAX_HOLDERS: usize = 500;
const MAX_RIVALS: usize = 3;

/// The descriptions of a list of skills, by their words.
pub(super) struct Descriptions {
    holders: HashMap<Term, Vec<u32>>,
    lengths: Vec<f32>,
}

fn words_of(skill: &Skill) -> Vec<Term> {
    let mut words = terms(&skill.description);
    words.retain(|word| !word.is_common());
    words.sort_unstable();
    words.dedup();
    words
}

impl Descriptions {
    pub fn new(skills: &[&Skill]) -> Self {
        let words: Vec<Vec<Term>> = skills.iter().map(|skill| words_of(skill)).collect();
        let mut descriptions = Self { holders: HashMap::new(), lengths: vec![0.0; skills.len()] };
        for (number, words) in (0..).zip(&words) {
            words.iter().for_each(|word| descriptions.holders.entry(*word).or_default().push(number));
        }
        descriptions.lengths = words.iter().map(|words| descriptions.length(words)).collect();
        descriptions
    }

    fn squared_weight(&self, word: &Term) -> f32 {
        (1.0 + self.lengths.len() as f32 / self.holders.get(word).map_or(1, Vec::len) as f32).ln().powi(2)
    }

    fn length(&self, words: &[Term]) -> f32 {
        words.iter().map(|word| self.squared_weight(word)).sum::<f32>().sqrt()
    }

    /// The most alike first. `skills` is the list that this was made from.
    pub fn rivals<'a>(&self, skill: &Skill, skills: &[&'a Skill]) -> Vec<&'a Skill> {
        let (words, mut shared) = (words_of(skill), HashMap::<usize, f32>::new());
        for word in &words {
            let (holders, weight) =
                (self.holders.get(word).filter(|it| it.len() <= MAX_HOLDERS), self.squared_weight(word));
            holders.into_iter().flatten().for_each(|number| *shared.entry(*number as usize).or_default() += weight);
        }
        let length = self.length(&words);
        let mut alike: Vec<_> =
            shared.into_iter().map(|(number, sum)| (sum / length / self.lengths[number], number)).collect();
        alike.retain(|(likeness, number)| *likeness >= LEAST_LIKENESS && skills[*number].id != skill.id);
        alike.sort_by(|one, other| other.0.total_cmp(&one.0).then(one.1.cmp(&other.1)));
        alike.into_iter().take(MAX_RIVALS).map(|(_, number)| skills[number]).collect()
    }
}
