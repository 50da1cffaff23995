//! The model's checklist.

use leptos::prelude::*;
use skilldock_protocol::{Block, TODO, TodoStatus, todo_items};

use crate::state::StreamState;

/// The list of the call at `index`, for as long as it is the turn's latest.
pub(super) fn checklist(stream: StreamState, seq: u64, index: usize) -> Option<AnyView> {
    let row = |(text, status): (&str, TodoStatus)| {
        let (class, label) = match status {
            TodoStatus::Pending => ("", "To do"),
            TodoStatus::InProgress => ("is-current", "In progress"),
            TodoStatus::Completed => ("is-done", "Done"),
        };
        view! { <li class=class><span role="img" aria-label=label></span>{text.to_owned()}</li> }.into_any()
    };
    let is_list = |block: &Block| matches!(block, Block::Tool { call, result: Some(result), .. } if call.name == TODO && result.ok);
    let rows = stream.with_turn(seq, |turn| match turn.blocks.get(index..)? {
        [Block::Tool { call, .. }, later @ ..] if !later.iter().any(is_list) => {
            Some(todo_items(&call.arguments)?.into_iter().map(row).collect::<Vec<_>>())
        }
        _ => None,
    })??;
    Some(view! { <ul class="checklist" aria-label="Checklist">{rows}</ul> }.into_any())
}
