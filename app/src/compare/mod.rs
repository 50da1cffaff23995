//! "Try with different skills": a turn beside a replay of it.

mod controls;
mod differences;
mod replay;
mod state;

use leptos::prelude::*;

use crate::chat::AnswerView;
use crate::parts::part;
use crate::state::Chat;
use crate::ui::{ErrorBanner, Modal};
use controls::Controls;
use differences::Differences;
use replay::ReplayView;
use state::Comparison;

part!(static COMPARISON: Part<(Chat, u64)> = |(chat, seq)| view! { <OpenComparison chat seq /> }.into_any(), in dock);

/// The button that opens a turn's comparison.
#[component]
pub fn CompareButton(chat: Chat, seq: u64) -> impl IntoView {
    view! {
        <button
            type="button"
            class="button ghost"
            title="Replay this turn with other skills or another model, beside the original"
            disabled=move || !chat.app.ready.get()
            on:click=move |_| chat.compared_turn.set(Some(seq))
        >
            "Try with different skills"
        </button>
    }
    .into_any()
}

/// The dialog of the compared turn. A retry or an edit in another tab may take that turn away.
#[component]
pub fn CompareDialog(chat: Chat) -> impl IntoView {
    let seq = Memo::new(move |_| chat.compared_turn.get().filter(|seq| chat.stream.with_turn(*seq, |_| ()).is_some()));
    (move || seq.get().map(|seq| COMPARISON.view((chat, seq)))).into_any()
}

#[component]
fn OpenComparison(chat: Chat, seq: u64) -> impl IntoView {
    let comparison = Comparison::new(chat, seq);
    let input = chat.stream.with_turn_untracked(seq, |turn| turn.message.input.clone()).unwrap_or_default();
    let items = input.items.iter().map(|item| view! { <span class="badge">{item.name().to_owned()}</span> });
    let items = items.collect_view();
    view! {
        <Modal title="Compare answers" class="compare" on_close=Callback::new(move |()| chat.compared_turn.set(None))>
            <div class="compare-message" role="group" aria-label="Message" tabindex="0">
                <span dir="auto">{input.text}</span>
                {items}
            </div>
            <div class="compare-sides">
                <OriginalSide chat seq />
                <ReplaySide comparison />
            </div>
            <Differences comparison />
        </Modal>
    }
    .into_any()
}

#[component]
fn OriginalSide(chat: Chat, seq: u64) -> impl IntoView {
    let model = chat.stream.with_turn_untracked(seq, |turn| turn.model.clone());
    // Closing the dialog itself gives the focus back to where it was.
    let close = |event: leptos::ev::MouseEvent| {
        if let Ok(Some(dialog)) = event_target::<web_sys::Element>(&event).closest("dialog") {
            wasm_bindgen::JsCast::unchecked_into::<web_sys::HtmlDialogElement>(dialog).close();
        }
    };
    view! {
        <section class="compare-side" aria-label="Original">
            <div class="compare-head"><h3>"Original"</h3><span class="compare-note">{model}</span></div>
            <div class="compare-body" tabindex="0"><AnswerView chat seq compared=true /></div>
            <div class="compare-foot">
                <span class="compare-note">"The chat stays as it is."</span>
                <button type="button" class="button" on:click=close>"Keep this one"</button>
            </div>
        </section>
    }
    .into_any()
}

#[component]
fn ReplaySide(comparison: Comparison) -> impl IntoView {
    let content = move || match comparison.replay.get() {
        Some(snapshot) => view! { <ReplayView comparison snapshot /> }.into_any(),
        None => view! {
            <div class="compare-empty">
                <p><strong>"Select skills and a model, then Run."</strong></p>
                <p>"The model gets the same history and message, and the skills as they are on disk now."</p>
                <p>"It works offline, in a throwaway copy of the folder as it was before this turn."</p>
            </div>
        }
        .into_any(),
    };
    view! {
        <section class="compare-side is-replay" aria-label="Replay">
            <Controls comparison />
            <ErrorBanner message=comparison.error />
            {content}
        </section>
    }
    .into_any()
}
