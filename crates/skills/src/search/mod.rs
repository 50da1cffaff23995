//! Ranks a library's skills by the words that they share with a text.

mod fields;
mod index;
mod query;
mod rivals;
mod segment;
mod synonyms;
mod words;

use std::fmt;
use std::sync::OnceLock;

use skilldock_protocol::Skill;

use self::index::Index;
use self::rivals::Descriptions;
use crate::Library;

/// A skill that shares words with a query.
#[derive(Debug, Clone, Copy)]
pub struct Match<'a> {
    pub skill: &'a Skill,
    /// It fits well enough to be offered unasked.
    pub fits: bool,
}

/// Built on first use, since that reads every skill's file.
#[derive(Default)]
pub(crate) struct SearchIndex(OnceLock<Index>, OnceLock<Descriptions>);

impl fmt::Debug for SearchIndex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("SearchIndex")
    }
}

impl Library {
    /// The skills that the model may take up by itself.
    pub fn open_to_model(&self) -> impl Iterator<Item = &Skill> {
        self.skills().filter(|skill| skill.is_open_to_model())
    }

    /// Those of [`open_to_model`](Self::open_to_model) that match, the best first. It may wait for the index.
    pub fn search(&self, query: &str) -> Vec<Match<'_>> {
        let copies: Vec<_> = self.offered_copies().filter(|copy| copy.skill.is_open_to_model()).collect();
        let hits = self.search_index.0.get_or_init(|| Index::new(&copies)).ranked(query);
        hits.into_iter().map(|hit| Match { skill: &copies[hit.number].skill, fits: hit.fits }).collect()
    }

    /// For each skill, those of [`open_to_model`](Self::open_to_model) whose descriptions compete with its own.
    pub fn rivals(&self, of: &[&Skill]) -> Vec<Vec<&Skill>> {
        let skills: Vec<&Skill> = self.open_to_model().collect();
        let descriptions = || self.search_index.1.get_or_init(|| Descriptions::new(&skills));
        of.iter()
            .map(|it| if it.is_open_to_model() { descriptions().rivals(it, &skills) } else { Vec::new() })
            .collect()
    }

    /// Builds the index, so that no search has to.
    pub fn prepare_search(&self) {
        self.search("");
    }
}
