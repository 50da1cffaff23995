//! Pages that have one thing to say, and one way forward.

use leptos::prelude::*;
use skilldock_viewmodel::format::prose;

use crate::state::AppState;
use crate::ui::{Icon, IconName, PageTitle, SidebarToggle, new_chat};

/// A page with a title, a hint and the ways to go on.
#[component]
pub fn MessagePage(title: &'static str, hint: String, children: Children) -> impl IntoView {
    view! {
        <PageTitle text=title />
        <div class="message-page">
            <SidebarToggle />
            <div class="empty-state">
                <span class="empty-state-mark">
                    <Icon name=IconName::Info />
                </span>
                <h1>{title}</h1>
                <p>{prose(&hint)}</p>
                {children()}
            </div>
        </div>
    }
}

/// The page for an address that leads nowhere.
#[component]
pub fn NotFound(title: &'static str, hint: &'static str) -> impl IntoView {
    let app @ AppState { ready, .. } = AppState::current();
    view! {
        <MessagePage title hint=hint.to_owned()>
            <button type="button" class="button primary" disabled=move || !ready.get() on:click=move |_| new_chat(app, None)>
                "Start a chat"
            </button>
        </MessagePage>
    }
}
