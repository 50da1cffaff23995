//! Markdown on the page: a typed tree turned into elements, never into HTML text.

mod code;
mod copy;
mod tree;

use leptos::prelude::*;
use skilldock_viewmodel::markdown::{Stream, parse};

pub use code::span_view;
pub use copy::CopyButton;
use tree::{block_view, blocks_view};

/// Finished blocks are listed in batches, so that a new one is not compared with all before it.
const BATCH: usize = 32;

#[component]
pub fn Markdown(text: String) -> impl IntoView {
    view! { <div class="markdown">{blocks_view(&parse(&text), true)}</div> }
}

/// Draws each finished block once, and only the open one again as the text grows.
#[component]
pub fn StreamingMarkdown(#[prop(into)] text: Signal<String>) -> impl IntoView {
    let stream = Memo::new_owning(move |stream: Option<Stream>| {
        let mut stream = stream.unwrap_or_default();
        stream.update(&text.read());
        (stream, true)
    });
    let restarts = Memo::new(move |_| stream.read().restarts());
    let finished = Memo::new(move |_| stream.read().finished().len());
    let batches = Memo::new(move |_| finished.get().div_ceil(BATCH));

    let block = move |index: usize| stream.read_untracked().finished().get(index).map(|block| block_view(block, true));
    let batch = move |(_, batch): (usize, usize)| {
        let end = Memo::new(move |_| finished.get().min((batch + 1) * BATCH));
        view! { <For each=move || batch * BATCH..end.get() key=|index| *index children=block /> }
    };
    let keys = move || {
        let restarts = restarts.get();
        (0..batches.get()).map(move |batch| (restarts, batch))
    };
    view! {
        <div class="markdown">
            <For each=keys key=|key| *key children=batch />
            {move || blocks_view(stream.read().open(), false)}
        </div>
    }
}
