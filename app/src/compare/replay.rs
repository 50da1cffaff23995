//! A replay as it streams, with Stop and Keep.

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{ChatSnapshot, calls};

use super::state::{Comparison, drop_replay};
use crate::chat::Answer;
use crate::state::Chat;
use crate::transport::call;
use crate::ui::{ErrorBanner, go_to_chat};

/// The replay's session lasts as long as this view, unless it is kept.
#[component]
pub fn ReplayView(comparison: Comparison, snapshot: ChatSnapshot) -> impl IntoView {
    let seq = snapshot.transcript.turns.last().map_or(0, |turn| turn.seq);
    let chat = Chat::open_replay(comparison.chat.workspace, snapshot);
    let id = chat.session.id();
    on_cleanup(move || drop_replay(id));
    let body = move || match chat.session.gone.get() {
        true => view! { <p class="compare-note">"The server has restarted, which ends a replay. Run it again."</p> }
            .into_any(),
        false => view! { <Answer chat seq compared=true /> }.into_any(),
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
    let is_keeping = RwSignal::new(false);
    let keep = move |_| {
        is_keeping.set(true);
        let id = chat.session.id();
        spawn_local(async move {
            let answer = call(calls::EndReplay { replay_id: id.clone(), keep: true }).await;
            let is_still_shown = is_keeping.try_set(false).is_none();
            match answer {
                Ok(()) if is_still_shown => {
                    comparison.chat.compared_turn.set(None);
                    go_to_chat(&id);
                }
                Ok(()) => {}
                Err(error) => comparison.fail(format!("The replay was not kept. {error}")),
            }
        });
    };
    let cannot_keep = move || chat.stream.running.get() || is_keeping.get() || comparison.is_starting.get();
    view! {
        <div class="compare-foot" hidden=move || chat.session.gone.get()>
            <span class="compare-note">"Goes on in a new chat, with all its tools."</span>
            <button type="button" class="button" hidden=move || !chat.stream.running.get() on:click=move |_| chat.outbox.stop()>
                "Stop"
            </button>
            <button type="button" class="button primary" disabled=cannot_keep on:click=keep>"Keep this one"</button>
        </div>
    }
    .into_any()
}
