//! Turns text into the terms by which a query and a skill are compared.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

use super::synonyms;

/// Words with no subject of their own. The published list is too wide to drop: it has "test", "web" and "ai".
const GRAMMAR: &str = "
    an the this that these those some any all each both few more most other such same own no not nor only
    me my we us our you your he him his she her it its they them their what which who whom why how when where
    am is are was were be been being have has had having do does did doing can could will would should
    don doesn didn isn aren wasn weren haven hasn won wouldn couldn shouldn ll re ve
    and but or if so as than then because while until of at by for with about against between into through during
    before after above below to from up down in out on off over under again once here there too very just now
    please thanks thank hello hi yes ok okay sorry";

/// The published list of common words has these too, but in software each names a subject.
const SUBJECTS: &str = "ai ci db ml pr ui js py test web page site website text error bug bill course research";

/// Names that splitting at punctuation would lose.
const SPELLED_OUT: [(&str, &str); 4] = [("c++", "cpp "), ("c#", "csharp "), ("f#", "fsharp "), (".net", " dotnet")];

/// A pair with one of these nearly always spans two words.
const CHINESE_PARTICLES: &str = "的了和与及或是我你他她它们这那吗呢吧把被";

const COMMON_ENGLISH: &str = include_str!(concat!(env!("OUT_DIR"), "/stop-words-en"));
const COMMON_CHINESE: &str = include_str!(concat!(env!("OUT_DIR"), "/stop-words-zh"));

static IGNORED: LazyLock<HashSet<&str>> =
    LazyLock::new(|| GRAMMAR.split_whitespace().chain(COMMON_CHINESE.lines()).collect());
static COMMON: LazyLock<HashSet<Term>> = LazyLock::new(|| {
    let subjects = terms(SUBJECTS);
    COMMON_ENGLISH.lines().filter_map(Term::of).filter(|term| !subjects.contains(term)).collect()
});
static SYNONYMS: LazyLock<HashMap<Term, Vec<Term>>> = LazyLock::new(|| {
    let phrases =
        |list: &'static str| list.split(',').filter_map(|phrase| terms(phrase).into_iter().reduce(Term::then));
    let mut synonyms = HashMap::<Term, Vec<Term>>::new();
    for line in synonyms::TABLE.lines() {
        let (said, meant) = line.split_once(':').unwrap_or((line, line));
        for term in phrases(said) {
            synonyms.entry(term).or_default().extend(phrases(meant).filter(|&other| other != term));
        }
    }
    synonyms
});

/// The hash of a stem or of two in a row, so that an index holds no text. A rare collision only adds a stray match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term(u32);

impl Term {
    /// The term for a word in lower case, if it can tell one subject from another.
    pub fn of(word: &str) -> Option<Self> {
        let is_telling = word.len() > 1 && !word.chars().all(char::is_numeric) && !IGNORED.contains(word);
        is_telling.then(|| Self::hashed(stem(word)))
    }

    fn then(self, next: Self) -> Self {
        Self::hashed((self, next))
    }

    /// It is frequent in English on any subject.
    pub fn is_common(self) -> bool {
        COMMON.contains(&self)
    }

    pub fn synonyms(self) -> &'static [Self] {
        SYNONYMS.get(&self).map_or(&[], Vec::as_slice)
    }

    fn hashed(value: impl Hash) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one(value) as u32)
    }
}

/// `text` as [`split`] takes it.
pub(super) fn normalize(text: &str) -> String {
    let spell_out = |text: String, (sign, word)| if text.contains(sign) { text.replace(sign, word) } else { text };
    SPELLED_OUT.into_iter().fold(with_golang(text).to_lowercase(), spell_out)
}

/// Only its capital inside a sentence tells the language Go from the verb.
fn with_golang(text: &str) -> String {
    let mut parts = text.split(" Go");
    let mut whole = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_language = whole.ends_with(char::is_alphanumeric) && !part.starts_with(char::is_alphanumeric);
        whole.extend([if is_language { " golang" } else { " go" }, part]);
    }
    whole
}

/// The words of `text`. Chinese and Japanese have no spaces, so each pair of neighbouring characters stands for one.
pub(super) fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in text.split(|letter: char| !letter.is_alphanumeric()).filter(|run| !run.is_empty()) {
        if run.is_ascii() {
            words.push(run);
            continue;
        }
        words.extend(run.split(is_unspaced).filter(|word| !word.is_empty()));
        for ((start, first), (at, second)) in run.char_indices().zip(run.char_indices().skip(1)) {
            if [first, second].into_iter().all(|letter| is_unspaced(letter) && !CHINESE_PARTICLES.contains(letter)) {
                words.push(&run[start..at + second.len_utf8()]);
            }
        }
    }
    words
}

pub(super) fn terms(text: &str) -> Vec<Term> {
    split(&normalize(text)).into_iter().filter_map(Term::of).collect()
}

/// A term for each two neighbours.
pub(super) fn pairs(terms: &[Term]) -> impl Iterator<Item = Term> {
    terms.windows(2).map(|pair| pair[0].then(pair[1]))
}

fn stem(word: &str) -> String {
    if word.starts_with(is_unspaced) {
        return word.to_owned();
    }
    let stemmer = Stemmer::create(Algorithm::English);
    // The stemmer knows "optimize" but not "optimise".
    match word.rsplit_once("is") {
        Some((root, end @ ("e" | "es" | "ed" | "er" | "ing" | "ation"))) if root.len() > 4 => {
            stemmer.stem(&format!("{root}iz{end}")).into_owned()
        }
        _ => stemmer.stem(word).into_owned(),
    }
}

fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
