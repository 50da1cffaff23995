//! The scrolling column of turns.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::drawn::first_drawn;
use super::history::{EarlierButton, reveal_search_hits};
use super::queue::Queue;
use super::scroll::Scroll;
use super::turn::TurnView;
use super::welcome::Welcome;
use crate::parts::part;
use crate::state::Chat;
use crate::ui::{Icon, IconName};

// A first visit opens an empty chat, which needs none of this.
part!(pub static TURN: Part<(Chat, u64)> = |(chat, seq)| view! { <TurnView chat seq /> }.into_any(), in turns and on the server);

/// The scrolling column of turns.
#[component]
pub fn TranscriptView(chat: Chat) -> impl IntoView {
    let Chat { stream, outbox, .. } = chat;
    let expects_turn = Memo::new(move |_| !chat.draft.is_blank() || !chat.is_empty.get());
    Effect::new(move || _ = (expects_turn.get() && chat.session.joined.get()).then(|| TURN.prefetch()));
    let scroll = Scroll::new(!chat.is_empty.get_untracked());
    Effect::watch(move || outbox.show_latest.track(), move |(), _, _| scroll.follow(), false);
    let first_drawn = first_drawn(stream, scroll);
    reveal_search_hits(stream, scroll, first_drawn);
    let stay_on_unfold = move |event: MouseEvent| {
        if matches!(event_target::<web_sys::Element>(&event).closest("summary"), Ok(Some(_))) {
            scroll.stay();
        }
    };
    let turn_seqs = move || {
        let first = first_drawn.get();
        stream.transcript.read().turns.iter().map(|turn| turn.seq).filter(|&seq| seq >= first).collect::<Vec<_>>()
    };
    view! {
        <div class="transcript">
            <div
                node_ref=scroll.viewport
                class="transcript-viewport"
                role="region"
                aria-label="Conversation"
                tabindex="0"
                on:scroll=move |_| scroll.on_scroll()
            >
                <div node_ref=scroll.content class="turns column" on:click=stay_on_unfold>
                    <Show when=move || chat.is_empty.get()>
                        <Welcome chat />
                    </Show>
                    <Show when=move || first_drawn.get() == 0>
                        <EarlierButton stream scroll />
                    </Show>
                    <For each=turn_seqs key=|seq| *seq children=move |seq| TURN.view((chat, seq)) />
                    <Queue stream outbox />
                </div>
            </div>
            <button
                type="button"
                class="button jump"
                hidden=move || !scroll.is_away.get() || chat.is_empty.get()
                on:click=move |_| scroll.follow()
            >
                <Icon name=IconName::ArrowDown />
                "Jump to latest"
            </button>
        </div>
    }
}
