//! Dialogs that show what the server kept of a turn: its requests, and the text of its skills.

use leptos::prelude::*;
use skilldock_protocol::{SentRequest, SkillNow, SkillReceipt, calls};
use skilldock_viewmodel::format::prose;

use crate::parts::part;
use crate::state::{AppState, SessionState, StreamState};
use crate::transport::call;
use crate::ui::{CopyButton, LongText, Modal, Query};

part!(static REQUEST_DIALOG: Part<(StreamState, u64, RwSignal<bool>)> =
    |(stream, seq, open)| view! { <RequestDialog stream seq open /> }.into_any(), in menus);
part!(pub static SKILL_DIALOG: Part<(SessionState, u64, SkillReceipt, Callback<()>)> =
    |(session, seq, skill, on_close)| view! { <SkillDialog session seq skill on_close /> }.into_any(), in menus);

/// None while it is on its way.
type Fetched = RwSignal<Option<Result<String, String>>>;

fn record_view(source: String, fetched: Fetched, copy_label: &'static str) -> AnyView {
    let copy = move || {
        let text = fetched.get()?.ok()?;
        Some(view! { <CopyButton text=Callback::new(move |()| text.clone()) label=copy_label /> }.into_any())
    };
    let body = move || match fetched.get() {
        None => view! { <span class="spinner" role="img" aria-label="Loading"></span> }.into_any(),
        Some(Ok(text)) => view! { <LongText text /> }.into_any(),
        Some(Err(message)) => view! { <p class="dialog-error" role="alert">{prose(&message)}</p> }.into_any(),
    };
    view! {
        <div class="record-source"><code>{source}</code>{copy}</div>
        <div class="record-body">{body}</div>
    }
    .into_any()
}

fn request_view(session: SessionState, SentRequest { url, digest }: SentRequest) -> AnyView {
    let fetched = Fetched::default();
    Query::new().run(call(calls::SentRequest { session_id: session.id(), digest: digest.into() }), move |answer| {
        fetched.set(Some(answer.map_err(|error| format!("The request could not be loaded. {error}"))));
    });
    record_view(url, fetched, "Copy request")
}

/// The button that shows a turn's requests, if it made any.
#[component]
pub fn RequestButton(stream: StreamState, seq: u64) -> impl IntoView {
    let ready = AppState::current().ready;
    let has_requests = stream.with_turn_untracked(seq, |turn| !turn.requests.is_empty()).unwrap_or(false);
    let open = RwSignal::new(false);
    let button = view! {
        <button
            type="button"
            class="button ghost"
            title="Show exactly what was sent to the model"
            disabled=move || !ready.get()
            on:click=move |_| open.set(true)
        >
            "Request"
        </button>
        {move || open.get().then(|| REQUEST_DIALOG.view((stream, seq, open)))}
    };
    has_requests.then_some(button).into_any()
}

#[component]
fn RequestDialog(stream: StreamState, seq: u64, open: RwSignal<bool>) -> impl IntoView {
    let requests = stream.with_turn_untracked(seq, |turn| turn.requests.clone()).unwrap_or_default();
    let count = requests.len();
    let chosen = RwSignal::new(count);
    let option = move |number: usize| {
        view! { <option value=number.to_string() selected=number == count>{format!("{number} of {count}")}</option> }
    };
    let chooser = (count > 1).then(|| {
        let choose = move |event| chosen.set(event_target_value(&event).parse().unwrap_or(count));
        view! {
            <select class="input" aria-label="Which request" on:change=choose>
                {(1..=count).map(option).collect_view()}
            </select>
        }
    });
    view! {
        <Modal title="Request" class="record" beside_title=chooser.into_any() on_close=Callback::new(move |()| open.set(false))>
            {move || Some(request_view(stream.session, requests.get(chosen.get().checked_sub(1)?)?.clone()))}
        </Modal>
    }
    .into_any()
}

/// Says what has become of a skill's file, unless it is as the turn found it.
pub fn change_badge(now: Option<SkillNow>) -> Option<AnyView> {
    let words = match now? {
        SkillNow::Same => return None,
        SkillNow::Changed => "changed since",
        SkillNow::Gone => "removed since",
    };
    Some(view! { <span class="badge warning">{words}</span> }.into_any())
}

#[component]
fn SkillDialog(session: SessionState, seq: u64, skill: SkillReceipt, on_close: Callback<()>) -> impl IntoView {
    let (fetched, now) = (Fetched::default(), RwSignal::new(None));
    let request =
        call(calls::LoadSkillVersion { session_id: session.id(), turn_seq: seq, skill_id: skill.id.clone().into() });
    Query::new().run(request, move |answer| {
        now.set(answer.as_ref().ok().map(|version| version.now));
        let text = answer.map(|version| version.text);
        fetched.set(Some(text.map_err(|error| format!("The skill's text could not be loaded. {error}"))));
    });
    let title = format!("{}, as this turn had it", skill.id);
    let badge = move || change_badge(now.get());
    view! {
        <Modal title class="record" beside_title=badge.into_any() on_close>
            {record_view(skill.path, fetched, "Copy text")}
        </Modal>
    }
    .into_any()
}
