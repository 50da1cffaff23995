//! Finding the panels that a message names.

use std::cmp::Reverse;

use crate::manifest::Entry;
use crate::registry::Registry;
use crate::text::folded;

/// The ways to name a panel, folded.
pub(crate) fn names(entry: &Entry) -> [String; 3] {
    [folded(entry.title()), folded(entry.id()), folded(&format!("{} ({})", entry.title(), entry.id()))]
}

/// The panels that it names in whole words. Words within a longer name count for that name alone.
pub(crate) fn mentioned<'a>(registry: &'a Registry, message: &str) -> Vec<&'a Entry> {
    let message = folded(message);
    let mut all_names: Vec<String> = registry.entries.iter().flat_map(names).collect();
    all_names.sort_by_key(|name| (Reverse(name.len()), name.clone()));
    all_names.dedup();
    let mut taken = vec![false; message.len()];
    all_names.retain(|name| {
        let mut found = false;
        for (start, _) in message.match_indices(name.as_str()) {
            let end = start + name.len();
            let is_whole = !message[..start].ends_with(is_in_word) && !message[end..].starts_with(is_in_word);
            if is_whole && !taken[start..end].contains(&true) {
                taken[start..end].fill(true);
                found = true;
            }
        }
        found
    });
    registry.entries.iter().filter(|entry| names(entry).iter().any(|name| all_names.contains(name))).collect()
}

/// Chinese and Japanese put no spaces between words, so their characters never join one.
fn is_in_word(c: char) -> bool {
    (c.is_alphanumeric() || c == '_') && !('\u{3040}'..='\u{9fff}').contains(&c)
}
