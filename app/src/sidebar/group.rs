//! The chats of one project, the pinned ones, or those that a search found.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use skilldock_protocol::{SessionId, SessionSummary};
use skilldock_viewmodel::sidebar::{ChatGroup, GroupKey};

use super::row::SessionRow;
use crate::state::AppState;
use crate::ui::{Icon, IconName, new_chat};

/// A project shows this many chats at first, so that it does not push the others out of sight.
const FIRST_ROWS: usize = 8;

/// The group of `groups` that has `key`.
pub fn group_view(groups: Memo<Vec<ChatGroup>>, key: GroupKey, to_delete: RwSignal<Option<SessionSummary>>) -> AnyView {
    let (app, path) = (AppState::current(), use_location().pathname);
    let folder = if let GroupKey::Project(folder) = &key { Some(folder.clone()) } else { None };
    let shows_all = RwSignal::new(matches!(key, GroupKey::Pinned | GroupKey::Found));
    let group = Memo::new(move |_| groups.read().iter().find(|group| group.key == key).cloned());
    let name = move || group.read().as_ref().map(|group| group.name.clone()).unwrap_or_default();
    let rows = Memo::new(move |_| {
        let ids = group.get().map(|group| group.session_ids).unwrap_or_default();
        let most = if shows_all.get() || groups.read().len() == 1 { usize::MAX } else { FIRST_ROWS };
        let is_shown = |(place, id): &(usize, &SessionId)| *place < most || path.read().ends_with(id.as_str());
        let shown: Vec<SessionId> = ids.iter().enumerate().filter(is_shown).map(|(_, id)| id.clone()).collect();
        (ids.len() - shown.len(), shown)
    });
    let start = folder.clone().map(|folder| {
        view! {
            <button
                type="button"
                class="icon-button"
                title="Start a chat in this project"
                aria-label=move || format!("Start a chat in {}", name())
                disabled=move || !app.ready.get()
                on:click=move |_| new_chat(app, Some(folder.clone()))
            >
                <Icon name=IconName::Plus />
            </button>
        }
    });
    view! {
        <div class="session-group">
            <div class="session-group-head"><h2 title=folder>{name}</h2>{start}</div>
            <ul>
                <For each=move || rows.get().1 key=SessionId::clone let:id>
                    <SessionRow id to_delete />
                </For>
            </ul>
            <button
                type="button"
                class="button ghost"
                hidden=move || rows.read().0 == 0
                disabled=move || !app.ready.get()
                on:click=move |_| shows_all.set(true)
            >
                {move || format!("Show {} more", rows.read().0)}
            </button>
        </div>
    }
    .into_any()
}
