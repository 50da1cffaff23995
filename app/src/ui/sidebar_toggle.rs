//! The button that opens the sidebar on a narrow screen.

use leptos::html;
use leptos::prelude::*;

use crate::state::AppState;
use crate::ui::{Icon, IconName, focus_soon};

/// The button that opens the sidebar where it is a sheet. Every page has one in its top left corner.
#[component]
pub fn SidebarToggle() -> impl IntoView {
    let AppState { ready, sheet_open, .. } = AppState::current();
    let button = NodeRef::<html::Button>::new();
    Effect::new(move |was_open: Option<bool>| {
        let is_open = sheet_open.get();
        if was_open == Some(true) && !is_open {
            focus_soon(button);
        }
        is_open
    });
    view! {
        <button
            node_ref=button
            type="button"
            class="icon-button sidebar-toggle"
            aria-label="Show chats"
            disabled=move || !ready.get()
            on:click=move |_| sheet_open.set(true)
        >
            <Icon name=IconName::Menu />
        </button>
    }
}
