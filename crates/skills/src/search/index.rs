//! Ranks skills by the terms that they share with a query, and judges which fit it.

use std::sync::{Arc, OnceLock};

use skilldock_protocol::SkillLocation;

use super::query::Query;
use super::segment::Segment;
use super::words::Term;
use crate::copy::SkillCopy;

/// Counted as if they were there and used other words, since a few skills say little about which words are rare.
const UNSEEN_SKILLS: f32 = 20.0;
/// Terms in fewer skills than this share are about equally rare, so that one odd word of a story does not decide.
const RARE_SHARE: f32 = 0.002;
/// Keeps a score positive when every skill has the term.
const LEAST_RARITY: f32 = 0.01;
/// The weightiest are kept, so that a long query takes little more time and its asides do not add up.
const QUERY_TERMS_KEPT: usize = 64;
/// What a skill gains if the query has all of its name. "python-testing" then beats "temporal-python-testing".
const WHOLE_NAME_GAIN: f32 = 0.6;
/// One shared word is often chance, so this much of the best term's part is no evidence of a fit.
const LARGEST_PART_DOUBT: f32 = 0.5;
/// The bar for a fit is this, plus the growth times the logarithm of the library's size.
const BAR: f32 = 0.08;
const BAR_GROWTH: f32 = 0.04;
/// In a small library any word looks rare, so the bar falls no lower.
const LEAST_BAR: f32 = 0.29;
/// A query of a few common words would otherwise fit whatever has them.
const LEAST_ASKED: f32 = 1.4;
/// A skill that is this far behind the best does not fit.
const MIN_SHARE_OF_BEST: f32 = 0.5;

pub(super) struct Hit {
    /// The skill's place in the list that the index was made from.
    pub number: usize,
    /// It is good enough to suggest unasked.
    pub fits: bool,
}

pub(super) struct Index {
    /// The project's skills and the others, each with their numbers.
    segments: [(Arc<OnceLock<Segment>>, Vec<usize>); 2],
    size: usize,
}

/// What a skill has gathered from a query's terms.
#[derive(Clone, Copy, Default)]
struct Tally {
    sum: f32,
    largest: f32,
}

impl Index {
    pub fn new(copies: &[&SkillCopy]) -> Self {
        let segments = [true, false].map(|in_project| {
            let belongs = |&number: &usize| (copies[number].skill.location == SkillLocation::Project) == in_project;
            let numbers: Vec<usize> = (0..copies.len()).filter(belongs).collect();
            (Segment::shared(&numbers.iter().map(|&number| copies[number]).collect::<Vec<_>>()), numbers)
        });
        Self { segments, size: copies.len() }
    }

    /// Every skill that has one of the query's weightiest terms, the best first. Equals keep their order.
    pub fn ranked(&self, query: &str) -> Vec<Hit> {
        let query = Query::new(query);
        let (bar, tallies) = (self.bar(&query), self.tallies(&query));
        let mut scored = Vec::new();
        let skills = self.segments().flat_map(|(segment, numbers)| segment.names.iter().zip(numbers));
        for (name, &number) in skills.filter(|(_, number)| tallies[**number].sum > 0.0) {
            let (tally, gain) = (tallies[number], 1.0 + WHOLE_NAME_GAIN * self.name_share(name, &query));
            let evidence = gain * (tally.sum - LARGEST_PART_DOUBT * tally.largest);
            scored.push((gain * tally.sum, Hit { number, fits: evidence >= bar }));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.number.cmp(&b.1.number)));
        let floor = scored.first().map_or(0.0, |(best, _)| best * MIN_SHARE_OF_BEST);
        scored.into_iter().map(|(score, hit)| Hit { fits: hit.fits && score >= floor, ..hit }).collect()
    }

    /// The evidence that a skill needs to fit. Chance matches grow with both the query and the library.
    fn bar(&self, query: &Query) -> f32 {
        // A word that no skill uses counts in full: it shows that the query is about something else.
        let rarity = |term| self.rarity(term).unwrap_or(1.0);
        let mut weights: Vec<f32> = query.words.iter().map(|&term| query.weights[&term] * rarity(term)).collect();
        weights.sort_by(|a, b| b.total_cmp(a));
        let asked: f32 = weights.iter().take(QUERY_TERMS_KEPT).sum();
        let size = self.size as f32 + UNSEEN_SKILLS;
        (BAR + BAR_GROWTH * size.ln()).max(LEAST_BAR) * asked.max(LEAST_ASKED).sqrt()
    }

    fn tallies(&self, query: &Query) -> Vec<Tally> {
        let weighed = |(&term, weight): (&Term, &f32)| Some((term, weight * self.rarity(term)?));
        let mut found: Vec<(Term, f32)> = query.weights.iter().filter_map(weighed).collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut tallies = vec![Tally::default(); self.size];
        for (term, weight) in found.into_iter().take(QUERY_TERMS_KEPT) {
            for (segment, numbers) in self.segments() {
                for posting in segment.postings(term) {
                    let (tally, part) = (&mut tallies[numbers[posting.skill()]], weight * posting.strength());
                    *tally = Tally { sum: tally.sum + part, largest: tally.largest.max(part) };
                }
            }
        }
        tallies
    }

    /// How much of a skill's id the query has, from 0 to 1.
    fn name_share(&self, name: &[Term], query: &Query) -> f32 {
        let rarity = |&term: &Term| self.rarity(term);
        let asked: f32 = name.iter().filter(|term| query.weights.contains_key(term)).filter_map(rarity).sum();
        if asked > 0.0 { asked / name.iter().filter_map(rarity).sum::<f32>() } else { 0.0 }
    }

    /// Up to 1, whatever the library's size. None if no skill has the term.
    fn rarity(&self, term: Term) -> Option<f32> {
        let users = self.segments().filter_map(|(segment, _)| segment.users(term)).reduce(|a, b| a + b)?;
        let size = self.size as f32 + UNSEEN_SKILLS;
        Some((size / (1.0 + 2.0 * users + RARE_SHARE * size)).log(size).max(LEAST_RARITY))
    }

    fn segments(&self) -> impl Iterator<Item = (&Segment, &[usize])> {
        self.segments.iter().filter_map(|(segment, numbers)| Some((segment.get()?, numbers.as_slice())))
    }
}
