//! Starts another chat from a point in this one.

use leptos::prelude::*;
use skilldock_protocol::calls;

use crate::state::{AppState, SessionState};
use crate::transport::call;
use crate::ui::{Icon, IconName, PageAction, go_to_chat};

/// The button that forks the chat after a turn.
#[component]
pub fn ForkButton(session: SessionState, seq: u64) -> impl IntoView {
    let ready = AppState::current().ready;
    let forking = PageAction::reporting_to(session.error);
    let on_click = move |_| {
        forking.run(
            "The chat was not forked.",
            call(calls::Fork { session_id: session.id(), through_turn_seq: seq }),
            |id| go_to_chat(&id),
        )
    };
    view! {
        <button
            type="button"
            class="icon-button"
            aria-label="Fork from here"
            title="Fork: go on from here in a new chat"
            disabled=move || !ready.get()
            on:click=on_click
        >
            <Icon name=IconName::Fork />
        </button>
    }
    .into_any()
}
