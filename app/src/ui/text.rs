//! Text that is long, or that a search has matched.

use leptos::prelude::*;
use skilldock_viewmodel::format::counted;

/// Plain text of any length, drawn a part at a time.
#[component]
pub fn LongText(text: String) -> impl IntoView {
    const PAGE_CHARS: usize = 100_000;
    let total = text.chars().count();
    let shown = RwSignal::new(PAGE_CHARS);
    view! {
        <pre class="tool-text" tabindex="0">{move || text.chars().take(shown.get()).collect::<String>()}</pre>
        {show_more("button show-more", shown, PAGE_CHARS, total, "character")}
    }
    .into_any()
}

/// A button that adds `step` to `shown`, for as long as that is less than `total`. `noun` is what they count.
pub fn show_more(
    class: &'static str,
    shown: RwSignal<usize>,
    step: usize,
    total: usize,
    noun: &'static str,
) -> AnyView {
    let left = move || total.saturating_sub(shown.get());
    view! {
        <button type="button" class=class hidden=move || left() == 0 on:click=move |_| *shown.write() += step>
            {move || format!("Show more ({} left)", counted(left(), noun))}
        </button>
    }
    .into_any()
}

/// Pieces of text, of which those that a search matched are marked.
pub fn marked(pieces: Vec<(&str, bool)>) -> Vec<AnyView> {
    let piece = |(text, matched): (&str, bool)| {
        let text = text.to_owned();
        if matched { view! { <mark>{text}</mark> }.into_any() } else { text.into_any() }
    };
    pieces.into_iter().map(piece).collect()
}

/// The start of a field's text, for the hidden copy that gives the field its height.
pub fn mirrored(text: &str) -> String {
    /// More than enough to fill a field at its tallest.
    const MIRRORED_CHARS: usize = 4000;
    text.chars().take(MIRRORED_CHARS).collect()
}
