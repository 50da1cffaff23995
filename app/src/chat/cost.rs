//! What the chat has cost so far.

use leptos::prelude::*;
use skilldock_viewmodel::{format, usage};

use crate::state::StreamState;

/// The chat's estimated cost.
#[component]
pub fn ChatCost(stream: StreamState) -> impl IntoView {
    let totals = Memo::new(move |_| stream.transcript.read().usage);
    let cost = move || {
        let totals = totals.get();
        let mut label = format!("Estimated cost of this chat: {}.", format::estimated_cost(totals.known_cost()?));
        label.extend(usage::unpriced_note(&totals).map(|note| format!(" {note}")));
        let title = label.clone();
        Some(view! { <div class="chat-cost" role="img" aria-label=label title=title>{usage::cost(&totals)}</div> })
    };
    cost.into_any()
}
