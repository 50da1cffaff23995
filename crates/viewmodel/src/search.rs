//! The plain search of short lists.

/// Whether each word of `query` is somewhere in `text`, whatever the case.
pub fn has_every_word(text: &str, query: &str) -> bool {
    let text = text.to_lowercase();
    query.to_lowercase().split_whitespace().all(|word| text.contains(word))
}
