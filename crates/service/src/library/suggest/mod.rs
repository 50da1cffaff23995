//! Finds the skills that fit a draft by the words that they share with it.

mod index;
mod words;

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use skilldock_protocol::Skill;
use skilldock_protocol::limits::SUGGESTION_DRAFT_CHARS;
use skilldock_skills::Library;

use index::Index;

const MAX_SUGGESTIONS: usize = 3;
const INDEXES_KEPT: usize = 4;
/// A skill that scores less than this does not fit.
const MIN_SCORE: f32 = 0.3;
/// Nor does one that is this far behind the best, even if the best is taken already.
const MIN_SHARE_OF_BEST: f32 = 0.5;

/// Keeps the indexes of the libraries that were last asked about.
#[derive(Default)]
pub struct Suggester {
    recent: Mutex<VecDeque<Arc<Kept>>>,
}

struct Kept {
    version: String,
    index: OnceLock<Index>,
}

impl Suggester {
    /// The best fit first, without the ids and keys in `taken`. The first call for a library's version reads files.
    pub fn suggest(&self, library: &Library, draft: &str, taken: &[String]) -> Vec<Skill> {
        let draft: String = draft.trim_start().chars().take(SUGGESTION_DRAFT_CHARS).collect();
        if draft.is_empty() || draft.starts_with('/') {
            return Vec::new();
        }
        let kept = self.kept(library.version());
        let index = kept.index.get_or_init(|| Index::new(library));
        let scores = index.scores(&draft);
        let floor = scores.iter().map(|(_, score)| score * MIN_SHARE_OF_BEST).fold(MIN_SCORE, f32::max);
        let taken: HashSet<&str> = taken.iter().filter_map(|id| library.find(id)).map(|skill| &*skill.id).collect();
        let mut fits: Vec<_> =
            scores.into_iter().filter(|(id, score)| *score >= floor && !taken.contains(id)).collect();
        fits.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        fits.into_iter()
            .filter_map(|(id, _)| library.find(id))
            .filter(|skill| !skill.untrusted)
            .take(MAX_SUGGESTIONS)
            .cloned()
            .collect()
    }

    fn kept(&self, version: &str) -> Arc<Kept> {
        let mut recent = self.recent.lock();
        let known = recent.iter().position(|kept| kept.version == version).and_then(|place| recent.remove(place));
        let kept = known.unwrap_or_else(|| Arc::new(Kept { version: version.to_owned(), index: OnceLock::new() }));
        recent.push_front(kept.clone());
        recent.truncate(INDEXES_KEPT);
        kept
    }
}
