//! The left column: New chat, the list of chats, Library, Usage and Settings. On a narrow screen it is a sheet.

mod delete_dialog;
mod hits;
mod list;
mod row;

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use leptos_router::hooks::use_location;
use leptos_router::location::Location;

use crate::controls::{focus_soon, use_new_chat};
use crate::icons::{Icon, IconName};
use crate::library::with_param;
use crate::state::Workspace;
use list::SessionList;

#[component]
pub fn Sidebar() -> impl IntoView {
    let workspace = Workspace::current();
    let Workspace { ready, sheet_open, .. } = workspace;
    let new_chat = use_new_chat();
    let Location { pathname: path, query, .. } = use_location();
    let in_library = move || path.read().starts_with("/library");
    let folder = move || if in_library() { query.read().get("folder") } else { Some(workspace.chat_folder.get()) };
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
                <button type="button" class="button new-chat" disabled=move || !ready.get() on:click=move |_| new_chat()>
                    <Icon name=IconName::Plus />
                    "New chat"
                </button>
                <Transition>
                    {move || Suspend::new(async move {
                        workspace.loaded().await;
                        view! { <SessionList /> }
                    })}
                </Transition>
            </nav>
            <nav class="sidebar-foot" aria-label="Skilldock">
                <div class="session">
                    <a
                        href=move || with_param("/library", "folder", &folder().unwrap_or_default())
                        aria-current=move || in_library().then_some("page")
                        on:click=move |_| sheet_open.set(false)
                    >
                        <Icon name=IconName::Library />
                        "Library"
                    </a>
                </div>
                <div class="session">
                    <a
                        href="/usage"
                        aria-current=move || path.read().starts_with("/usage").then_some("page")
                        on:click=move |_| sheet_open.set(false)
                    >
                        <Icon name=IconName::Chart />
                        "Usage"
                    </a>
                </div>
                <div class="session">
                    <a
                        href="/settings"
                        aria-current=move || path.read().starts_with("/settings").then_some("page")
                        on:click=move |_| sheet_open.set(false)
                    >
                        <Icon name=IconName::Settings />
                        "Settings"
                    </a>
                </div>
            </nav>
        </div>
        <div class="sheet-backdrop" on:click=move |_| sheet_open.set(false)></div>
    }
}

/// Opens the sidebar where it is a sheet. Every page puts one in its top left corner.
#[component]
pub fn SidebarToggle() -> impl IntoView {
    let Workspace { ready, sheet_open, .. } = Workspace::current();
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
