//! The chats, grouped by project, or what a search finds in their titles and messages.

use leptos::prelude::*;
use skilldock_protocol::limits::MAX_SEARCH_CHARS;
use skilldock_protocol::{SessionFilter, SessionId, calls};
use skilldock_viewmodel::search::has_every_word;
use skilldock_viewmodel::sidebar::{ChatGroup, GroupKey, by_project};

use super::delete_dialog::DeleteDialog;
use super::group::group_view;
use super::hits::{DEBOUNCE_MS, MessageHits};
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{Icon, IconName, Query, title_or_default};

const ROWS_PER_PAGE: usize = 100;
const FEW_ROWS: usize = 20;

/// The search box and the list of chats.
#[component]
pub fn SessionList() -> impl IntoView {
    let app @ AppState { ready, sessions, older_sessions, .. } = AppState::current();
    let typed = RwSignal::new(String::new());
    let query = Memo::new(move |_| typed.read().trim().to_owned());
    let is_searching = move || !query.read().is_empty();
    let limit = RwSignal::new(ROWS_PER_PAGE);
    let to_delete = RwSignal::new(None);

    let titles = Query::new();
    Effect::new(move || {
        let filter =
            SessionFilter { limit: Some(limit.get() as u32 + 1), title: query.get(), ..SessionFilter::default() };
        if is_searching() {
            titles.run_after(DEBOUNCE_MS, call(calls::ListSessions { filter }), move |page| {
                app.add_sessions(page.unwrap_or_default().sessions)
            });
        }
    });
    // A search adds chats from beyond the pages that are loaded, which would leave a gap.
    let loaded_since =
        move || SessionFilter::sidebar(older_sessions.get()).position().map_or(i64::MIN, |(time, _)| time);
    // Deleting may have emptied the pages that were loaded.
    let is_short = Memo::new(move |_| older_sessions.get().filter(|_| sessions.read().len() < FEW_ROWS));
    Effect::new(move || _ = is_short.get().map(|_| app.load_older_sessions()));
    let show_older = move |_| {
        *limit.write() += ROWS_PER_PAGE;
        if untrack(|| older_sessions.read().is_some() && !is_searching()) {
            app.load_older_sessions();
        }
    };

    // With whether a search found more than is shown.
    let listed = Memo::new(move |_| {
        let (filter, sessions, since) = (query.read(), sessions.read(), loaded_since());
        if filter.is_empty() {
            let loaded = sessions.iter().filter(|session| session.pinned || session.updated_at >= since);
            return (by_project(loaded), false);
        }
        let mut found = sessions.iter().filter(|session| has_every_word(&title_or_default(&session.title), &filter));
        let session_ids: Vec<SessionId> = found.by_ref().take(limit.get()).map(|it| it.session_id.clone()).collect();
        let group = (!session_ids.is_empty()).then(|| ChatGroup {
            key: GroupKey::Found,
            name: "Titles".to_owned(),
            session_ids,
        });
        (Vec::from_iter(group), found.next().is_some())
    });
    let groups = Memo::new(move |_| listed.get().0);
    let keys = move || groups.read().iter().map(|group| group.key.clone()).collect::<Vec<_>>();
    let empty_hint = move || {
        let is_empty = sessions.read().is_empty() && !is_searching();
        is_empty.then(|| view! { <p class="sessions-empty">"Your chats will appear here."</p> })
    };
    let has_title_matches = Signal::derive(move || !groups.read().is_empty());

    view! {
        <label class="session-filter">
            <Icon name=IconName::Search />
            <input
                type="search"
                class="input"
                placeholder="Search"
                aria-label="Search chats"
                autocomplete="off"
                maxlength=MAX_SEARCH_CHARS.to_string()
                disabled=move || !ready.get()
                on:input=move |event| typed.set(event_target_value(&event))
            />
        </label>
        <div class="sessions">
            <For each=keys key=GroupKey::clone children=move |key| group_view(groups, key, to_delete) />
            {empty_hint}
            <button
                type="button"
                class="button ghost"
                hidden=move || if is_searching() { !listed.read().1 } else { older_sessions.read().is_none() }
                disabled=move || !ready.get()
                on:click=show_older
            >
                "Show older chats"
            </button>
            <Show when=is_searching>
                <MessageHits query has_title_matches />
            </Show>
        </div>
        <DeleteDialog session=to_delete />
    }
}
