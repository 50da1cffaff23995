//! Goes to the turn that `?at=SEQ` in the address names.

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use leptos_router::hooks::use_url;
use skilldock_protocol::{Transcript, Turn};

use super::earlier::{first_seq, load_page};
use super::message::element_id;
use crate::chat::scroll::Scroll;
use crate::state::StreamState;

const HIGHLIGHT_CLASS: &str = "found";
const HIGHLIGHT_MS: u32 = 2400;

/// The `seq` of the turn that holds the event at `seq`.
fn turn_of(transcript: &Transcript, seq: u64) -> Option<u64> {
    // A message that was queued has its `seq` among the events of an earlier turn, so messages are tried first.
    let spans = |turn: &&Turn| turn.seq < seq && (turn.outcome.is_none() || seq < turn.settled_seq);
    let turn = transcript.turns.iter().find(|turn| turn.message.seq == seq);
    let replaced = |turn: &&Turn| turn.earlier.iter().any(|earlier| (earlier.seqs.0..earlier.seqs.1).contains(&seq));
    turn.or_else(|| transcript.turns.iter().find(spans))
        .or_else(|| transcript.turns.iter().find(replaced))
        .map(|turn| turn.seq)
}

/// Scrolls to the turn that the address names, and loads earlier turns to reach it.
pub fn reveal_search_hits(stream: StreamState, scroll: Scroll, first_drawn: RwSignal<u64>) {
    let url = use_url();
    let wanted = StoredValue::new(None::<u64>);
    Effect::new(move || {
        let url = url.read();
        // This chat stays on the page while the next one loads.
        let is_here = url.path().ends_with(stream.session.id().as_str());
        let seq = url.search_params().get_str("at").filter(|_| is_here).and_then(|seq| seq.parse().ok());
        wanted.set_value(seq);
        let Some(seq) = seq else { return };
        first_drawn.set(0);
        stream.session.spawn(Box::pin(async move {
            while wanted.try_get_value() == Some(Some(seq)) {
                let is_queued = stream.transcript.read_untracked().queue.iter().any(|message| message.seq == seq);
                let turn_seq = turn_of(&stream.transcript.read_untracked(), seq);
                match turn_seq {
                    _ if is_queued => scroll.follow(),
                    Some(turn_seq) => request_animation_frame(move || highlight(scroll, turn_seq)),
                    None if seq < first_seq(stream) && stream.earlier_turns.get_untracked() > 0 => {
                        if load_page(stream, scroll).await {
                            continue;
                        }
                    }
                    None => stream.session.error.set(Some("That message has since been replaced or removed.".into())),
                }
                break;
            }
        }));
    });
}

fn highlight(scroll: Scroll, turn_seq: u64) {
    let message = document().get_element_by_id(&element_id(turn_seq));
    let Some(turn) = message.and_then(|message| message.closest(".turn").ok().flatten()) else { return };
    scroll.show(&turn);
    _ = turn.class_list().add_1(HIGHLIGHT_CLASS);
    Timeout::new(HIGHLIGHT_MS, move || _ = turn.class_list().remove_1(HIGHLIGHT_CLASS)).forget();
}
