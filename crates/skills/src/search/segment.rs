//! The terms of some skills. Libraries that have the same skills share one segment.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::fields::Reader;
use super::words::{self, Term};
use crate::copy::SkillCopy;
use crate::parallel;
use crate::pool::Pool;

static POOL: Pool<u64, OnceLock<Segment>> = Pool::new();

pub(super) struct Segment {
    /// Sorted by term.
    entries: Vec<Entry>,
    postings: Vec<Posting>,
    /// For each skill, the terms of its id.
    pub names: Vec<Vec<Term>>,
}

struct Entry {
    term: Term,
    /// Skills count by how strongly they use the term, so a subject that many mention in passing is still rare.
    users: f32,
    postings: Range<u32>,
}

/// A skill's number in 24 bits and a term's strength there in 8, as these are most of the index.
#[derive(Clone, Copy)]
pub(super) struct Posting(u32);

impl Posting {
    fn new(skill: u32, strength: f32) -> Self {
        Self(skill << 8 | u32::from((strength * 255.0).ceil() as u8))
    }

    pub fn skill(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub fn strength(self) -> f32 {
        f32::from(self.0 as u8) / 255.0
    }
}

impl Segment {
    /// Reads the start of each skill's file, unless another library has. The lock is always filled.
    pub fn shared(copies: &[&SkillCopy]) -> Arc<OnceLock<Self>> {
        let mut hasher = DefaultHasher::new();
        copies.iter().for_each(|copy| (&copy.skill.skill_path, &copy.skill.id, copy.stamp).hash(&mut hasher));
        let segment = POOL.get(hasher.finish(), |_| OnceLock::new());
        segment.get_or_init(|| Self::new(copies));
        segment
    }

    fn new(copies: &[&SkillCopy]) -> Self {
        let reader = Reader::default();
        let strengths = parallel::map(copies, |copy| reader.strengths(&copy.skill));
        let mut uses = Vec::with_capacity(strengths.iter().map(Vec::len).sum());
        for (number, strengths) in (0..).zip(strengths) {
            uses.extend(strengths.into_iter().map(|(term, strength)| (term, Posting::new(number, strength))));
        }
        uses.sort_unstable_by_key(|&(term, _)| term);
        let (mut entries, mut postings) = (Vec::new(), Vec::with_capacity(uses.len()));
        for uses in uses.chunk_by(|a, b| a.0 == b.0) {
            let start = postings.len() as u32;
            postings.extend(uses.iter().map(|&(_, posting)| posting));
            let users = uses.iter().map(|(_, posting)| posting.strength().powi(2)).sum();
            entries.push(Entry { term: uses[0].0, users, postings: start..postings.len() as u32 });
        }
        entries.shrink_to_fit();
        Self { entries, postings, names: copies.iter().map(|copy| words::terms(&copy.skill.id)).collect() }
    }

    /// How much the skills use `term`, if any does.
    pub fn users(&self, term: Term) -> Option<f32> {
        self.entry(term).map(|entry| entry.users)
    }

    pub fn postings(&self, term: Term) -> &[Posting] {
        self.entry(term).map_or(&[], |entry| &self.postings[entry.postings.start as usize..entry.postings.end as usize])
    }

    fn entry(&self, term: Term) -> Option<&Entry> {
        self.entries.binary_search_by_key(&term, |entry| entry.term).ok().map(|at| &self.entries[at])
    }
}
