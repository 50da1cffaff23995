//! Markdown on the page: a typed tree turned into elements, never into HTML text. Only checked MathML is.

mod code;
mod copy;
mod image;
mod long;
mod math;
mod tree;

use std::time::Duration;

use leptos::prelude::*;
use skilldock_viewmodel::markdown::{Stream, parse};

pub use code::span_view;
pub use copy::CopyButton;
pub use image::ImageSession;
use long::long_block_view;
use tree::{block_view, blocks_view};

/// Finished blocks are listed in batches, so that a new one is not compared, laid out or painted with all before it.
const BATCH: usize = 32;
/// Text that comes in a burst is drawn over several frames.
const BYTES_A_FRAME: usize = 2048;

/// A whole Markdown text.
#[component]
pub fn Markdown(text: String) -> impl IntoView {
    view! { <div class="markdown">{blocks_view(&parse(&text), true)}</div> }
}

/// Draws each finished block once, and only the open one again as the text grows.
#[component]
pub fn StreamingMarkdown(
    #[prop(into)] text: Signal<String>,
    /// The text will grow no more.
    #[prop(into)]
    is_whole: Signal<bool>,
) -> impl IntoView {
    let allowed = paced_length(text);
    let stream = Memo::new_owning(move |stream: Option<Stream>| {
        let (mut stream, allowed, is_whole) = (stream.unwrap_or_default(), allowed.get(), is_whole.get());
        let text = text.read();
        let shown = &text[..text.floor_char_boundary(allowed)];
        match is_whole && shown.len() == text.len() {
            true => stream.finish(shown),
            false => stream.update(shown),
        }
        (stream, true)
    });
    let restarts = Memo::new(move |_| stream.read().restarts());
    // A block that has been cut keeps its elements from then on, as a finished one does.
    let kept = Memo::new(move |_| {
        let stream = stream.read();
        stream.finished().len() + usize::from(!stream.pieces(stream.finished().len()).is_empty())
    });
    let batches = Memo::new(move |_| kept.get().div_ceil(BATCH));

    let block = move |index: usize| {
        let whole = || stream.read_untracked().finished().get(index).map(|block| block_view(block, true));
        long_block_view(stream, index).or_else(whole)
    };
    let batch = move |(_, batch): (usize, usize)| {
        let end = Memo::new(move |_| kept.get().min((batch + 1) * BATCH));
        let blocks = view! { <For each=move || batch * BATCH..end.get() key=|index| *index children=block /> };
        match batch {
            0 => blocks.into_any(),
            _ => view! { <div class="markdown-batch">{blocks.into_any()}</div> }.into_any(),
        }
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

/// Draws a sample that nobody sees. A browser compiles code when it first runs, which would hold up an answer's start.
pub fn warm_up_markdown() {
    const SAMPLE: &str = "# a\n\n**b** `c` [d](https://example.com)\n\n- e\n\n| f |\n|---|\n| g |\n";
    let draw = || blocks_view(&parse(SAMPLE), false);
    Effect::new(move || set_timeout(move || draw().rebuild(&mut draw().build()), Duration::ZERO));
}

/// How much of `text` to show: all of it, unless it has grown by more than a frame can draw.
fn paced_length(text: Signal<String>) -> Memo<usize> {
    let limit = RwSignal::new(BYTES_A_FRAME);
    let length = Memo::new(move |_| text.read().len().min(limit.get()));
    let is_waiting = StoredValue::new(false);
    Effect::new(move || {
        length.track();
        if !std::mem::replace(&mut *is_waiting.write_value(), true) {
            request_animation_frame(move || {
                if let Some(shown) = length.try_get_untracked() {
                    is_waiting.set_value(false);
                    limit.set(shown + BYTES_A_FRAME);
                }
            });
        }
    });
    length
}
