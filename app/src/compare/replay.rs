//! A replay as it streams, with Stop and Keep.

use leptos::prelude::*;
use skilldock_protocol::{ChatSnapshot, calls};

use super::state::{Comparison, drop_replay};
use crate::chat::AnswerView;
use crate::state::Chat;
use crate::transport::call;
use crate::ui::{ErrorBanner, PageAction, go_to_chat};

/// A replay's answer. Its session lasts as long as this view, unless it is kept.
#[component]
pub fn ReplayView(comparison: Comparison, snapshot: ChatSnapshot) -> impl IntoView {
    let seq = snapshot.transcript.turns.last().map_or(0, |turn| turn.seq);
    let chat = Chat::open_replay(comparison.chat.app, snapshot);
    let id = chat.session.id();
    on_cleanup(move || drop_replay(id));
    let body = move || match chat.session.gone.get() {
        true => view! { <p class="compare-note">"The server has restarted, which ends a replay. Run it again."</p> }
            .into_any(),
        false => view! { <AnswerView chat seq compared=true /> }.into_any(),
    };
    view! {
        <ErrorBanner message=chat.session.error />
        <div class="compare-body" tabindex="0">{body}</div>
        <Ending comparison chat />
        <p class="visually-hidden" aria-live="polite">{move || chat.stream.announcement.get()}</p>
    }
    .into_any()
}

#[component]
fn Ending(comparison: Comparison, chat: Chat) -> impl IntoView {
    let keeping = PageAction::reporting_to(comparison.error);
    let keep = move |_| {
        let id = chat.session.id();
        let request = call(calls::EndReplay { replay_id: id.clone(), keep: true });
        keeping.run("The replay was not kept.", request, move |()| {
            comparison.chat.compared_turn.set(None);
            go_to_chat(&id);
        });
    };
    let cannot_keep = move || chat.stream.running.get() || keeping.is_busy() || comparison.starting.is_busy();
    view! {
        <div class="compare-foot" hidden=move || chat.session.gone.get()>
            <span class="compare-note">"Goes on in a new chat. Its files stay in the copy."</span>
            <button
                type="button"
                class="button"
                hidden=move || !chat.stream.running.get()
                on:click=move |_| chat.outbox.stop()
            >
                "Stop"
            </button>
            <button type="button" class="button primary" disabled=cannot_keep on:click=keep>"Keep this one"</button>
        </div>
    }
    .into_any()
}
