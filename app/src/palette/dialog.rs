//! The open palette.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::limits::MAX_SEARCH_CHARS;
use skilldock_protocol::{SessionFilter, calls};

use super::entries::{Entry, find};
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{Icon, IconName, Query, is_composing};

const TYPING_PAUSE_MS: u32 = 150;
const OLDER_CHATS: u32 = 10;

fn option_id(index: usize) -> String {
    format!("palette-option-{index}")
}

/// The open palette.
pub fn dialog(app: AppState) -> AnyView {
    let (dialog, query, active) = (NodeRef::<html::Dialog>::new(), RwSignal::new(String::new()), RwSignal::new(0));
    Effect::new(move || _ = dialog.get().map(|dialog| dialog.show_modal()));
    let entries = Memo::new(move |_| find(app, &query.read()));
    // The page holds only the latest chats.
    let older = Query::new();
    Effect::new(move || {
        let filter = SessionFilter { limit: Some(OLDER_CHATS), title: query.get(), ..SessionFilter::default() };
        if !filter.title.is_empty() && app.older_sessions.read_untracked().is_some() {
            let request = call(calls::ListSessions { filter });
            older.run_after(TYPING_PAUSE_MS, request, move |page| app.add_sessions(page.unwrap_or_default().sessions));
        }
    });

    // Closing it before it is removed gives the focus back to where it was.
    let close = move || _ = dialog.get_untracked().inspect(|dialog| dialog.close());
    let choose = move |index: usize| {
        if let Some(entry) = entries.with_untracked(|entries| entries.get(index).cloned()) {
            close();
            entry.run(app);
        }
    };
    let step = move |by: isize| {
        let count = entries.read_untracked().len().max(1).cast_signed();
        active.update(|active: &mut usize| *active = (active.cast_signed() + by).rem_euclid(count).cast_unsigned());
        _ = document()
            .get_element_by_id(&option_id(active.get_untracked()))
            .map(|row| row.scroll_into_view_with_bool(false));
    };
    let on_keydown = move |event: KeyboardEvent| {
        event.stop_propagation();
        match event.key().as_str() {
            _ if is_composing(&event) => return,
            "ArrowDown" => step(1),
            "ArrowUp" => step(-1),
            "Enter" => choose(active.get_untracked()),
            "k" if event.ctrl_key() || event.meta_key() => close(),
            _ => return,
        }
        event.prevent_default();
    };
    let row = move |(index, Entry { label, note, .. }): (usize, Entry)| {
        view! {
            <li id=option_id(index) role="option" aria-selected=move || (active.get() == index).to_string() on:click=move |_| choose(index)>
                <span>{label}</span>" "<small>{note}</small>
            </li>
        }
    };
    let is_empty = move || entries.read().is_empty();
    view! {
        <dialog
            node_ref=dialog
            class="dialog palette"
            aria-label="Go to"
            on:close=move |_: web_sys::Event| app.palette_open.set(false)
            on:keydown=on_keydown
            // Only its backdrop is not covered by its content.
            on:click=move |event| _ = (event_target::<web_sys::Element>(&event).tag_name() == "DIALOG").then(close)
        >
            <div class="menu-search">
                <Icon name=IconName::Search />
                <input
                    role="combobox"
                    aria-label="Find a page, chat, skill or command"
                    placeholder="Find a page, chat, skill or command"
                    aria-expanded=move || (!is_empty()).to_string()
                    aria-controls="palette-list"
                    aria-activedescendant=move || (!is_empty()).then(|| option_id(active.get()))
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    maxlength=MAX_SEARCH_CHARS.to_string()
                    on:input=move |event| {
                        query.set(event_target_value(&event));
                        active.set(0);
                    }
                />
            </div>
            <ul id="palette-list" role="listbox" aria-label="Results" hidden=is_empty>
                {move || entries.get().into_iter().enumerate().map(row).collect_view()}
            </ul>
            <p role="status">{move || is_empty().then_some("Nothing has these words. The sidebar also searches messages.")}</p>
        </dialog>
    }
    .into_any()
}
