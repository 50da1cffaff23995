//! Which addresses may become links.

use super::Inline;
use crate::applets::AppletLink;

/// How many spans of code, emphasis and text the label of a loose link may have.
const MAX_LABEL_SPANS: usize = 8;

/// Whether an address may become a link.
pub(crate) fn is_allowed(address: &str) -> bool {
    let has_scheme = |scheme: &str| address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
    is_same_origin(address) || ["http://", "https://", "mailto:"].into_iter().any(has_scheme)
}

/// Whether an address stays on this origin. Browsers read `//host` and `/\host` as another, and drop tabs and newlines
/// before they look.
pub(crate) fn is_same_origin(address: &str) -> bool {
    address.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']) && !rest.contains(char::is_control))
}

/// The path of a file that an address names, as models write one. It has an extension, and is not the server's own.
pub(super) fn local_file(address: &str) -> Option<String> {
    let path = ["file://", "sandbox:"].iter().find_map(|scheme| address.strip_prefix(scheme)).unwrap_or(address);
    let is_elsewhere = ["//", "/api/", "/pkg/", "/favicon.", "www."].iter().any(|start| path.starts_with(start));
    let is_plain = !path.contains([':', '?', '#', '\\']) && !path.contains(char::is_control);
    let (_, extension) = path.rsplit_once('.').filter(|_| is_plain && !is_elsewhere)?;
    let is_extension = (1..=8).contains(&extension.len()) && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_extension.then(|| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
}

/// A link to an applet is written again, so that the browser reads it as the page does.
pub(super) fn link(address: &str, content: Vec<Inline>) -> Inline {
    Inline::Link { href: AppletLink::parse(address).map_or_else(|| address.to_owned(), |link| link.href()), content }
}

/// Appends `text`, with the links to applets that Markdown passed over because their address has a space.
pub(super) fn push_text(mut text: &str, inlines: &mut Vec<Inline>) {
    while let Some(label_end) = text.find("](/?applet=") {
        let rest = &text[label_end + 2..];
        let mut open = 1;
        let is_last_bracket = |letter: char| {
            open += i32::from(letter == '(') - i32::from(letter == ')');
            open == 0
        };
        let Some(end) = rest.find(is_last_bracket) else { break };
        let address = rest[..end].trim_end();
        let untitled = address.strip_suffix('"').and_then(|address| address.rsplit_once(" \""));
        match take_label(&text[..label_end], inlines) {
            Some(label) => inlines.push(link(untitled.map_or(address, |(address, _)| address), label)),
            None => push_linked(&text[..label_end + end + 3], inlines),
        }
        text = &rest[end + 1..];
    }
    push_linked(text, inlines);
}

/// Takes what follows the last `[`, which is in `text` or in the spans before it.
fn take_label(text: &str, inlines: &mut Vec<Inline>) -> Option<Vec<Inline>> {
    let span = |text: &str| (!text.is_empty()).then(|| Inline::Text(text.to_owned()));
    if let Some((before, label)) = text.rsplit_once('[') {
        let label = span(label)?;
        push_linked(before, inlines);
        return Some(vec![label]);
    }
    let is_plain = |inline: &Inline| matches!(inline, Inline::Text(_) | Inline::Code(_));
    let fits_label = |(_, inline): &(usize, &Inline)| match inline {
        Inline::Emphasis(content) | Inline::Strong(content) => content.iter().all(is_plain),
        other => is_plain(other),
    };
    let mut spans = inlines.iter().enumerate().rev().take(MAX_LABEL_SPANS).take_while(fits_label);
    let (start, before, first) = spans.find_map(|(index, inline)| match inline {
        Inline::Text(text) => text.rsplit_once('[').map(|(before, first)| (index, span(before), span(first))),
        _ => None,
    })?;
    let label = first.into_iter().chain(inlines.drain(start..).skip(1)).chain(span(text)).collect();
    inlines.extend(before);
    Some(label)
}

/// Appends `text`, with the web addresses in it as links.
fn push_linked(text: &str, inlines: &mut Vec<Inline>) {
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
