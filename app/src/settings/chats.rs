//! The page at `/settings/chats`, which deletes many chats at once.

use leptos::prelude::*;
use skilldock_protocol::{SessionFilter, SessionId, SessionSummary, calls};
use skilldock_viewmodel::format::counted;

use crate::state::forget_unsent;
use crate::transport::call;
use crate::ui::{
    ConfirmDialog, Confirmation, ErrorBanner, PageAction, SelectField, TextField, local_time, retry_callout,
    title_or_default, use_query,
};

const AT_ONCE: u32 = 1000;
const DAY_MS: f64 = 86_400_000.0;
const AGES: [(&str, &str); 5] = [
    ("", "Any time"),
    ("1", "Over a day ago"),
    ("7", "Over a week ago"),
    ("30", "Over a month ago"),
    ("365", "Over a year ago"),
];

/// The page that deletes old chats.
pub fn page() -> AnyView {
    let (title, days, again) = (RwSignal::new(String::new()), RwSignal::new(String::new()), Trigger::new());
    let found = use_query(again, move || {
        let before =
            days.read().parse::<f64>().ok().map(|days| ((js_sys::Date::now() - days * DAY_MS) as i64).to_string());
        call(calls::ListSessions {
            filter: SessionFilter { limit: Some(AT_ONCE), before, for_sidebar: false, title: title.get() },
        })
    });
    let page = Memo::new(move |_| {
        let mut page = found.get().and_then(Result::ok).unwrap_or_default();
        page.sessions.retain(|session| !session.pinned);
        page
    });
    let (ticked, asking, work) =
        (RwSignal::new(Vec::<SessionId>::new()), RwSignal::new(None::<Vec<SessionId>>), PageAction::new());
    // Only what is on show can be deleted.
    Effect::new(move || {
        page.with(|page| ticked.write().retain(|id| page.sessions.iter().any(|it| it.session_id == *id)))
    });
    let has_all = move || ticked.read().len() == page.read().sessions.len();
    let toggle_all = move |_| {
        ticked.set(untrack(|| page.get().sessions.into_iter().filter(|_| !has_all()).map(|it| it.session_id).collect()))
    };
    let confirmation = Confirmation::of(asking, move |ids| {
        work.run("", call(calls::DeleteSessions { ids: ids.clone() }), move |()| {
            ids.iter().for_each(forget_unsent);
            again.notify();
        });
    });
    let row = move |SessionSummary { session_id: id, title, updated_at, .. }| {
        let own = id.clone();
        let toggle = move |event| {
            ticked.write().retain(|other| *other != id);
            ticked.write().extend(event_target_checked(&event).then(|| id.clone()));
        };
        view! {
            <li>
                <label class="install-option">
                    <input type="checkbox" prop:checked=move || ticked.read().contains(&own) on:change=toggle />
                    <span class="source-line"><strong>{title_or_default(&title)}</strong><span class="source-note">{local_time(updated_at)}</span></span>
                </label>
            </li>
        }
    };
    let summary = move || match page.with(|page| (page.sessions.len(), page.next.is_some())) {
        _ if work.is_busy() => "Deleting…".to_owned(),
        (count, true) => format!("The newest {} of more", counted(count, "chat")),
        (count, false) => counted(count, "chat"),
    };
    let ages = AGES.map(|(days, label)| (days.to_owned(), label.to_owned())).to_vec();
    view! {
        <div class="source">
            <div class="field-pair">
                <TextField id="chats-title" label="Title has" value=title />
                <SelectField id="chats-age" label="Last used" options=ages value=days on_choose=Callback::new(move |chosen| days.set(chosen)) />
            </div>
            <div class="source-actions">
                <button type="button" class="button" disabled=move || page.read().sessions.is_empty() on:click=toggle_all>
                    {move || if has_all() && !ticked.read().is_empty() { "Select none" } else { "Select all" }}
                </button>
                <button type="button" class="button danger" disabled=move || ticked.read().is_empty() on:click=move |_| asking.set(Some(ticked.get_untracked()))>
                    {move || format!("Delete {}", counted(ticked.read().len(), "chat"))}
                </button>
                <span class="source-note" role="status">{summary}</span>
            </div>
            <ErrorBanner message=work.error />
            {move || found.get()?.err().map(|cause| retry_callout(cause, again))}
            <ul class="install-list" hidden=move || page.read().sessions.is_empty()>{move || page.get().sessions.into_iter().map(row).collect_view()}</ul>
            <ConfirmDialog confirmation title=Signal::derive(move || format!("Delete {}?", counted(ticked.read().len(), "chat"))) verb="Delete">
                "A deleted chat is gone for good, with its messages, scratch folder and checkpoints."
            </ConfirmDialog>
        </div>
    }
    .into_any()
}
