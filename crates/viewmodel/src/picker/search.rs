//! Which skills match a query, how well, and where.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use skilldock_protocol::Skill;

use super::index::Index;
use super::term::{Term, words};
use super::{Picker, display_name};

/// The rest of a longer query, such as a pasted page, is ignored.
const MAX_QUERY_CHARS: usize = 200;
const WHOLE_NAME_BONUS: u32 = 1 << 20;
/// A description whose first match lies further in than this is shown from just before the match.
const VISIBLE_LEAD_BYTES: usize = 36;
const EXCERPT_LEAD_BYTES: usize = 20;

/// The result of a query.
pub struct Search {
    /// The words of the query. Each has a matcher, which is slow to make and changes as it works.
    terms: Mutex<Vec<Term>>,
    /// The skills' numbers, the best match first.
    pub(super) hits: Vec<usize>,
}

impl Picker {
    /// Finds the skills that match every word of `query`. A blank query finds them all.
    pub fn search(&self, query: &str) -> Search {
        Search::new(self.len(), |number| self.skill(number), &mut self.index(), query)
    }

    /// Indexes up to `count` more skills, and tells whether any are left. The first search does the rest.
    pub fn prepare(&self, count: usize) -> bool {
        let mut index = self.index();
        self.skills().skip(index.skill_count()).take(count).for_each(|skill| index.add(skill));
        index.skill_count() < self.len()
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The items whose skills the dropdown's search finds, the best first, whatever their folders and states.
pub fn ranked<'a, T>(items: &[&'a T], skill_of: impl Fn(&'a T) -> &'a Skill, query: &str) -> Vec<&'a T> {
    let search = Search::new(items.len(), |number| skill_of(items[number]), &mut Index::default(), query);
    search.hits.into_iter().map(|number| items[number]).collect()
}

impl Search {
    fn new<'a>(count: usize, skill: impl Fn(usize) -> &'a Skill, index: &mut Index, query: &str) -> Self {
        let query = query.trim().chars().take(MAX_QUERY_CHARS).collect::<String>().to_lowercase();
        let mut texts: Vec<&str> = words(&query).map(|(_, word)| word).collect();
        if texts.is_empty() && !query.is_empty() {
            texts.push(&query);
        }
        if texts.is_empty() {
            return Self { terms: Mutex::default(), hits: (0..count).collect() };
        }
        (index.skill_count()..count).for_each(|number| index.add(skill(number)));
        let mut hits: Vec<(usize, u32)> = (0..count).map(|number| (number, 0)).collect();
        let mut known = std::mem::take(&mut index.last_terms);
        for text in texts {
            let found = known.extract_if(.., |term| term.text == text).next();
            let term = found.unwrap_or_else(|| index.score_term(text));
            hits.retain_mut(|(number, total)| {
                *total += term.scores[*number];
                term.scores[*number] > 0
            });
            index.last_terms.push(term);
            if hits.is_empty() {
                break;
            }
        }
        let terms = index.last_terms.iter().map(|term| Term::new(&term.text, term.allows_typo)).collect();
        // One integer sorts several times faster than a tuple: the score, the name's length, then the number.
        let rank = |(number, score): (usize, u32)| {
            let name = index.name(number);
            let bonus = if name.eq_ignore_ascii_case(&query) { WHOLE_NAME_BONUS } else { 0 };
            (u64::from(!(score + bonus)) << 40) | ((name.len().min(0xff) as u64) << 32) | number as u64
        };
        let mut ranks: Vec<u64> = hits.into_iter().map(rank).collect();
        ranks.sort_unstable();
        let hits = ranks.into_iter().map(|rank| rank as u32 as usize).collect();
        Self { terms: Mutex::new(terms), hits }
    }
}

/// A text and the parts of it that matched.
#[derive(Debug, Clone, PartialEq)]
pub struct Marked {
    text: String,
    /// In order, and not touching.
    ranges: Vec<Range<usize>>,
}

/// The texts of a row.
#[derive(Debug, Clone, PartialEq)]
pub struct Marks {
    pub name: Marked,
    /// Starts with `…` where its beginning would push the match out of sight.
    pub description: Marked,
    pub path: Marked,
}

impl Search {
    /// The skills' numbers, the best match first.
    pub fn hits(&self) -> &[usize] {
        &self.hits
    }

    pub fn is_blank(&self) -> bool {
        self.terms().is_empty()
    }

    fn terms(&self) -> MutexGuard<'_, Vec<Term>> {
        self.terms.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where the query matched `skill`. This costs more than finding it, so ask only for rows on screen.
    pub fn marks(&self, skill: &Skill) -> Marks {
        let (mut name, mut description, mut path) = (Vec::new(), Vec::new(), Vec::new());
        let mut terms = self.terms();
        for term in terms.iter_mut() {
            term.mark_name(display_name(skill), &mut name);
            term.mark_words(&skill.description, &mut description);
            term.mark_words(&skill.relative_path, &mut path);
        }
        let explained_by_name = !name.is_empty() && terms.len() == 1;
        let description = Marked::new(&skill.description, description);
        Marks {
            name: Marked::new(display_name(skill), name),
            description: if explained_by_name { description } else { description.excerpt() },
            path: Marked::new(&skill.relative_path, path),
        }
    }
}

impl Marked {
    pub(crate) fn new(text: &str, mut found: Vec<Range<usize>>) -> Self {
        found.sort_unstable_by_key(|range| range.start);
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for range in found {
            match ranges.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => ranges.push(range),
            }
        }
        Self { text: text.to_owned(), ranges }
    }

    fn excerpt(self) -> Self {
        let Some(first) = self.ranges.first().map(|range| range.start).filter(|&start| start > VISIBLE_LEAD_BYTES)
        else {
            return self;
        };
        let earliest = self.text.ceil_char_boundary(first - EXCERPT_LEAD_BYTES);
        let start = self.text[earliest..first].find(' ').map_or(earliest, |space| earliest + space + 1);
        let moved = |offset: usize| offset - start + '…'.len_utf8();
        Self {
            text: format!("…{}", &self.text[start..]),
            ranges: self.ranges.iter().map(|range| moved(range.start)..moved(range.end)).collect(),
        }
    }

    /// The text in order, each piece with whether it matched.
    pub fn pieces(&self) -> Vec<(&str, bool)> {
        let mut pieces = Vec::new();
        let mut end = 0;
        for range in &self.ranges {
            pieces.extend([(&self.text[end..range.start], false), (&self.text[range.clone()], true)]);
            end = range.end;
        }
        pieces.push((&self.text[end..], false));
        pieces.retain(|(text, _)| !text.is_empty());
        pieces
    }
}
