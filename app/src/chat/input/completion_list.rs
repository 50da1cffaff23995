//! The list above the composer. The focus stays in the field.

use leptos::prelude::*;
use skilldock_viewmodel::composer::Suggestion;
use skilldock_viewmodel::format;

use super::completer::{Completer, LIST_ID, option_id};
use crate::icons::{Icon, IconName};

#[component]
pub fn CompletionList(completer: Completer) -> impl IntoView {
    let list = move || {
        let suggestions = completer.suggestions.get();
        let label = if suggestions.first()?.tokens.is_some() { "Matching skills" } else { "Matching files" };
        let rows: Vec<AnyView> =
            suggestions.into_iter().enumerate().map(|(index, suggestion)| row(completer, index, suggestion)).collect();
        Some(view! {
            <div
                id=LIST_ID
                class="completions"
                role="listbox"
                aria-label=label
                on:mousedown=|event| event.prevent_default()
            >
                {rows}
            </div>
        })
    };
    list.into_any()
}

fn row(completer: Completer, index: usize, suggestion: Suggestion) -> AnyView {
    let Suggestion { label, detail, tokens, .. } = suggestion;
    let piece = |(text, matched): (&str, bool)| {
        let text = text.to_owned();
        if matched { view! { <mark>{text}</mark> }.into_any() } else { text.into_any() }
    };
    let name: Vec<AnyView> = label.pieces().into_iter().map(piece).collect();
    let icon = if tokens.is_some() { IconName::Sparkles } else { IconName::File };
    let cost = tokens.map(|tokens| format!("~{} tokens", format::tokens(tokens.into())));
    view! {
        <div
            id=option_id(index)
            class="completion"
            role="option"
            aria-selected=move || if completer.active.get() == index { "true" } else { "false" }
            on:mousemove=move |_| completer.active.set(index)
            on:click=move |_| completer.choose(index)
        >
            <Icon name=icon />
            <span class="completion-name">{name}</span>
            <span class="completion-detail">{detail}</span>
            <span class="completion-cost">{cost}</span>
        </div>
    }
    .into_any()
}
