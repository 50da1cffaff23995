//! A long block that is still growing. Only its last piece is drawn again.

use leptos::prelude::*;
use skilldock_viewmodel::markdown::{Block, Stream};

use super::code::code_view;
use super::tree::{inlines_view, items_view, list_view, rows_view, table_view};

/// The browser lays out a whole list or table for each new row, so after this many pieces another one begins.
const PIECES_AN_ELEMENT: usize = 8;

/// The block at `index`, if the stream has cut it.
pub fn long_block_view(stream: Memo<Stream>, index: usize) -> Option<AnyView> {
    let first = stream.read_untracked().pieces(index).first()?.clone();
    let count = Memo::new(move |_| stream.read().pieces(index).len());
    let finished = Memo::new(move |_| index < stream.read().finished().len());
    let is_open = move |number: usize| !finished.get() && number + 1 == count.get();
    let piece = move |number: usize| {
        if is_open(number) {
            stream.track();
        }
        stream.read_untracked().pieces(index).get(number).cloned()
    };
    let content = move |number: usize| {
        // Without this memo, each new piece would have all before it drawn again.
        let piece = Memo::new(move |_| (piece(number), is_open(number)));
        let draw = move || match &*piece.read() {
            (Some(Block::Paragraph(inlines)), _) => {
                view! { <span class="piece">{inlines_view(inlines)}</span> }.into_any()
            }
            (Some(Block::List { items, .. }), is_open) => items_view(items, !is_open),
            (Some(Block::Table { columns, rows, .. }), _) => rows_view(columns, rows),
            _ => ().into_any(),
        };
        draw.into_any()
    };
    let pieces = move |from: usize, most: usize| {
        let end = Memo::new(move |_| count.get().min(from.saturating_add(most)));
        view! { <For each=move || from..end.get() key=|number| *number children=content /> }.into_any()
    };
    let elements = move |draw: Callback<usize, AnyView>| {
        let starts = move || (0..count.get()).step_by(PIECES_AN_ELEMENT);
        let element = move |from: usize| match from {
            0 => draw.run(from),
            _ => view! { <div class="markdown-batch continued">{draw.run(from)}</div> }.into_any(),
        };
        view! { <For each=starts key=|from| *from children=element /> }.into_any()
    };
    let items_before = move |number: usize| -> u64 {
        let items = |piece: &Block| if let Block::List { items, .. } = piece { items.len() as u64 } else { 0 };
        stream.read_untracked().pieces(index).iter().take(number).map(items).sum()
    };
    Some(match first {
        Block::Code { language, .. } => {
            let code = move |number| match piece(number) {
                Some(Block::Code { code, .. }) => code,
                _ => String::new(),
            };
            code_view(language, count.into(), Callback::new(code), finished.into())
        }
        Block::List { start, .. } => elements(Callback::new(move |from| {
            list_view(start.map(|start| start + items_before(from)), pieces(from, PIECES_AN_ELEMENT))
        })),
        Block::Table { columns, head, .. } => {
            elements(Callback::new(move |from| table_view(&columns, &head, pieces(from, PIECES_AN_ELEMENT))))
        }
        _ => view! { <p>{pieces(0, usize::MAX)}</p> }.into_any(),
    })
}
