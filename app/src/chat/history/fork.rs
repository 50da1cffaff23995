//! Starts another chat from a point in this one.

use leptos::prelude::*;
use skilldock_protocol::calls;

use crate::state::{SessionState, Workspace};
use crate::transport::call;
use crate::ui::{Icon, IconName, go_to_chat};

#[component]
pub fn ForkButton(session: SessionState, seq: u64) -> impl IntoView {
    let ready = Workspace::current().ready;
    let forking = StoredValue::new(false);
    let on_click = move |_| {
        if forking.get_value() {
            return;
        }
        forking.set_value(true);
        session.spawn(Box::pin(async move {
            let answer = call(calls::Fork { session_id: session.id(), through_turn_seq: seq }).await;
            let is_still_shown = forking.try_set_value(false).is_none();
            match answer {
                Ok(id) if is_still_shown => go_to_chat(&id),
                Ok(_) => {}
                Err(error) => session.error.set(Some(format!("The chat was not forked. {error}"))),
            }
        }));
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
