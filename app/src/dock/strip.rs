//! The row of tabs.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;

use super::Dock;
use crate::state::Tab;
use crate::ui::{Icon, IconName};

/// The dock's row of tabs.
#[component]
pub fn TabStrip(dock: Dock) -> impl IntoView {
    let tab_ids = move || dock.tabs.read().iter().map(|tab| tab.element_id("tab")).collect::<Vec<_>>().join(" ");
    view! {
        <div class="dock-head">
            // A tab list may hold tabs alone, so it owns them from outside and leaves their close buttons out.
            <div role="tablist" aria-label="Dock" aria-owns=tab_ids></div>
            <div class="dock-tabs">
                <For each=move || dock.tabs.get() key=Tab::clone children=move |tab| tab_button(dock, tab) />
            </div>
            <MaximiseButton dock />
            <button
                type="button"
                class="icon-button dock-back"
                aria-label="Back to the chat"
                title="Back to the chat"
                on:click=move |_| dock.close_sheet()
            >
                <Icon name=IconName::ChevronRight />
            </button>
        </div>
    }
    .into_any()
}

#[component]
fn MaximiseButton(dock: Dock) -> impl IntoView {
    let maximised = dock.chat.dock.maximised;
    let label = move || if maximised.get() { "Show the chat again" } else { "Maximise the dock" };
    let icon = move || if maximised.get() { IconName::DockShrink } else { IconName::DockExpand };
    view! {
        <button
            type="button"
            class="icon-button dock-maximise"
            aria-label=label
            title=label
            hidden=move || !dock.has_applet.get()
            on:click=move |_| maximised.set(!maximised.get_untracked())
        >
            {move || view! { <Icon name=icon() /> }}
        </button>
    }
    .into_any()
}

fn tab_button(dock: Dock, tab: Tab) -> AnyView {
    let chat = dock.chat;
    let (id, page_id) = (tab.element_id("tab"), tab.element_id("page"));
    let tab = StoredValue::new(tab);
    let root = NodeRef::<html::Div>::new();
    let title = Memo::new(move |_| tab.read_value().title(chat));
    let is_front = Memo::new(move |_| dock.front.get() == Some(tab.get_value()));
    let tab_index = move || if is_front.get() { "0" } else { "-1" };
    Effect::new(move || {
        title.track();
        chat.dock.sheet_open.track();
        _ = root.get().filter(|_| is_front.get()).map(|root| reveal(&root));
    });
    let close = move || {
        tab.get_value().close(chat);
        dock.focus_front_soon();
    };
    let on_keydown = move |event: KeyboardEvent| {
        let tabs = dock.tabs.get_untracked();
        let Some(place) = tabs.iter().position(|other| *other == *tab.read_value()) else { return };
        let next = match event.key().as_str() {
            "ArrowRight" => place + 1,
            "ArrowLeft" => place + tabs.len() - 1,
            "Home" => 0,
            "End" => tabs.len() - 1,
            "Delete" => return close(),
            _ => return,
        };
        event.prevent_default();
        tabs[next % tabs.len()].clone().choose(chat);
        dock.focus_front_soon();
    };
    view! {
        <div class="dock-tab" class:is-front=is_front node_ref=root>
            <button
                type="button"
                role="tab"
                id=id
                title=move || title.get()
                aria-controls=page_id
                aria-selected=move || is_front.get().to_string()
                tabindex=tab_index
                on:click=move |_| tab.get_value().choose(chat)
                on:keydown=on_keydown
            >
                {move || title.get()}
            </button>
            <button
                type="button"
                class="icon-button"
                aria-label=move || format!("Close {}", title.get())
                tabindex=tab_index
                on:click=move |_| close()
            >
                <Icon name=IconName::Close />
            </button>
        </div>
    }
    .into_any()
}

/// Scrolls the row alone, where `scrollIntoView` could move the page.
fn reveal(tab: &web_sys::HtmlElement) {
    if let Some(row) = tab.parent_element() {
        let end_in_view = tab.offset_left() + tab.offset_width() - row.client_width();
        row.set_scroll_left(row.scroll_left().max(end_in_view).min(tab.offset_left()));
    }
}
