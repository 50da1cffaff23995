//! A fetched body as text for the model.

use encoding_rs::Encoding;
use htmd::HtmlToMarkdown;
use skilldock_base::text::{decode, is_binary};

/// The converter goes down the tree by recursion, so both the tree and the stack have to be bounded.
const MAX_TAGS: usize = 30_000;
const STACK_BYTES: usize = 512 << 20;
const SKIPPED_TAGS: [&str; 7] = ["iframe", "img", "noscript", "script", "style", "svg", "template"];

/// HTML becomes Markdown. None for what is not text. It blocks.
pub(super) fn text_of(content_type: &str, body: &[u8]) -> Option<String> {
    let content_type = content_type.to_ascii_lowercase();
    let charset = content_type.split_once("charset=").map(|(_, name)| name.trim_matches(['"', ';', ' ']));
    let text = match charset.and_then(|name| Encoding::for_label(name.as_bytes())) {
        Some(encoding) => encoding.decode(body).0.into_owned(),
        None => decode(body).text.into_owned(),
    };
    if is_binary(&text) || text.starts_with("%PDF-") {
        return None;
    }
    if !content_type.contains("html") {
        return Some(text);
    }
    let end = text.match_indices('<').nth(MAX_TAGS).map(|(at, _)| at);
    let convert = move || {
        let converter = HtmlToMarkdown::builder().skip_tags(SKIPPED_TAGS.into()).build();
        let markdown = converter.convert(&text[..end.unwrap_or(text.len())]).ok()?;
        Some(markdown + if end.is_some() { "\n\n[The rest of the page is left out.]" } else { "" })
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(convert).ok()?.join().ok()?
}
