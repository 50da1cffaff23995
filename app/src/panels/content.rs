//! Each kind of panel content as elements, never as HTML text.

use leptos::prelude::*;
use skilldock_protocol::{BoardColumn, PanelBody, PanelItem};

use super::items::Items;
use super::pane::PanelState;
use crate::ui::Markdown;

/// What must change for the body to be drawn again. Items follow the content one by one, and so keep the focus.
#[derive(Clone, PartialEq)]
enum Shape {
    Empty(String),
    Text(String),
    Markdown(String),
    Table(Vec<String>, Vec<Vec<String>>),
    List,
    Board(Vec<String>),
}

fn is_empty(body: &PanelBody) -> bool {
    match body {
        PanelBody::Text { text } | PanelBody::Markdown { text } => text.trim().is_empty(),
        PanelBody::List { items } => items.is_empty(),
        PanelBody::Table { rows, .. } => rows.is_empty(),
        PanelBody::Board { columns } => columns.iter().all(|column| column.items.is_empty()),
    }
}

/// A panel's content.
#[component]
pub fn Body(pane: PanelState) -> impl IntoView {
    let shape = Memo::new(move |_| {
        let content = pane.content.get()?;
        Some(match content.body {
            body if is_empty(&body) => Shape::Empty(content.empty_text.unwrap_or_else(|| "Nothing here yet.".into())),
            PanelBody::Text { text } => Shape::Text(text),
            PanelBody::Markdown { text } => Shape::Markdown(text),
            PanelBody::Table { columns, rows } => Shape::Table(columns, rows),
            PanelBody::List { .. } => Shape::List,
            PanelBody::Board { columns } => Shape::Board(columns.into_iter().map(|column| column.title).collect()),
        })
    });
    let draw = move |shape: Shape| match shape {
        Shape::Empty(text) => view! { <p class="panel-empty">{text}</p> }.into_any(),
        Shape::Text(text) => view! { <p class="panel-text">{text}</p> }.into_any(),
        Shape::Markdown(text) => view! { <Markdown text /> }.into_any(),
        Shape::Table(columns, rows) => table(columns, rows),
        Shape::List => view! { <Items pane items=items_of(pane, 0) /> }.into_any(),
        Shape::Board(titles) => {
            let columns = titles.into_iter().enumerate().map(|(index, title)| board_column(pane, index, title));
            view! { <div class="panel-board">{columns.collect_view()}</div> }.into_any()
        }
    };
    (move || shape.get().map(draw)).into_any()
}

fn items_of(pane: PanelState, column: usize) -> Memo<Vec<PanelItem>> {
    Memo::new(move |_| match pane.content.read().as_ref().map(|content| &content.body) {
        Some(PanelBody::List { items }) => items.clone(),
        Some(PanelBody::Board { columns }) => {
            columns.get(column).map(|BoardColumn { items, .. }| items.clone()).unwrap_or_default()
        }
        _ => Vec::new(),
    })
}

fn board_column(pane: PanelState, index: usize, title: String) -> AnyView {
    let items = items_of(pane, index);
    let label = title.clone();
    view! {
        <div class="panel-column" role="group" aria-label=label>
            <h2>{title}" "<span class="badge">{move || items.read().len()}</span></h2>
            <Items pane items />
        </div>
    }
    .into_any()
}

fn table(columns: Vec<String>, rows: Vec<Vec<String>>) -> AnyView {
    let row = |cells: Vec<String>| view! { <tr>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> };
    let headings = columns.into_iter().map(|title| view! { <th scope="col">{title}</th> }).collect_view();
    view! {
        <div class="markdown">
            <div class="markdown-table" tabindex="0">
                <table>
                    <thead><tr>{headings}</tr></thead>
                    <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
        </div>
    }
    .into_any()
}
