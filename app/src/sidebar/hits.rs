//! The messages, in any chat, that hold the words of a search.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use skilldock_protocol::limits::MAX_SEARCH_HITS;
use skilldock_protocol::{SearchHit, calls};

use crate::state::AppState;
use crate::transport::call;
use crate::ui::{Query, title_or_default};

pub(super) const DEBOUNCE_MS: u32 = 180;

#[derive(Default)]
struct SearchResults {
    query: String,
    hits: Vec<SearchHit>,
    failure: Option<String>,
}

/// The messages that match `query`. The last hits stay until the next arrive, so that typing does not flicker.
#[component]
pub fn MessageHits(query: Memo<String>, has_title_matches: Signal<bool>) -> impl IntoView {
    let AppState { sessions, deleted_sessions, .. } = AppState::current();
    let answer = RwSignal::new(SearchResults::default());
    let search = Query::new();
    Effect::new(move || {
        let asked = query.get();
        search.run_after(DEBOUNCE_MS, call(calls::Search { query: asked.clone() }), move |found| {
            let failure = found.as_ref().err().map(|error| format!("Messages could not be searched. {error}"));
            answer.set(SearchResults { query: asked, hits: found.unwrap_or_default(), failure });
        });
    });

    // A chat may have been renamed or deleted since the answer came.
    let hits = Memo::new(move |_| {
        let sessions = sessions.read();
        let with_title = |hit: &SearchHit| {
            let title =
                sessions.iter().find(|session| session.session_id == hit.session_id).map_or(&hit.title, |it| &it.title);
            (!deleted_sessions.read().contains(&hit.session_id))
                .then(|| SearchHit { title: title_or_default(title), ..hit.clone() })
        };
        answer.read().hits.iter().filter_map(with_title).collect::<Vec<_>>()
    });
    let is_searching = move || answer.read().query != *query.read();
    let status = move || match hits.read().len() {
        _ if is_searching() => "Searching…".to_owned(),
        _ if answer.read().failure.is_some() => answer.read().failure.clone().unwrap_or_default(),
        0 if has_title_matches.get() => "No message has these words.".to_owned(),
        0 => "No title or message has these words.".to_owned(),
        1 => "1 match".to_owned(),
        MAX_SEARCH_HITS => format!("The newest {MAX_SEARCH_HITS} matches"),
        count => format!("{count} matches"),
    };
    view! {
        <div class="session-group hits">
            <h2>"Messages"</h2>
            <p role="status" class:alone=move || hits.read().is_empty()>
                <span class="spinner" hidden=move || !is_searching()></span>
                {status}
            </p>
            <ul hidden=move || hits.read().is_empty()>
                {move || hits.get().into_iter().map(|hit| view! { <HitRow hit /> }).collect_view()}
            </ul>
        </div>
    }
    .into_any()
}

#[component]
fn HitRow(hit: SearchHit) -> impl IntoView {
    let SearchHit { session_id, title, seq, from_person, before, matched, after, .. } = hit;
    let sheet_open = AppState::current().sheet_open;
    let location = use_location();
    let href = format!("/chat/{session_id}?at={seq}");
    let is_open = {
        let href = href.clone();
        move || format!("{}?{}", *location.pathname.read(), *location.search.read()) == href
    };
    view! {
        <li>
            <a class="hit" href=href aria-current=move || is_open().then_some("location") on:click=move |_| sheet_open.set(false)>
                <span class="hit-source">
                    <span class="session-title">{title}</span>
                    <small>{if from_person { "You" } else { "Answer" }}</small>
                </span>
                <span class="hit-excerpt" dir="auto">{before}<mark>{matched}</mark>{after}</span>
            </a>
        </li>
    }
    .into_any()
}
