//! Turns text into the terms by which a draft and a skill are compared.

use std::collections::HashSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

/// Words with no subject of their own. The published list is too wide to drop: it has "test", "web" and "ai".
const GRAMMAR: &str = "
    an the this that these those some any all each both few more most other such same own no not nor only
    me my we us our you your he him his she her it its they them their what which who whom why how when where
    am is are was were be been being have has had having do does did doing can could will would should
    don doesn didn isn aren wasn weren haven hasn won wouldn couldn shouldn ll re ve
    and but or if so as than then because while until of at by for with about against between into through during
    before after above below to from up down in out on off over under again once here there too very just now
    please thanks thank hello hi yes ok okay sorry";

/// A pair with one of these nearly always spans two words.
const CHINESE_PARTICLES: &str = "的了和与及或是我你他她它们这那吗呢吧把被";

static IGNORED: LazyLock<HashSet<&str>> =
    LazyLock::new(|| GRAMMAR.split_whitespace().chain(stop_words::get("zh").iter().copied()).collect());
static COMMON: LazyLock<HashSet<String>> =
    LazyLock::new(|| stop_words::get("en").iter().map(|word| stem(word)).collect());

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

/// The stem of a word in lower case, if it can tell one subject from another.
pub(super) fn term(word: &str) -> Option<String> {
    let is_telling = word.len() > 1 && !word.chars().all(char::is_numeric) && !IGNORED.contains(word);
    is_telling.then(|| stem(word))
}

/// It is frequent in English on any subject.
pub(super) fn is_common(term: &str) -> bool {
    COMMON.contains(term)
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
