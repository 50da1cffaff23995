//! The header's menu of downloads.

use leptos::html;
use leptos::prelude::*;

use crate::state::{AppState, SessionState};
use crate::transport::with_read_key;
use crate::ui::{Icon, IconName};

const MENU_ID: &str = "export-menu";

/// The header's menu of downloads.
#[component]
pub fn ExportMenu(session: SessionState, is_empty: Memo<bool>) -> impl IntoView {
    let menu = NodeRef::<html::Div>::new();
    let close = move |_| _ = menu.get_untracked().map(|menu| menu.hide_popover());
    let ready = AppState::current().ready;
    // `download` also keeps the router from taking the click.
    let link = move |format: &str, label: &'static str, hint: &'static str| {
        let address = format!("/api/sessions/{}/export?format={format}", session.id());
        view! {
            <a href=move || ready.get().then(|| with_read_key(&address)) download="">
                <Icon name=IconName::Download />
                <span>{label}<small>{hint}</small></span>
            </a>
        }
    };
    view! {
        <button
            type="button"
            class="icon-button export-button"
            aria-label="Export"
            title="Export this chat"
            popovertarget=MENU_ID
            hidden=move || is_empty.get()
        >
            <Icon name=IconName::More />
        </button>
        <div node_ref=menu id=MENU_ID class="export-menu" popover="auto" on:click=close>
            {link("markdown", "Export as Markdown", "The chat as you see it")}
            {link("json", "Export as JSON", "Every event, edits included")}
        </div>
    }
    .into_any()
}
