//! Messages whose turns have not started: those that the server has queued, then those on their way to it.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use skilldock_protocol::{ControlAction, TextInput, TurnKind};

use super::input::MessageItems;
use crate::state::{OutboxState, SessionState, StreamState};
use crate::ui::{Icon, IconName};

/// Every message is queued for an instant before its turn starts, which must not flash Resume.
const PAUSE_AFTER_MS: u32 = 600;

fn waiting_message(session: SessionState, TextInput { text, items, .. }: TextInput) -> AnyView {
    view! {
        <MessageItems session_id=session.id() items />
        {(!text.trim().is_empty()).then(|| view! { <div class="user-message" dir="auto">{text}</div> })}
    }
    .into_any()
}

/// "Queued", with a button that hands the message to the running turn where that can take it.
fn steer_control(stream: StreamState, outbox: OutboxState, seq: u64, is_plain: bool) -> AnyView {
    let is_sent = RwSignal::new(false);
    let can_steer =
        move || is_plain && stream.transcript.read().running_turn().is_some_and(|it| it.kind == TurnKind::Model);
    let steer = move |_| {
        is_sent.set(true);
        outbox.steer(seq);
    };
    view! {
        <span>{move || if is_sent.get() && can_steer() { "Joins at the next step" } else { "Queued" }}</span>
        <button
            type="button"
            class="button ghost"
            title="Give it to the model at its next step, and not after its answer"
            hidden=move || is_sent.get() || !can_steer()
            disabled=move || !stream.session.joined.get()
            on:click=steer
        >
            "Steer now"
        </button>
    }
    .into_any()
}

/// The messages whose turns have not started.
#[component]
pub fn Queue(stream: StreamState, outbox: OutboxState) -> impl IntoView {
    let is_idle = Memo::new(move |_| !stream.running.get() && !stream.transcript.read().queue.is_empty());
    let is_paused = RwSignal::new(is_idle.get_untracked());
    // Each run drops, and so cancels, the timer of the run before.
    Effect::new(move |_: Option<Option<Timeout>>| {
        if !is_idle.get() {
            is_paused.set(false);
            return None;
        }
        Some(Timeout::new(PAUSE_AFTER_MS, move || _ = is_paused.try_set(true)))
    });
    let is_waiting = move || stream.running.get() || is_paused.get();

    view! {
        <For each=move || stream.transcript.read().queue.clone() key=|message| message.seq let:message>
            <div class="pending" class:queued=is_waiting>
                {waiting_message(stream.session, message.input.clone())}
                <Show when=is_waiting>
                    <div class="pending-state">
                        {steer_control(stream, outbox, message.seq, message.input.is_plain_text())}
                        <button
                            type="button"
                            class="icon-button"
                            aria-label="Remove from queue"
                            title="Remove from queue"
                            disabled=move || !stream.session.joined.get()
                            on:click=move |_| outbox.withdraw(message.seq)
                        >
                            <Icon name=IconName::Close />
                        </button>
                    </div>
                </Show>
            </div>
        </For>
        <For each=move || outbox.waiting.read().messages().to_vec() key=|message| message.id.clone() let:message>
            <div class="pending">
                {waiting_message(stream.session, message.input)}
                <div class="pending-state sending">
                    {move || if stream.session.joined.get() { "Sending…" } else { "Will be sent when the server is back" }}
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
                    disabled=move || !stream.session.joined.get()
                    on:click=move |_| outbox.start(ControlAction::Resume)
                >
                    "Resume"
                </button>
            </div>
        </Show>
    }
}
