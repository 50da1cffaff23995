//! Ranks skills by the terms that they share with a query, and judges which fit it.

use std::ops::Range;

use skilldock_protocol::Skill;

use super::fields::Reader;
use super::query::Query;
use super::words::{self, Term};
use crate::parallel;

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
    /// Sorted by term.
    entries: Vec<Entry>,
    postings: Vec<Posting>,
    /// For each skill, the terms of its id and the share of it that each stands for.
    names: Vec<Vec<(Term, f32)>>,
}

struct Entry {
    term: Term,
    /// Up to 1, whatever the library's size.
    rarity: f32,
    postings: Range<u32>,
}

/// A skill's number in 24 bits and a term's strength there in 8, as these are most of the index.
#[derive(Clone, Copy)]
struct Posting(u32);

impl Posting {
    fn new(skill: u32, strength: f32) -> Self {
        Self(skill << 8 | u32::from((strength * 255.0).ceil() as u8))
    }

    fn skill(self) -> usize {
        (self.0 >> 8) as usize
    }

    fn strength(self) -> f32 {
        f32::from(self.0 as u8) / 255.0
    }
}

/// What a skill has gathered from a query's terms.
#[derive(Clone, Copy, Default)]
struct Tally {
    sum: f32,
    largest: f32,
}

impl Index {
    /// Reads the start of each skill's file.
    pub fn new(skills: &[&Skill]) -> Self {
        let reader = Reader::default();
        let strengths = parallel::map(skills, |skill| reader.strengths(skill));
        let mut uses = Vec::with_capacity(strengths.iter().map(Vec::len).sum());
        for (number, strengths) in (0..).zip(strengths) {
            uses.extend(strengths.into_iter().map(|(term, strength)| (term, Posting::new(number, strength))));
        }
        uses.sort_unstable_by_key(|&(term, _)| term);
        let mut index = Self { entries: Vec::new(), postings: Vec::with_capacity(uses.len()), names: Vec::new() };
        for uses in uses.chunk_by(|a, b| a.0 == b.0) {
            let start = index.postings.len();
            index.postings.extend(uses.iter().map(|&(_, posting)| posting));
            let rarity = rarity(&index.postings[start..], skills.len());
            index.entries.push(Entry { term: uses[0].0, rarity, postings: start as u32..index.postings.len() as u32 });
        }
        index.entries.shrink_to_fit();
        index.names = skills.iter().map(|skill| index.shares(&skill.id)).collect();
        index
    }

    /// Every skill that has one of the query's weightiest terms, the best first. Equals keep their order.
    pub fn ranked(&self, query: &str) -> Vec<Hit> {
        let query = Query::new(query);
        let bar = self.bar(&query);
        let mut scored = Vec::new();
        for (number, tally) in self.tallies(&query).into_iter().enumerate().filter(|(_, tally)| tally.sum > 0.0) {
            let gain = 1.0 + WHOLE_NAME_GAIN * self.name_share(number, &query);
            let evidence = gain * (tally.sum - LARGEST_PART_DOUBT * tally.largest);
            scored.push((gain * tally.sum, Hit { number, fits: evidence >= bar }));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let floor = scored.first().map_or(0.0, |(best, _)| best * MIN_SHARE_OF_BEST);
        scored.into_iter().map(|(score, hit)| Hit { fits: hit.fits && score >= floor, ..hit }).collect()
    }

    /// The evidence that a skill needs to fit. Chance matches grow with both the query and the library.
    fn bar(&self, query: &Query) -> f32 {
        // A word that no skill uses counts in full: it shows that the query is about something else.
        let rarity = |term| self.entry(term).map_or(1.0, |entry| entry.rarity);
        let mut weights: Vec<f32> = query.words.iter().map(|&term| query.weights[&term] * rarity(term)).collect();
        weights.sort_by(|a, b| b.total_cmp(a));
        let asked: f32 = weights.iter().take(QUERY_TERMS_KEPT).sum();
        let size = self.names.len() as f32 + UNSEEN_SKILLS;
        (BAR + BAR_GROWTH * size.ln()).max(LEAST_BAR) * asked.max(LEAST_ASKED).sqrt()
    }

    fn tallies(&self, query: &Query) -> Vec<Tally> {
        let mut found: Vec<(&Entry, f32)> = query
            .weights
            .iter()
            .filter_map(|(&term, weight)| self.entry(term).map(|entry| (entry, weight * entry.rarity)))
            .collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut tallies = vec![Tally::default(); self.names.len()];
        for (entry, weight) in found.into_iter().take(QUERY_TERMS_KEPT) {
            for posting in &self.postings[entry.postings.start as usize..entry.postings.end as usize] {
                let (tally, part) = (&mut tallies[posting.skill()], weight * posting.strength());
                *tally = Tally { sum: tally.sum + part, largest: tally.largest.max(part) };
            }
        }
        tallies
    }

    /// How much of a skill's id the query has, from 0 to 1.
    fn name_share(&self, number: usize, query: &Query) -> f32 {
        self.names[number].iter().filter(|(term, _)| query.weights.contains_key(term)).map(|(_, share)| share).sum()
    }

    fn shares(&self, id: &str) -> Vec<(Term, f32)> {
        let entries: Vec<&Entry> = words::terms(id).into_iter().filter_map(|term| self.entry(term)).collect();
        let whole: f32 = entries.iter().map(|entry| entry.rarity).sum();
        entries.iter().map(|entry| (entry.term, entry.rarity / whole)).collect()
    }

    fn entry(&self, term: Term) -> Option<&Entry> {
        self.entries.binary_search_by_key(&term, |entry| entry.term).ok().map(|at| &self.entries[at])
    }
}

/// Skills count by how strongly they use the term, so a subject that many mention in passing is still rare.
fn rarity(postings: &[Posting], skills: usize) -> f32 {
    let size = skills as f32 + UNSEEN_SKILLS;
    let users = 1.0 + 2.0 * postings.iter().map(|posting| posting.strength().powi(2)).sum::<f32>();
    (size / (users + RARE_SHARE * size)).log(size).max(LEAST_RARITY)
}
