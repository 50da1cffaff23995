//! Decides which terms a query looks for, and how much each matters to it.

use std::collections::BTreeMap;

use super::words::{self, Term};

const COMMON_WORD_WEIGHT: f32 = 0.4;
/// More would let a pasted log drown the request.
const REPEATS_COUNTED: f32 = 4.0;
const PAIR_WEIGHT: f32 = 0.4;
const SYNONYM_WEIGHT: f32 = 0.7;

pub(super) struct Query {
    /// Its own words, each once.
    pub words: Vec<Term>,
    /// Those, their pairs and the synonyms of both. Ordered, so that a score is summed the same way each time.
    pub weights: BTreeMap<Term, f32>,
}

impl Query {
    pub fn new(text: &str) -> Self {
        let terms = words::terms(text);
        let mut counts = BTreeMap::<Term, f32>::new();
        for &term in &terms {
            *counts.entry(term).or_default() += 1.0;
        }
        let mut query = Self { words: counts.keys().copied().collect(), weights: BTreeMap::new() };
        for (term, count) in counts {
            query
                .add(term, count.min(REPEATS_COUNTED).sqrt() * if term.is_common() { COMMON_WORD_WEIGHT } else { 1.0 });
        }
        for pair in words::pairs(&terms) {
            query.add(pair, PAIR_WEIGHT);
        }
        query
    }

    fn add(&mut self, term: Term, weight: f32) {
        let synonyms = term.synonyms();
        // Shared out, or a word with many synonyms would outweigh the rest.
        let each = SYNONYM_WEIGHT / (synonyms.len() as f32).sqrt();
        for (term, weight) in synonyms.iter().map(|&synonym| (synonym, each)).chain([(term, weight)]) {
            self.weights.entry(term).and_modify(|known| *known = known.max(weight)).or_insert(weight);
        }
    }
}
