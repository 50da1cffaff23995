//! The chats, grouped by day, or what a search finds in their titles and messages.

use js_sys::Date;
use leptos::prelude::*;
use skilldock_protocol::limits::MAX_SEARCH_CHARS;
use skilldock_protocol::{SessionFilter, calls};

use super::delete_dialog::DeleteDialog;
use super::hits::{DEBOUNCE_MS, MessageHits};
use super::row::SessionRow;
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{Icon, IconName, Query, title_or_default};

const ROWS_PER_PAGE: usize = 100;
/// Each group but the last, with how many days before today it starts.
const RECENT_GROUPS: [(&str, i32); 3] = [("Today", 0), ("Yesterday", 1), ("Previous 7 days", 7)];

type GroupStarts = [i64; RECENT_GROUPS.len()];

fn group_starts() -> GroupStarts {
    let now = Date::new_0();
    RECENT_GROUPS.map(|(_, days_ago)| {
        let day = now.get_date() as i32 - days_ago;
        Date::new_with_year_month_day(now.get_full_year(), now.get_month() as i32, day).get_time() as i64
    })
}

/// The server does not know the reader's time zone, so it renders one group.
fn group_name(starts: Option<GroupStarts>, updated_at: i64) -> &'static str {
    let Some(starts) = starts else { return "Recent" };
    starts.iter().position(|start| updated_at >= *start).map_or("Earlier", |index| RECENT_GROUPS[index].0)
}

/// The search box and the list of chats.
#[component]
pub fn SessionList() -> impl IntoView {
    let app @ AppState { ready, sessions, older_sessions, .. } = AppState::current();
    let typed = RwSignal::new(String::new());
    let query = Memo::new(move |_| typed.read().trim().to_owned());
    let is_searching = move || !query.read().is_empty();
    let limit = RwSignal::new(ROWS_PER_PAGE);
    let to_delete = RwSignal::new(None);
    let starts = RwSignal::new(None);
    Effect::new(move || {
        sessions.track();
        starts.set(Some(group_starts()));
    });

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
    let show_older = move |_| {
        *limit.write() += ROWS_PER_PAGE;
        if untrack(|| older_sessions.read().is_some() && !is_searching()) {
            app.load_older_sessions();
        }
    };

    // One more than is shown, to tell whether there are more.
    let matches = Memo::new(move |_| {
        let (filter, starts) = (query.read().to_lowercase(), starts.get());
        let sessions = sessions.read();
        // A job has one row, its latest chat, beside any that is still running. A search finds them all.
        let mut listed_jobs = Vec::new();
        let since = if filter.is_empty() { loaded_since() } else { i64::MIN };
        let matching = sessions.iter().take_while(|session| session.updated_at >= since).filter(|session| {
            if let Some(job) = session.job_id.filter(|_| filter.is_empty()) {
                if listed_jobs.contains(&job) {
                    return session.running;
                }
                listed_jobs.push(job);
            }
            let title = title_or_default(&session.title).to_lowercase();
            filter.split_whitespace().all(|word| title.contains(word))
        });
        let group = |updated_at| if filter.is_empty() { group_name(starts, updated_at) } else { "Titles" };
        let rows = matching.map(|session| (group(session.updated_at), session.session_id.clone()));
        rows.take(limit.get() + 1).collect::<Vec<_>>()
    });
    let groups = move || {
        let mut names: Vec<_> = matches.read().iter().take(limit.get()).map(|(name, _)| *name).collect();
        names.dedup();
        names
    };
    let ids_in = move |group: &str| -> Vec<String> {
        matches.read().iter().take(limit.get()).filter(|(name, _)| *name == group).map(|(_, id)| id.clone()).collect()
    };
    let empty_hint = move || {
        let is_empty = sessions.read().is_empty() && !is_searching();
        is_empty.then(|| view! { <p class="sessions-empty">"Your chats will appear here."</p> })
    };
    let has_title_matches = Signal::derive(move || !matches.read().is_empty());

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
            <For each=groups key=|name| *name let:name>
                <div class="session-group">
                    <h2>{name}</h2>
                    <ul>
                        <For each=move || ids_in(name) key=String::clone let:id>
                            <SessionRow id to_delete />
                        </For>
                    </ul>
                </div>
            </For>
            {empty_hint}
            <button
                type="button"
                class="button ghost"
                hidden=move || { matches.read().len() <= limit.get() && (is_searching() || older_sessions.read().is_none()) }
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
