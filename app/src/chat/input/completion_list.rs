//! The list above the composer. The focus stays in the field.

use leptos::prelude::*;
use skilldock_protocol::{InputItem, IntentPermission};
use skilldock_viewmodel::composer::Suggestion;
use skilldock_viewmodel::format;
use skilldock_viewmodel::intents::Command;

use super::completer::{Completer, LIST_ID, option_id};
use crate::ui::{Icon, IconName, marked};

/// The list of completions above the composer.
#[component]
pub fn CompletionList(completer: Completer) -> impl IntoView {
    let list = move || {
        let (commands, suggestions) = (completer.commands.try_get()?, completer.suggestions.try_get()?);
        let (class, label) = match suggestions.first() {
            _ if !commands.is_empty() => ("completions commands", "Commands"),
            None => return None,
            Some(first) if first.tokens.is_some() => ("completions", "Matching skills"),
            // An MCP prompt's item names no file.
            Some(Suggestion { item: InputItem::File { path: None, .. }, .. }) => ("completions", "Matching prompts"),
            Some(_) => ("completions", "Matching files"),
        };
        let cells = commands.into_iter().map(command_cells).chain(suggestions.into_iter().map(suggestion_cells));
        let rows: Vec<AnyView> = cells.enumerate().map(|(index, cells)| row(completer, index, cells)).collect();
        Some(view! {
            <div
                id=LIST_ID
                class=class
                role="listbox"
                tabindex="0"
                aria-label=label
                on:mousedown=|event| event.prevent_default()
            >
                {rows}
            </div>
        })
    };
    list.into_any()
}

fn command_cells(Command { label, description, panel_title, permission, .. }: Command) -> AnyView {
    let (class, mark) = match permission {
        IntentPermission::Read => ("badge", "read"),
        IntentPermission::Write => ("badge warning", "write"),
    };
    view! {
        <span class="completion-name">{label}</span>
        <span class="completion-detail">{description}</span>
        <span class="command-panel">{panel_title}</span>
        <span class=class>{mark}</span>
    }
    .into_any()
}

fn suggestion_cells(suggestion: Suggestion) -> AnyView {
    let Suggestion { label, detail, tokens, .. } = suggestion;
    let name = marked(label.pieces());
    let icon = if tokens.is_some() { IconName::Sparkles } else { IconName::File };
    let cost = tokens.map(|tokens| format!("~{} tokens", format::tokens(tokens.into())));
    view! {
        <Icon name=icon />
        <span class="completion-name">{name}</span>
        <span class="completion-detail">{detail}</span>
        <span class="completion-cost">{cost}</span>
    }
    .into_any()
}

fn row(completer: Completer, index: usize, cells: AnyView) -> AnyView {
    view! {
        <div
            id=option_id(index)
            class="completion"
            role="option"
            aria-selected=move || if completer.active.get() == index { "true" } else { "false" }
            on:mousemove=move |_| completer.active.set(index)
            on:click=move |_| completer.choose(index)
        >
            {cells}
        </div>
    }
    .into_any()
}
