//! A chat opens with the turns that fill the screen. Those above them are drawn in the frames that follow.

use leptos::prelude::*;
use skilldock_protocol::Turn;

use super::scroll::Scroll;
use crate::state::StreamState;

const SCREEN_PX: usize = 1400;
/// The least that a turn takes, and the most text that a pixel of its height holds.
const TURN_PX: usize = 120;
const BYTES_A_PX: usize = 4;

/// The `seq` from which turns are drawn. It falls to 0, and may be set to that at any time.
pub fn first_drawn(stream: StreamState, scroll: Scroll) -> RwSignal<u64> {
    let first = RwSignal::new(screen_before(stream, u64::MAX));
    Effect::new(move || {
        if first.get() == 0 {
            return;
        }
        let draw_more = move || {
            if let Some(seq @ 1..) = first.try_get_untracked() {
                scroll.hold_place();
                first.set(screen_before(stream, seq));
            }
        };
        // The first of the two frames paints what is drawn so far.
        request_animation_frame(move || request_animation_frame(draw_more));
    });
    first
}

/// The `seq` of the turn that starts a screen above the one at `end`, or 0 if no turn is above that.
fn screen_before(stream: StreamState, end: u64) -> u64 {
    let height = |turn: &Turn| TURN_PX + turn.texts().map(str::len).sum::<usize>() / BYTES_A_PX;
    let transcript = stream.transcript.read_untracked();
    let mut filled = 0;
    let top = transcript.turns.iter().skip(1).rev().filter(|turn| turn.seq < end).find(|turn| {
        filled += height(turn);
        filled >= SCREEN_PX
    });
    top.map_or(0, |turn| turn.seq)
}
