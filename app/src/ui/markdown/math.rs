//! A formula. It shows as its source until the code that typesets it has come, and if it cannot be typeset.

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_viewmodel::markdown::mathml;

use crate::parts::part;

part!(static TYPESET: Part<(String, bool)> = |(source, is_block)| typeset(&source, is_block), in math);

/// A formula. It shows as its source until the code that typesets it has come.
pub fn math_view(source: &str, is_block: bool) -> AnyView {
    let (source, is_loaded) = (source.trim().to_owned(), RwSignal::new(false));
    Effect::new(move || spawn_local(async move { _ = is_loaded.try_set(TYPESET.load().await) }));
    let draw =
        move || if is_loaded.get() { TYPESET.view((source.clone(), is_block)) } else { as_source(&source, is_block) };
    draw.into_any()
}

fn typeset(source: &str, is_block: bool) -> AnyView {
    match mathml(source, is_block) {
        Some(markup) => view! { <span class="math" class:is-block=is_block inner_html=markup></span> }.into_any(),
        None => as_source(source, is_block),
    }
}

fn as_source(source: &str, is_block: bool) -> AnyView {
    let sign = if is_block { "$$" } else { "$" };
    view! { <span class="math-source" class:is-block=is_block>{format!("{sign}{source}{sign}")}</span> }.into_any()
}
