//! How much of the model's context the chat filled in its last turn.

use leptos::prelude::*;
use skilldock_viewmodel::format;

use crate::state::{SetupState, StreamState};

const NEARLY_FULL_PERCENT: u64 = 80;

/// A ring and figure for how full the context is.
#[component]
pub fn ContextMeter(stream: StreamState, setup: SetupState) -> impl IntoView {
    let filled = Memo::new(move |_| {
        let transcript = stream.transcript.read();
        let mut receipts = transcript.turns.iter().rev().filter_map(|turn| Some(&turn.outcome.as_ref()?.receipt));
        let receipt = receipts.find(|receipt| receipt.context_tokens > 0)?;
        Some((receipt.context_tokens, receipt.usage.as_ref().is_none_or(|usage| usage.estimated)))
    });
    let meter = move || {
        let (tokens, is_estimate) = filled.get()?;
        let size = setup.model.read().as_ref().and_then(|model| model.context_tokens).map(u64::from);
        let percent = size.and_then(|size| tokens.saturating_mul(100).checked_div(size));
        let used = format!("{}{}", if is_estimate { "~" } else { "" }, format::tokens(tokens));
        let (rest, of_size) = match size.map(format::tokens) {
            Some(size) => (format!(" / {size}"), format!(" of {size}")),
            None => (" tokens".to_owned(), String::new()),
        };
        let label = format!("Context: {used}{of_size} tokens{}", if is_estimate { ", estimated" } else { "" });
        let title = label.clone();
        let ring = percent.map(|percent| {
            view! {
                <svg class="icon" viewBox="0 0 16 16">
                    <circle cx="8" cy="8" r="5.5" />
                    <circle cx="8" cy="8" r="5.5" pathLength="100" stroke-dasharray=format!("{percent} 100") />
                </svg>
            }
        });
        let class = if percent >= Some(NEARLY_FULL_PERCENT) { "context-meter nearly-full" } else { "context-meter" };
        Some(view! {
            <div class=class role="img" aria-label=label title=title>
                {ring}
                <span>{used}<span class="context-size">{rest}</span></span>
            </div>
        })
    };
    meter.into_any()
}
