//! Stepping through the answers that a retry or an edit replaced.

use leptos::prelude::*;

use crate::state::StreamState;
use crate::ui::{CopyButton, Markdown};

/// The answers that a turn replaced, if any. `shown` is the one on show in place of the turn's own.
pub fn earlier_answers(stream: StreamState, seq: u64, shown: RwSignal<Option<usize>>) -> Option<AnyView> {
    let count = stream.with_turn_untracked(seq, |turn| turn.earlier.len()).filter(|count| *count > 0)?;
    let at = move || shown.get().unwrap_or(count);
    let go = move |to: usize| shown.set((to < count).then_some(to));
    let answer = Memo::new(move |_| {
        let found = stream.with_turn(seq, |turn| {
            let earlier = shown.get().map_or_else(|| turn.kept_answer(), |at| turn.earlier.get(at))?;
            Some((Some(earlier.message.clone()).filter(|it| *it != turn.message.input.text), earlier.text.clone()))
        });
        found.flatten()
    });
    let is_kept = move || at() + 1 >= count && stream.with_turn(seq, |turn| turn.kept_answer().is_some()) == Some(true);
    let body = move || {
        let (message, text) = answer.get()?;
        let note =
            message.map_or("An earlier answer".to_owned(), |message| format!("An earlier answer, to “{message}”"));
        let standing = move || if is_kept() { ". It still stands." } else { ". The model no longer sees it." };
        let copied = text.clone();
        Some(view! {
            <div class="earlier-answer">
                <p class="hint">{note}{standing}</p>
                <Markdown text />
                <CopyButton text=Callback::new(move |()| copied.clone()) label="Copy earlier answer" />
            </div>
        })
    };
    let stepper = view! {
        <div class="answer-steps" role="group" aria-label="Answers to this message" data-repeats>
            <button type="button" class="icon-button" aria-label="Earlier answer" disabled=move || at() == 0 on:click=move |_| go(at() - 1)>"‹"</button>
            <span>{move || format!("{} of {}", at() + 1, count + 1)}</span>
            <button type="button" class="icon-button" aria-label="Later answer" disabled=move || at() == count on:click=move |_| go(at() + 1)>"›"</button>
        </div>
        {body}
    };
    Some(stepper.into_any())
}
