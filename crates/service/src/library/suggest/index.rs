//! BM25 over a skill's name, description and text, scaled so that one threshold suits a library of any size.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;

use skilldock_base::text::decode_start;
use skilldock_protocol::Skill;
use skilldock_skills::{Library, split_frontmatter};

use super::words;

/// The skills share this equally, so that indexing their texts costs no more in a large library.
const TEXT_BYTES_IN_ALL: usize = 4 * 1024 * 1024;
const MAX_TEXT_BYTES: usize = 16 * 1024;
/// Less would hold little but the frontmatter, so the files are then not read.
const MIN_TEXT_BYTES: usize = 2 * 1024;
const TERMS_KEPT_A_SKILL: usize = 300;
/// Counted as if they were there and used other words, since a few skills say little about which words are rare.
const UNSEEN_SKILLS: f32 = 20.0;
const COMMON_WORD_WEIGHT: f32 = 0.5;
/// A long draft shares more words with any skill, so its score is divided by this power of its length.
const DRAFT_LENGTH_POWER: f32 = 0.3;
const SHORT_DRAFT_TERMS: usize = 4;

struct Field {
    weight: f32,
    usual_terms: f32,
}

const NAME: Field = Field { weight: 2.0, usual_terms: 3.0 };
const DESCRIPTION: Field = Field { weight: 1.0, usual_terms: 25.0 };
const TEXT: Field = Field { weight: 0.2, usual_terms: 600.0 };

pub(super) struct Index {
    ids: Vec<String>,
    /// For each term, the skills that use it and how strongly, from 0 to 1.
    postings: HashMap<String, Vec<(u32, f32)>>,
}

impl Index {
    pub fn new(library: &Library) -> Self {
        let skills: Vec<&Skill> = library.skills().filter(|skill| !skill.disable_model_invocation).collect();
        let text_bytes = (TEXT_BYTES_IN_ALL / skills.len().max(1)).min(MAX_TEXT_BYTES);
        let mut vocabulary = Vocabulary::default();
        let mut postings = Vec::new();
        for (number, skill) in (0..).zip(&skills) {
            let strengths = vocabulary.strengths(skill, &start_of_text(skill, text_bytes));
            postings.resize(vocabulary.by_term.len(), Vec::new());
            for (term, strength) in strengths {
                postings[term].push((number, strength));
            }
        }
        let by_term = vocabulary.by_term.into_iter().map(|(term, at)| (term, std::mem::take(&mut postings[at])));
        Self {
            ids: skills.iter().map(|skill| skill.id.clone()).collect(),
            postings: by_term.filter(|(_, skills)| !skills.is_empty()).collect(),
        }
    }

    /// The id and score of each skill that shares a term with the draft, in the library's order.
    pub fn scores(&self, draft: &str) -> Vec<(&str, f32)> {
        let terms: BTreeSet<String> = words::split(&draft.to_lowercase()).into_iter().filter_map(words::term).collect();
        let size = self.ids.len() as f32 + UNSEEN_SKILLS;
        let mut scores = vec![0.0; self.ids.len()];
        let mut known = 0.0;
        for (term, skills) in terms.iter().filter_map(|term| self.postings.get_key_value(term)) {
            known += 1.0;
            let rarity = (size / skills.len() as f32).log(size);
            let weight = if words::is_common(term) { rarity * COMMON_WORD_WEIGHT } else { rarity };
            for &(skill, strength) in skills {
                scores[skill as usize] += weight * strength;
            }
        }
        // A draft whose words no skill uses is about something else.
        let on_topic = (known / terms.len().max(1) as f32).sqrt();
        let scale = on_topic / (terms.len().max(SHORT_DRAFT_TERMS) as f32).powf(DRAFT_LENGTH_POWER);
        let scored = self.ids.iter().zip(scores).filter(|(_, score)| *score > 0.0);
        scored.map(|(id, score)| (id.as_str(), score * scale)).collect()
    }
}

/// Numbers the terms, and stems each spelling once.
#[derive(Default)]
struct Vocabulary {
    by_term: HashMap<String, usize>,
    by_word: HashMap<String, Option<usize>>,
}

impl Vocabulary {
    fn strengths(&mut self, skill: &Skill, text: &str) -> Vec<(usize, f32)> {
        let mut counts = HashMap::<usize, f32>::new();
        let names = if skill.name == skill.id { skill.id.clone() } else { format!("{} {}", skill.id, skill.name) };
        for (field, content) in [(NAME, &*names), (DESCRIPTION, &*skill.description), (TEXT, text)] {
            let content = content.to_lowercase();
            let terms: Vec<usize> = words::split(&content).into_iter().filter_map(|word| self.number(word)).collect();
            let each = field.weight / (0.5 + 0.5 * terms.len() as f32 / field.usual_terms);
            for term in terms {
                *counts.entry(term).or_default() += each;
            }
        }
        let mut strengths: Vec<_> = counts.into_iter().map(|(term, count)| (term, count / (count + 1.0))).collect();
        strengths.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        strengths.truncate(TERMS_KEPT_A_SKILL);
        strengths
    }

    fn number(&mut self, word: &str) -> Option<usize> {
        if let Some(&number) = self.by_word.get(word) {
            return number;
        }
        let next = self.by_term.len();
        let number = words::term(word).map(|term| *self.by_term.entry(term).or_insert(next));
        self.by_word.insert(word.to_owned(), number);
        number
    }
}

/// What follows the frontmatter in the file's first `limit` bytes. A file that has gone since the scan has no text.
fn start_of_text(skill: &Skill, limit: usize) -> String {
    let mut bytes = Vec::new();
    if limit >= MIN_TEXT_BYTES {
        _ = File::open(&skill.skill_path).and_then(|file| file.take(limit as u64).read_to_end(&mut bytes));
    }
    // Without a closing fence, the frontmatter goes on past the limit.
    match split_frontmatter(&decode_start(&bytes).text.replace("\r\n", "\n")) {
        ("", _) => String::new(),
        (_, body) => body.to_owned(),
    }
}
