//! The turns before those that the page holds.

use leptos::prelude::*;
use skilldock_protocol::{ApiError, ChatSnapshot, ErrorCode, calls};

use crate::chat::scroll::Scroll;
use crate::state::{AppState, StreamState};
use crate::transport::{call, call_optional};

/// The `seq` of the oldest turn that the page holds, or 0.
pub(super) fn first_seq(stream: StreamState) -> u64 {
    stream.transcript.read_untracked().turns.first().map_or(0, |turn| turn.seq)
}

fn report(stream: StreamState, error: &ApiError) {
    stream.session.error.set(Some(format!("Earlier messages could not be loaded. {error}")));
}

/// Puts one more page of turns at the top, and tells whether there are more turns than before.
pub(super) async fn load_page(stream: StreamState, scroll: Scroll) -> bool {
    let (before, first) = (stream.earlier_turns.get_untracked(), first_seq(stream));
    match call(calls::EarlierTurns { session_id: stream.session.id(), before }).await {
        // The page no longer fits if another load or an edit came in between.
        Ok(turns) if first_seq(stream) == first && turns.last().is_some_and(|turn| turn.seq < first) => {
            scroll.hold_place();
            stream.earlier_turns.set(before.saturating_sub(turns.len()));
            stream.transcript.write().turns.splice(..0, turns);
        }
        Ok(_) => {}
        Err(error) => report(stream, &error),
    }
    first_seq(stream) < first
}

/// Keeps the count of earlier turns true. An edit of the oldest turn held may have removed some of them.
pub(super) fn recount_after_edits(stream: StreamState) {
    let first = Memo::new(move |_| {
        stream.transcript.track();
        first_seq(stream)
    });
    let is_stale = RwSignal::new(false);
    Effect::new(move |previous: Option<u64>| {
        let first = first.get();
        if previous.is_some_and(|previous| previous < first) && stream.earlier_turns.get_untracked() > 0 {
            stream.earlier_turns.set(0);
            is_stale.set(true);
        }
        first
    });
    Effect::new(move || {
        if !is_stale.get() || !stream.session.joined.get() {
            return;
        }
        let first = first.get();
        stream.session.spawn(Box::pin(async move {
            match call_optional(calls::LoadSnapshot { session_id: stream.session.id() }).await {
                Ok(Some(snapshot)) if first_seq(stream) == first => {
                    _ = is_stale.try_set(!take_earlier(stream, snapshot))
                }
                Err(failure) if failure.code != ErrorCode::Network => report(stream, &failure),
                _ => {}
            }
        }));
    });
}

/// Takes what comes before the turns held, which go on growing from the socket.
/// False while the socket has yet to bring the page as far as the snapshot's start.
fn take_earlier(stream: StreamState, snapshot: ChatSnapshot) -> bool {
    let (first, mut turns) = (first_seq(stream), snapshot.transcript.turns);
    let start = turns.first().map_or(0, |turn| turn.seq);
    let mut held = stream.transcript.write();
    if held.last_seq < start {
        return false;
    }
    let held_before_start = held.turns.partition_point(|turn| turn.seq < start);
    stream.earlier_turns.set(snapshot.earlier_turns.saturating_sub(held_before_start));
    turns.truncate(turns.partition_point(|turn| turn.seq < first));
    held.turns.splice(..0, turns);
    true
}

/// The button that loads earlier turns.
#[component]
pub fn EarlierButton(stream: StreamState, scroll: Scroll) -> impl IntoView {
    let ready = AppState::current().ready;
    let loading = RwSignal::new(false);
    let load = move |_| {
        if !loading.get() {
            loading.set(true);
            stream.session.spawn(Box::pin(async move {
                load_page(stream, scroll).await;
                loading.try_set(false);
            }));
        }
    };
    view! {
        <button
            type="button"
            class="button earlier"
            hidden=move || stream.earlier_turns.get() == 0
            disabled=move || !ready.get()
            on:click=load
        >
            <span class="spinner" hidden=move || !loading.get()></span>
            "Show earlier messages"
        </button>
    }
    .into_any()
}
