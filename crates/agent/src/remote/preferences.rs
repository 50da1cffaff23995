//! Which of a service's models can chat, and which a new chat gets.

use std::cmp::Reverse;

use skilldock_protocol::Vendor;
use wildmatch::WildMatch;

use crate::ListedModel;

/// Most lists do not say what a model is for, so its name has to.
const NOT_FOR_CHAT: [&str; 13] = [
    "embed",
    "embedding",
    "embeddings",
    "rerank",
    "reranker",
    "whisper",
    "tts",
    "transcribe",
    "moderation",
    "dall",
    "image",
    "realtime",
    "sora",
];

pub(super) fn is_named_for_chat(vendor: Option<&Vendor>, id: &str) -> bool {
    let own_words = vendor.map_or(&[][..], |vendor| vendor.not_for_chat);
    // llama-server's id is a path, whose folders say nothing of the model.
    let name = id.rsplit(['/', '\\']).next().unwrap_or(id).to_lowercase();
    let mut words = name.split(|letter: char| !letter.is_ascii_alphabetic());
    !words.any(|word| NOT_FOR_CHAT.contains(&word) || own_words.contains(&word))
}

pub(super) fn has_preferred(vendor: &Vendor, models: &[ListedModel]) -> bool {
    let mut patterns = vendor.preferred_models.iter().map(|pattern| WildMatch::new(pattern));
    patterns.any(|pattern| models.iter().any(|model| pattern.matches(&model.id)))
}

/// The best match of each of the vendor's preferences comes first, and models that are about to go come last.
pub(super) fn sort(vendor: Option<&Vendor>, models: &mut [ListedModel]) {
    let best_match = |pattern: &&str| {
        let pattern = WildMatch::new(pattern);
        let matching = models.iter().filter(|model| !model.is_retiring && pattern.matches(&model.id));
        matching.max_by_key(|model| (version(&model.id), Reverse(model.id.len()))).map(|model| model.id.clone())
    };
    let preferred: Vec<String> =
        vendor.iter().flat_map(|vendor| vendor.preferred_models).filter_map(best_match).collect();
    models.sort_by_key(|model| {
        (preferred.iter().position(|id| *id == model.id).unwrap_or(preferred.len()), model.is_retiring)
    });
}

/// The numbers in a name, up to a date or a size.
fn version(id: &str) -> Vec<u8> {
    let numbers = id.split(|letter: char| !letter.is_ascii_digit()).filter(|digits| !digits.is_empty());
    numbers.take_while(|digits| digits.len() <= 2).filter_map(|digits| digits.parse().ok()).collect()
}
