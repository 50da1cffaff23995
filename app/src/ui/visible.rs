//! Text that a person must be able to check: nothing in it may hide or change its order.

use leptos::prelude::*;

/// Whether `character` shows as nothing or as a plain space, or steers the text around it.
fn is_hidden(character: char) -> bool {
    match character {
        '\n' | '\t' | ' '..='~' => false,
        // Blank, though Unicode counts them as letters, marks or symbols.
        '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' => true,
        '\u{2800}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{ffa0}' | '\u{e0100}'..='\u{e01ef}' => true,
        // Escaping leaves what is printable alone, and accents too if they follow a letter.
        _ => format!("a{character}").escape_debug().nth(1) == Some('\\'),
    }
}

/// `text`, with the code of each hidden character in its place.
pub fn visible(mut text: &str) -> AnyView {
    let mut parts = Vec::new();
    while let Some(start) = text.find(is_hidden) {
        let (plain, rest) = text.split_at(start);
        let (hidden, rest) = rest.split_at(rest.find(|character| !is_hidden(character)).unwrap_or(rest.len()));
        let codes: Vec<_> = hidden.chars().map(|character| format!("U+{:04X}", u32::from(character))).collect();
        if !plain.is_empty() {
            parts.push(plain.to_owned().into_any());
        }
        parts.push(view! { <mark class="hidden-character" title="Invisible text">{codes.join(" ")}</mark> }.into_any());
        text = rest;
    }
    if !text.is_empty() {
        parts.push(text.to_owned().into_any());
    }
    parts.into_any()
}
