//! One message and its answer. Each part follows a memo of its own, so that finished parts never redraw.

use leptos::prelude::*;
use skilldock_protocol::{Block, ControlAction, Outcome, TextInput, Turn, TurnKind, TurnStatus};

use super::blocks::{AnswerPart, PartView, parts};
use super::history::{ForkButton, PersonMessage, earlier_answers};
use super::receipt::ReceiptView;
use super::records::RequestButton;
use crate::compare::CompareButton;
use crate::evals::SaveAsTestButton;
use crate::state::{Chat, StreamState};
use crate::ui::{CopyButton, Icon, IconName, warm_up_markdown};
use crate::workspace::{RetryDialog, TurnChanges, standing_changes};

/// A message and its answer.
#[component]
pub fn TurnView(chat: Chat, seq: u64) -> impl IntoView {
    let earlier = RwSignal::new(None);
    view! {
        <article class="turn" class:shows-earlier=move || earlier.read().is_some()>
            <h2 class="visually-hidden">"You"</h2>
            <PersonMessage chat seq />
            <h2 class="visually-hidden">"Answer"</h2>
            {earlier_answers(chat.stream, seq, earlier)}
            <AnswerView chat seq />
        </article>
    }
    .into_any()
}

/// A turn's answer, as it streams and once it has ended.
#[component]
pub fn AnswerView(
    chat: Chat,
    seq: u64,
    /// In a comparison, where the receipt is unfolded and nothing acts on the chat.
    #[prop(optional)]
    compared: bool,
) -> impl IntoView {
    let block_count = Memo::new(move |_| chat.stream.with_turn(seq, |turn| turn.blocks.len()).unwrap_or(0));
    let is_settled = Memo::new(move |_| chat.stream.with_turn(seq, |turn| turn.outcome.is_some()).unwrap_or(false));
    let parts = Memo::new(move |_| parts(chat.stream, seq));
    // Thinking that the reader unfolded while it streamed stays unfolded when it is stored.
    let thinking_open = RwSignal::new(false);
    let ending = move || {
        if !is_settled.get() {
            return Some(view! { <Waiting stream=chat.stream /> }.into_any());
        }
        // An external agent may add to a turn that has ended.
        _ = block_count.read();
        let outcome = chat.stream.with_turn_untracked(seq, |turn| turn.outcome.clone())??;
        Some(view! { <TurnFooter chat seq outcome compared /> }.into_any())
    };
    view! {
        <div class="answer">
            <For each=move || parts.get() key=AnswerPart::clone let:part>
                <PartView chat seq part thinking_open />
            </For>
            {ending}
        </div>
    }
    .into_any()
}

#[component]
fn Waiting(stream: StreamState) -> impl IntoView {
    warm_up_markdown();
    // The call's own row says what is going on.
    let is_calling =
        move || stream.transcript.read().running_turn().is_some_and(|turn| turn.open_calls().next().is_some());
    view! {
        <div class="waiting" role="status" hidden=move || is_calling() && stream.progress.read().is_none()>
            <span class="waiting-dots" role="img" aria-label="Answering"><i></i><i></i><i></i></span>
            {move || stream.progress.get()}
        </div>
    }
}

/// The command got no answer from its panel.
fn command_broke(turn: &Turn) -> bool {
    !turn
        .blocks
        .iter()
        .any(|block| matches!(block, Block::Tool { result: Some(result), .. } if result.intent.is_some()))
}

#[component]
fn TurnFooter(chat: Chat, seq: u64, outcome: Outcome, compared: bool) -> impl IntoView {
    let Outcome { status, receipt, reached_step_limit, .. } = outcome;
    let model = chat.stream.with_turn_untracked(seq, |turn| turn.model.clone()).unwrap_or_default();
    let has_model = chat.stream.with_turn_untracked(seq, |turn| turn.kind) != Some(TurnKind::Command);
    // A command that worked would only do its work twice.
    let can_retry = has_model || chat.stream.with_turn_untracked(seq, command_broke).unwrap_or(false);
    let receipt = match has_model {
        true => view! { <ReceiptView session=chat.session seq receipt model unfolded=compared /> }.into_any(),
        false => view! { <p class="no-model">"Ran with no model"</p> }.into_any(),
    };
    let text = move || chat.stream.with_turn_untracked(seq, Turn::answer).unwrap_or_default();
    let has_text = !text().trim().is_empty();
    let is_last = move || !compared && chat.stream.transcript.read().turns.last().is_some_and(|turn| turn.seq == seq);
    let can_continue = move || reached_step_limit && is_last() && chat.outbox.is_empty();
    let mark = match status {
        TurnStatus::Interrupted => Some("Interrupted"),
        TurnStatus::Completed if has_model && !has_text && !reached_step_limit => {
            Some("The model ended its turn without an answer.")
        }
        TurnStatus::Completed | TurnStatus::Error => None,
    };
    let asks_to_undo = RwSignal::new(false);
    let retry = move |_| match standing_changes(chat.stream, seq) {
        0 => chat.outbox.start(ControlAction::Retry),
        _ => asks_to_undo.set(true),
    };
    view! {
        {(!compared).then(|| view! { <TurnChanges chat seq /> <RetryDialog chat seq open=asks_to_undo /> }.into_any())}
        {mark.map(|mark| view! { <p class="turn-mark"><Icon name=IconName::Stop />{mark}</p> })}
        <Show when=can_continue>
            <button
                type="button"
                class="button primary continue"
                disabled=move || !chat.app.ready.get() || chat.setup.awaits_model.get()
                on:click=move |_| _ = chat.outbox.send(TextInput { text: "Continue".into(), ..Default::default() })
            >
                "Continue"
            </button>
        </Show>
        <div class="turn-footer">
            {receipt}
            <div class="turn-actions">
                {(has_model && !compared).then(|| view! { <CompareButton chat seq /> <SaveAsTestButton chat seq /> })}
                <RequestButton stream=chat.stream seq />
                {has_text.then(|| view! { <CopyButton text=Callback::new(move |()| text()) label="Copy answer" /> })}
                {(!compared).then(|| view! { <ForkButton session=chat.session seq /> })}
                <Show when=move || can_retry && is_last()>
                    <button
                        type="button"
                        class="button"
                        class:ghost=status == TurnStatus::Completed
                        disabled=move || !chat.session.joined.get() || (has_model && chat.setup.awaits_model.get())
                        on:click=retry
                    >
                        <Icon name=IconName::Refresh />
                        "Retry"
                    </button>
                </Show>
            </div>
        </div>
    }
}
