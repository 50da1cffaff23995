//! The items of a list or of a board's column, and the buttons of actions.

use std::collections::HashMap;

use leptos::prelude::*;
use skilldock_protocol::PanelItem;
use skilldock_viewmodel::applets::AppletLink;
use skilldock_viewmodel::intents::Destination;

use super::pane::{ClickedAction, PanelState};

/// The items of a list, or of a board's column.
#[component]
pub fn Items(pane: PanelState, items: Memo<Vec<PanelItem>>) -> impl IntoView {
    // An item has no id, so it is known by all that it holds, and by how many of its like come before it.
    let keyed = move || {
        let mut seen = HashMap::<String, usize>::new();
        let with_key = |item: PanelItem| {
            let json = serde_json::to_string(&item).unwrap_or_default();
            let count = *seen.entry(json.clone()).and_modify(|count| *count += 1).or_default();
            ((json, count), item)
        };
        items.get().into_iter().map(with_key).collect::<Vec<_>>()
    };
    view! {
        <ul class="panel-items">
            <For each=keyed key=|(key, _)| key.clone() children=move |(_, item)| item_row(pane, item) />
        </ul>
    }
    .into_any()
}

fn item_row(pane: PanelState, PanelItem { text, detail, href, done, actions }: PanelItem) -> AnyView {
    let button = |action| action_button(pane, ClickedAction { action, subject: Some(text.clone()) });
    let buttons = actions.into_iter().map(button).collect::<Vec<_>>();
    view! {
        <li class="panel-item" class:is-done=done>
            <div class="panel-item-text">
                {item_title(pane, text, href)}
                {done.then(|| view! { <span class="visually-hidden">" (done)"</span> })}
                {detail.map(|detail| view! { <small>{detail}</small> })}
            </div>
            <div class="panel-item-actions">{buttons}</div>
        </li>
    }
    .into_any()
}

fn item_title(pane: PanelState, text: String, href: Option<String>) -> AnyView {
    let Some((destination, href)) = href.and_then(|href| Some((Destination::of(&href)?, href))) else {
        return view! { <span class="panel-item-title">{text}</span> }.into_any();
    };
    let outside = destination == Destination::NewTab;
    let stays_in_dock = AppletLink::parse(&href).is_some();
    let on_click = move |_| {
        if stays_in_dock {
            return;
        }
        pane.focus();
        if !outside {
            pane.chat.dock.sheet_open.set(false);
        }
    };
    view! {
        <a
            class="panel-item-title"
            href=href.clone()
            title=href.clone()
            target=outside.then_some("_blank")
            rel=outside.then_some("noopener noreferrer")
            on:click=on_click
        >
            {text}
        </a>
    }
    .into_any()
}

/// The button of a panel's action.
pub fn action_button(pane: PanelState, request: ClickedAction) -> AnyView {
    let (name, label) = (request.name(), request.action.label.clone());
    view! {
        <button type="button" class="button panel-action" aria-label=name on:click=move |_| pane.begin(request.clone())>
            {label}
        </button>
    }
    .into_any()
}
