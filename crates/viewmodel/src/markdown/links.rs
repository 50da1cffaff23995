//! Which addresses may become links.

use super::Inline;

pub fn is_allowed(address: &str) -> bool {
    let has_scheme = |scheme: &str| address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    is_same_origin(address) || ["http://", "https://", "mailto:"].into_iter().any(has_scheme)
}

/// Browsers read `//host` and `/\host` as another origin, and drop tabs and newlines before they look.
pub fn is_same_origin(address: &str) -> bool {
    address.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']) && !rest.contains(char::is_control))
}

/// Appends `text`, with the web addresses in it as links.
pub(super) fn push_linked(text: &str, inlines: &mut Vec<Inline>) {
    let mut end = 0;
    for (start, _) in text.match_indices("http") {
        if start < end || text[..start].ends_with(|before: char| before.is_ascii_alphanumeric()) {
            continue;
        }
        let Some(address) = leading_address(&text[start..]) else { continue };
        if start > end {
            inlines.push(Inline::Text(text[end..start].to_owned()));
        }
        inlines.push(Inline::Link { href: address.to_owned(), content: vec![Inline::Text(address.to_owned())] });
        end = start + address.len();
    }
    if end < text.len() {
        inlines.push(Inline::Text(text[end..].to_owned()));
    }
}

/// The address that `text` starts with, less the punctuation of the sentence around it.
fn leading_address(text: &str) -> Option<&str> {
    let host = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"))?;
    if !host.starts_with(char::is_alphanumeric) {
        return None;
    }
    let mut open_brackets = 0;
    let end = text.find(|letter: char| {
        match letter {
            '(' | '[' => open_brackets += 1,
            ')' | ']' => open_brackets -= 1,
            _ => {}
        }
        let in_address = letter.is_ascii_graphic() || letter.is_alphanumeric();
        open_brackets < 0 || !in_address || matches!(letter, '<' | '>' | '"')
    });
    Some(text[..end.unwrap_or(text.len())].trim_end_matches(['.', ',', ':', ';', '!', '?', '\'', '*']))
}
