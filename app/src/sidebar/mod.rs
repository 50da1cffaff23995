//! The left column: New chat, the list of chats, Library, Usage and Settings. On a narrow screen it is a sheet.

mod delete_dialog;
mod group;
mod hits;
mod list;
mod row;

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use crate::state::AppState;
use crate::ui::{Icon, IconName, focus_soon, new_chat, use_address_params, with_param};
use list::SessionList;

/// The left column.
#[component]
pub fn Sidebar() -> impl IntoView {
    let app = AppState::current();
    let AppState { ready, sheet_open, .. } = app;
    // Outside a route, both follow the router's own address.
    let (path, param) = (use_location().pathname, use_address_params());
    let in_library = move || path.read().starts_with("/library");
    let folder = move || if in_library() { param("folder") } else { app.chat_folder.get() };
    let library_href = move || with_param("/library", "folder", &folder());
    let page_link = move |label: &'static str, icon: IconName, root: &'static str, href: Signal<String>| {
        view! {
            <div class="session">
                <a
                    href=move || href.get()
                    aria-current=move || path.read().starts_with(root).then_some("page")
                    on:click=move |_| sheet_open.set(false)
                >
                    <Icon name=icon />
                    {label}
                </a>
            </div>
        }
    };
    let close_button = NodeRef::<html::Button>::new();
    Effect::new(move || {
        if sheet_open.get() {
            focus_soon(close_button);
        }
    });
    let close_on_escape = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            sheet_open.set(false);
        }
    };
    view! {
        <div class="sidebar" class:sheet=move || sheet_open.get() on:keydown=close_on_escape>
            <nav class="sidebar-chats" aria-label="Chats">
                <div class="brand">
                    <img src="/favicon.svg" alt="" width="20" height="20" />
                    <span>"Skilldock"</span>
                    <button
                        node_ref=close_button
                        type="button"
                        class="icon-button sheet-close"
                        aria-label="Close the list of chats"
                        on:click=move |_| sheet_open.set(false)
                    >
                        <Icon name=IconName::Close />
                    </button>
                </div>
                <button
                    type="button"
                    class="button new-chat"
                    disabled=move || !ready.get()
                    on:click=move |_| new_chat(app, None)
                >
                    <Icon name=IconName::Plus />
                    "New chat"
                </button>
                <Transition>
                    {move || Suspend::new(async move {
                        app.loaded().await;
                        view! { <SessionList /> }
                    })}
                </Transition>
            </nav>
            <nav class="sidebar-foot" aria-label="Skilldock">
                <div class="session">
                    <button
                        type="button"
                        aria-keyshortcuts="Control+K Meta+K"
                        disabled=move || !ready.get()
                        on:click=move |_| {
                            sheet_open.set(false);
                            app.palette_open.set(true);
                        }
                    >
                        <Icon name=IconName::Terminal />
                        "Go to…"
                        <kbd aria-hidden="true">"Ctrl K"</kbd>
                    </button>
                </div>
                {page_link("Library", IconName::Library, "/library", Signal::derive(library_href))}
                {page_link("Usage", IconName::Chart, "/usage", "/usage".into())}
                {page_link("Settings", IconName::Settings, "/settings", "/settings".into())}
            </nav>
        </div>
        <div class="sheet-backdrop" on:click=move |_| sheet_open.set(false)></div>
    }
}
