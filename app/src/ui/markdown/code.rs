//! A block of code, with its language, a copy button and colours from the server.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::limits::MAX_HIGHLIGHT_BYTES;
use skilldock_protocol::{CodeKind, CodeSpan, calls};

use super::CopyButton;
use crate::transport::call;

const REMEMBERED_BLOCKS: usize = 64;
/// Code is coloured one piece a frame. A piece ends with the first line to reach this length.
const PIECE_BYTES: usize = 4096;

#[derive(PartialEq)]
struct Source {
    language: String,
    code: String,
}

/// Each run's kind, and the offset at which it ends.
type Colours = Arc<Vec<(CodeKind, usize)>>;

thread_local! {
    /// A block that is drawn again would flash without its colours.
    static RECENT: RefCell<VecDeque<(Source, Colours)>> = RefCell::default();
}

/// A block of code that is all there.
pub fn whole_code_view(language: &str, code: &str, finished: bool) -> AnyView {
    let mut pieces = vec![String::new()];
    for line in code.split_inclusive('\n') {
        match pieces.last_mut().filter(|piece| piece.len() < PIECE_BYTES) {
            Some(piece) => piece.push_str(line),
            None => pieces.push(line.to_owned()),
        }
    }
    let count = pieces.len();
    let piece = Callback::new(move |number: usize| pieces[number].clone());
    code_view(language.to_owned(), count.into(), piece, finished.into())
}

/// Code in `count` pieces of whole lines, each laid out by itself.
pub fn code_view(
    language: String,
    count: Signal<usize>,
    piece: Callback<usize, String>,
    finished: Signal<bool>,
) -> AnyView {
    let label = if language.is_empty() { "text".to_owned() } else { language.clone() };
    let pieces = move || untrack(|| (0..count.get()).map(|number| piece.run(number)).collect::<Vec<_>>());
    // The colours, with where each piece that shows them starts.
    let coloured = RwSignal::new((Colours::default(), Vec::<usize>::new()));
    if !language.is_empty() {
        Effect::new(move || {
            if finished.get() {
                spawn_local(colour(language.clone(), pieces(), coloured));
            }
        });
    }
    let piece_view = move |number: usize| {
        let drawn = Memo::new(move |_| (piece.run(number), coloured.read().1.get(number).copied()));
        let content = move || match drawn.get() {
            (code, Some(start)) => spans_view(&coloured.read_untracked().0, &code, start..start + code.len()),
            (code, None) => code.into_any(),
        };
        view! { <span class="piece">{content}</span> }.into_any()
    };
    view! {
        <div class="code-block">
            <div class="code-header">
                <span>{label}</span>
                <CopyButton text=Callback::new(move |()| pieces().concat()) label="Copy code" />
            </div>
            <pre role="group" aria-label="Code" tabindex="0">
                <code>
                    <For each=move || 0..count.get() key=|number| *number children=piece_view />
                </code>
            </pre>
        </div>
    }
    .into_any()
}

async fn colour(language: String, pieces: Vec<String>, coloured: RwSignal<(Colours, Vec<usize>)>) {
    // Without an answer the code stays plain, and as readable as it was.
    let Some(colours) = load_colours(Source { language, code: pieces.concat() }).await else { return };
    coloured.try_set((colours, Vec::new()));
    let mut start = 0;
    for piece in pieces {
        if coloured.try_update(|(_, starts)| starts.push(start)).is_none() {
            return;
        }
        start += piece.len();
        let (reached, frame) = futures::channel::oneshot::channel();
        request_animation_frame(move || _ = reached.send(()));
        _ = frame.await;
    }
}

async fn load_colours(source: Source) -> Option<Colours> {
    if !(1..=MAX_HIGHLIGHT_BYTES).contains(&source.code.len()) {
        return None;
    }
    let known = RECENT.with_borrow(|recent| Some(recent.iter().find(|(seen, _)| *seen == source)?.1.clone()));
    if known.is_some() {
        return known;
    }
    let colours = Arc::new(
        call(calls::HighlightRuns { language: source.language.clone(), code: source.code.clone() }).await.ok()?,
    );
    RECENT.with_borrow_mut(|recent| {
        recent.truncate(REMEMBERED_BLOCKS - 1);
        recent.push_front((source, colours.clone()));
    });
    Some(colours)
}

/// `code` is what lies at `place` in the text that `colours` describe.
fn spans_view(colours: &[(CodeKind, usize)], code: &str, place: Range<usize>) -> AnyView {
    let mut from = 0;
    let runs = &colours[colours.partition_point(|&(_, end)| end <= place.start)..];
    let span = |&(kind, end): &(CodeKind, usize)| {
        let to = end.min(place.end) - place.start;
        let text = code.get(std::mem::replace(&mut from, to)..to).filter(|text| !text.is_empty())?;
        Some(span_view(&CodeSpan { kind, text: text.to_owned() }))
    };
    runs.iter().map_while(span).collect::<Vec<_>>().into_any()
}

/// A run of code in its colour.
pub fn span_view(span: &CodeSpan) -> AnyView {
    let text = span.text.clone();
    let class = match span.kind {
        CodeKind::Plain => return text.into_any(),
        CodeKind::Comment => "code-comment",
        CodeKind::String => "code-string",
        CodeKind::Constant => "code-constant",
        CodeKind::Keyword => "code-keyword",
        CodeKind::Function => "code-function",
        CodeKind::Type => "code-type",
        CodeKind::Inserted => "code-inserted",
        CodeKind::Deleted => "code-deleted",
    };
    view! { <span class=class>{text}</span> }.into_any()
}
