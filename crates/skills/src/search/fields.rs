//! Reads a skill and weighs its terms by where they stand, as BM25F does.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;

use parking_lot::RwLock;
use skilldock_base::text::decode_start;
use skilldock_protocol::Skill;

use super::words::{self, Term};
use crate::split_frontmatter;

const MAX_FILE_BYTES: u64 = 16 * 1024;
/// The strongest are kept, which bounds what one skill adds to the index.
const TERMS_KEPT: usize = 400;
const NAME_WEIGHT: f32 = 2.0;
const DESCRIPTION_WEIGHT: f32 = 1.0;
const TEXT_WEIGHT: f32 = 0.2;
const USUAL_NAME_TERMS: f32 = 3.0;
const USUAL_DESCRIPTION_TERMS: f32 = 25.0;
const USUAL_TEXT_TERMS: f32 = 600.0;
/// BM25's `b`: how far a field's length dilutes its terms.
const DILUTION: f32 = 0.75;
/// BM25's `k1`: the weighted count at which a term has half its full strength.
const SATURATION: f32 = 1.0;

/// Remembers each spelling's term, since stemming every word would take most of the time.
#[derive(Default)]
pub(super) struct Reader {
    known: RwLock<HashMap<String, Option<Term>>>,
}

impl Reader {
    /// The skill's terms, each with a strength from 0 to 1.
    pub fn strengths(&self, skill: &Skill) -> Vec<(Term, f32)> {
        let names = if skill.name == skill.id { skill.id.clone() } else { format!("{} {}", skill.id, skill.name) };
        let mut counts = HashMap::<Term, f32>::new();
        for (content, weight, usual_terms, has_pairs) in [
            (&names, NAME_WEIGHT, USUAL_NAME_TERMS, true),
            (&skill.description, DESCRIPTION_WEIGHT, USUAL_DESCRIPTION_TERMS, true),
            (&start_of_text(skill), TEXT_WEIGHT, USUAL_TEXT_TERMS, false),
        ] {
            let terms = self.terms(content);
            let each = weight / (1.0 - DILUTION + DILUTION * terms.len() as f32 / usual_terms);
            let pairs = words::pairs(&terms).take_while(|_| has_pairs);
            for term in terms.iter().copied().chain(pairs) {
                *counts.entry(term).or_default() += each;
            }
        }
        let mut strengths: Vec<_> = counts.into_iter().map(|(term, n)| (term, n / (n + SATURATION))).collect();
        strengths.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        strengths.truncate(TERMS_KEPT);
        strengths
    }

    fn terms(&self, text: &str) -> Vec<Term> {
        let text = words::normalize(text);
        let words = words::split(&text);
        let mut new = HashMap::new();
        let known = self.known.read();
        let term =
            |word| known.get(word).copied().unwrap_or_else(|| *new.entry(word).or_insert_with(|| Term::of(word)));
        let terms = words.into_iter().filter_map(term).collect();
        drop(known);
        if !new.is_empty() {
            self.known.write().extend(new.into_iter().map(|(word, term)| (word.to_owned(), term)));
        }
        terms
    }
}

/// What follows the frontmatter in the start of the file. A file that has gone since the scan has no text.
fn start_of_text(skill: &Skill) -> String {
    let mut bytes = Vec::with_capacity(MAX_FILE_BYTES as usize);
    _ = File::open(&skill.skill_path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut bytes));
    split_frontmatter(&decode_start(&bytes).text.replace("\r\n", "\n")).1.to_owned()
}
