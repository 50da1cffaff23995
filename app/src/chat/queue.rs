//! Messages whose turns have not started: those that the server has queued, then those on their way to it.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use skilldock_protocol::{ControlAction, TextInput};

use super::input::MessageItems;
use crate::icons::{Icon, IconName};
use crate::state::Chat;

/// Every message is queued for an instant before its turn starts, which must not flash Resume.
const PAUSE_AFTER_MS: u32 = 600;

fn waiting_message(chat: Chat, TextInput { text, items, .. }: TextInput) -> AnyView {
    view! {
        <MessageItems session_id=chat.id() items />
        {(!text.trim().is_empty()).then(|| view! { <div class="user-message" dir="auto">{text}</div> })}
    }
    .into_any()
}

#[component]
pub fn Queue(chat: Chat) -> impl IntoView {
    let is_idle = Memo::new(move |_| !chat.running.get() && !chat.transcript.read().queue.is_empty());
    let is_paused = RwSignal::new(is_idle.get_untracked());
    // Each run drops, and so cancels, the timer of the run before.
    Effect::new(move |_: Option<Option<Timeout>>| {
        if !is_idle.get() {
            is_paused.set(false);
            return None;
        }
        Some(Timeout::new(PAUSE_AFTER_MS, move || _ = is_paused.try_set(true)))
    });
    let is_waiting = move || chat.running.get() || is_paused.get();

    view! {
        <For each=move || chat.transcript.read().queue.clone() key=|message| message.seq let:message>
            <div class="pending" class:queued=is_waiting>
                {waiting_message(chat, message.input)}
                <Show when=is_waiting>
                    <div class="pending-state">
                        "Queued"
                        <button
                            type="button"
                            class="icon-button"
                            aria-label="Remove from queue"
                            title="Remove from queue"
                            disabled=move || !chat.joined.get()
                            on:click=move |_| chat.withdraw(message.seq)
                        >
                            <Icon name=IconName::Close />
                        </button>
                    </div>
                </Show>
            </div>
        </For>
        <For each=move || chat.outbox.get() key=|message| message.id.clone() let:message>
            <div class="pending">
                {waiting_message(chat, message.input)}
                <div class="pending-state sending">
                    {move || if chat.joined.get() { "Sending…" } else { "Will be sent when the server is back" }}
                </div>
            </div>
        </For>
        <Show when=move || is_paused.get()>
            <div class="callout">
                <Icon name=IconName::Info />
                <p>"The queue is paused. Nothing in it runs until you resume."</p>
                <button
                    type="button"
                    class="button primary"
                    disabled=move || !chat.joined.get()
                    on:click=move |_| chat.start(ControlAction::Resume)
                >
                    "Resume"
                </button>
            </div>
        </Show>
    }
}
