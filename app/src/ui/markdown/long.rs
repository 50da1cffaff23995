//! A long block that is still growing. It is one element, in which only the last piece is drawn again.

use leptos::prelude::*;
use skilldock_viewmodel::markdown::{Block, Stream};

use super::code::code_view;
use super::tree::{inlines_view, items_view, list_view, rows_view, table_view};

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
    let pieces = move || view! { <For each=move || 0..count.get() key=|number| *number children=content /> }.into_any();
    Some(match first {
        Block::Code { language, .. } => {
            let code = move |number| match piece(number) {
                Some(Block::Code { code, .. }) => code,
                _ => String::new(),
            };
            code_view(language, count.into(), Callback::new(code), finished.into())
        }
        Block::List { start, .. } => list_view(start, pieces()),
        Block::Table { columns, head, .. } => table_view(&columns, &head, pieces()),
        _ => view! { <p>{pieces()}</p> }.into_any(),
    })
}
