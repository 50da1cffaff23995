//! Comparing and shortening what people and manifests say.

use skilldock_base::text::one_line;
use url::Url;

/// The same for texts that differ only in case, spacing or the style of apostrophe.
pub(crate) fn folded(text: &str) -> String {
    one_line(text).to_lowercase().replace('’', "'")
}

/// As [`folded`], and whatever the final punctuation.
pub(crate) fn command_key(text: &str) -> String {
    folded(text).trim_end_matches([' ', '.', '!', '?', ',', ';', ':', '…', '。', '！', '？', '؟', '।']).to_owned()
}

pub(crate) fn clipped(text: &str, chars: usize) -> String {
    text.char_indices().nth(chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// A browser reads `//host` and `/\host` as another site, and skips tabs and line breaks.
pub(crate) fn is_page_path(href: &str) -> bool {
    href.starts_with('/') && !href.starts_with("//") && !href.contains(|c: char| c == '\\' || c.is_control())
}

pub(crate) fn safe_href(href: &str) -> Option<String> {
    if is_page_path(href) {
        return Some(href.to_owned());
    }
    Url::parse(href).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto")).map(String::from)
}
