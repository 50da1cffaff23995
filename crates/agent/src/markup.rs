//! Text in a prompt that can neither end its block nor add a line.

pub(crate) const SKILL_TAG: &str = "skill";

pub fn block(tag: &str, name: &str, text: &str) -> String {
    let text = escape_tags(text, |rest| closes(tag, rest));
    let line_end = if text.ends_with('\n') { "" } else { "\n" };
    format!("<{tag} name=\"{}\">\n{text}{line_end}</{tag}>", attribute(name))
}

pub(crate) fn attribute(text: &str) -> String {
    escape_line(&text.replace('"', "&quot;").replace('<', "&lt;").replace('>', "&gt;"))
}

/// Spells out whatever could end the line, or open or close a skill's block.
pub(crate) fn escape_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    escape_tags(&line, |rest| closes(SKILL_TAG, rest) || names(SKILL_TAG, rest))
}

pub(crate) fn add_paragraph(text: &mut String, paragraph: &str) {
    if !text.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}

/// Escapes each `<` whose following text `is_tag`.
fn escape_tags(text: &str, is_tag: impl Fn(&str) -> bool) -> String {
    let mut pieces = text.split('<');
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        escaped.push_str(if is_tag(piece) { "&lt;" } else { "<" });
        escaped.push_str(piece);
    }
    escaped
}

fn closes(tag: &str, text: &str) -> bool {
    text.trim_start_matches(is_unseen).strip_prefix('/').is_some_and(|rest| names(tag, rest))
}

/// A longer name, as in `</skills>`, is another tag.
fn names(tag: &str, text: &str) -> bool {
    text.trim_start_matches(is_unseen).split_at_checked(tag.len()).is_some_and(|(name, rest)| {
        name.eq_ignore_ascii_case(tag) && !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_')
    })
}

fn is_unseen(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}
