//! The element for each node of the tree.

use leptos::prelude::*;
use skilldock_viewmodel::intents::Destination;
use skilldock_viewmodel::markdown::{Align, Block, Cell, Inline};

use super::code::whole_code_view;

/// A run of blocks. Code gets its colours only once it is `finished`.
pub fn blocks_view(blocks: &[Block], finished: bool) -> Vec<AnyView> {
    blocks.iter().enumerate().map(|(index, block)| block_view(block, finished || index + 1 < blocks.len())).collect()
}

/// One block.
pub fn block_view(block: &Block, finished: bool) -> AnyView {
    match block {
        Block::Paragraph(content) => view! { <p>{inlines_view(content)}</p> }.into_any(),
        Block::Bare(content) => inlines_view(content).into_any(),
        // The page's own title is the first level.
        Block::Heading { level: 1 | 2, content } => view! { <h2>{inlines_view(content)}</h2> }.into_any(),
        Block::Heading { level: 3, content } => view! { <h3>{inlines_view(content)}</h3> }.into_any(),
        Block::Heading { content, .. } => view! { <h4>{inlines_view(content)}</h4> }.into_any(),
        Block::Code { language, code } => whole_code_view(language, code, finished),
        Block::Quote(blocks) => view! { <blockquote>{blocks_view(blocks, finished)}</blockquote> }.into_any(),
        Block::List { start, items } => list_view(*start, items_view(items, finished)),
        Block::Table { columns, head, rows } => table_view(columns, head, rows_view(columns, rows)),
        Block::Rule => view! { <hr /> }.into_any(),
    }
}

/// A list around `items`, numbered if it has a `start`.
pub fn list_view(start: Option<u64>, items: AnyView) -> AnyView {
    match start {
        Some(start) => view! { <ol start=start.to_string()>{items}</ol> }.into_any(),
        None => view! { <ul>{items}</ul> }.into_any(),
    }
}

/// The items of a list.
pub fn items_view(items: &[Vec<Block>], finished: bool) -> AnyView {
    items.iter().map(|blocks| view! { <li>{blocks_view(blocks, finished)}</li> }).collect_view().into_any()
}

fn row_view(columns: &[Align], cells: &[Cell], is_head: bool) -> AnyView {
    let cell = |(cell, align): (&Cell, &Align)| {
        let class = match align {
            Align::Start => "align-start",
            Align::Center => "align-center",
            Align::End => "align-end",
        };
        // An empty corner heads nothing.
        if is_head && !cell.is_empty() {
            view! { <th class=class scope="col">{inlines_view(cell)}</th> }.into_any()
        } else {
            view! { <td class=class>{inlines_view(cell)}</td> }.into_any()
        }
    };
    view! { <tr>{cells.iter().zip(columns).map(cell).collect_view()}</tr> }.into_any()
}

/// The rows of a table's body.
pub fn rows_view(columns: &[Align], rows: &[Vec<Cell>]) -> AnyView {
    rows.iter().map(|cells| row_view(columns, cells, false)).collect_view().into_any()
}

/// A table around `rows`.
pub fn table_view(columns: &[Align], head: &[Cell], rows: AnyView) -> AnyView {
    view! {
        <div class="markdown-table" role="group" aria-label="Table" tabindex="0">
            <table>
                <thead>{row_view(columns, head, true)}</thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// A run of text with its emphasis and links.
pub fn inlines_view(inlines: &[Inline]) -> Vec<AnyView> {
    inlines.iter().map(inline_view).collect()
}

fn inline_view(inline: &Inline) -> AnyView {
    match inline {
        Inline::Text(text) => text.clone().into_any(),
        Inline::Code(code) => view! { <code>{code.clone()}</code> }.into_any(),
        Inline::Emphasis(content) => view! { <em>{inlines_view(content)}</em> }.into_any(),
        Inline::Strong(content) => view! { <strong>{inlines_view(content)}</strong> }.into_any(),
        Inline::Strikethrough(content) => view! { <del>{inlines_view(content)}</del> }.into_any(),
        Inline::Link { href, content } => {
            let outside = Destination::of(href) != Some(Destination::Page);
            view! {
                <a
                    href=href.clone()
                    title=href.clone()
                    target=outside.then_some("_blank")
                    rel=outside.then_some("noopener noreferrer")
                >
                    {inlines_view(content)}
                </a>
            }
            .into_any()
        }
        Inline::Image { src, alt } => view! { <img src=src.clone() alt=alt.clone() loading="lazy" /> }.into_any(),
        Inline::LocalImage { path, alt } => super::image::local_image(path, alt),
        Inline::Math { source, is_block } => super::math::math_view(source, *is_block),
        Inline::Task { done } => {
            let label = if *done { "Done" } else { "Not done" };
            view! { <input type="checkbox" disabled checked=*done aria-label=label /> }.into_any()
        }
        Inline::Break => view! { <br /> }.into_any(),
    }
}
