//! Text for a Markdown file, where it must stay text: no HTML, no image, no heading of the file's own, no open fence.

use pulldown_cmark::{BrokenLink, Event, HeadingLevel, Options, Parser, Tag};

const SPECIAL: &str = "\\`*_[]<>#|&";
/// Escaping HTML can bring Markdown within it to light.
const PASSES: usize = 3;

/// A title or a name, made harmless for an export.
pub fn exported_line(text: &str) -> String {
    let (line, mut escaped) = (text.split_whitespace().collect::<Vec<_>>().join(" "), String::new());
    for (at, letter) in line.char_indices() {
        let is_within_word = letter == '_'
            && line[..at].ends_with(char::is_alphanumeric)
            && line[at + 1..].starts_with(char::is_alphanumeric);
        escaped.extend((SPECIAL.contains(letter) && !is_within_word).then_some('\\').into_iter().chain([letter]));
    }
    escaped
}

/// What a person wrote, for an export. It is no Markdown, so it is fenced if it could be taken for some.
pub fn exported_text(text: &str) -> String {
    let is_prose = |event: Event| {
        matches!(event, Event::Text(_) | Event::SoftBreak | Event::Start(Tag::Paragraph) | Event::End(_))
    };
    if !text.contains(['\\', '[', '&']) && Parser::new_ext(text, Options::ENABLE_TABLES).all(is_prose) {
        text.to_owned()
    } else {
        fenced("text", text)
    }
}

/// A model's Markdown, for an export. It keeps its formatting where that can be made harmless.
pub fn exported_answer(answer: &str) -> String {
    let mut text = answer.trim_end().to_owned();
    for _ in 0..PASSES {
        let Some(mut insertions) = insertions_for(&text) else { break };
        if insertions.is_empty() {
            return text;
        }
        insertions.sort();
        let (mut fixed, mut done) = (String::new(), 0);
        for (at, insertion) in insertions {
            fixed.extend([&text[done..at], &insertion]);
            done = at;
        }
        text = fixed + &text[done..];
    }
    fenced("markdown", answer)
}

/// What to insert where, or None if that is not enough.
fn insertions_for(text: &str) -> Option<Vec<(usize, String)>> {
    // Another answer may define what a reference leads to.
    let defined = |_: BrokenLink| Some(("".into(), "".into()));
    let (followed, mut insertions) = (format!("{text}\n\n## Next"), Vec::new());
    for (event, place) in
        Parser::new_with_broken_link_callback(&followed, Options::ENABLE_TABLES, Some(defined)).into_offset_iter()
    {
        let Some(own) = text.get(place.start..place.end.min(text.len())) else { continue };
        match event {
            Event::Html(_) | Event::InlineHtml(_) => {
                insertions.extend(own.match_indices('<').map(|(at, _)| (place.start + at, "\\".to_owned())));
            }
            Event::Start(Tag::Image { .. }) => insertions.push((place.start, "\\".to_owned())),
            Event::Start(Tag::Link { dest_url, .. })
                if ["javascript:", "data:"].iter().any(|it| dest_url.trim().to_lowercase().starts_with(it)) =>
            {
                return None;
            }
            Event::Start(Tag::Heading { level: HeadingLevel::H1 | HeadingLevel::H2, .. }) => {
                insertions.push((own.starts_with('#').then_some(place.start)?, "##".to_owned()));
            }
            Event::Start(Tag::CodeBlock(_)) if place.end == followed.len() => {
                insertions.push((
                    text.len(),
                    format!("\n{}", &own[..own.find(|it| it != '`' && it != '~').unwrap_or(own.len())]),
                ));
            }
            _ => {}
        }
    }
    Some(insertions)
}

/// The fence is longer than any run of backticks inside, so the text cannot close it.
pub fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}
