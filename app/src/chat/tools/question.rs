//! The model's own question.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::Decision;
use skilldock_protocol::limits::MAX_DENIAL_REASON_CHARS;

use crate::state::OutboxState;
use crate::ui::Markdown;

/// A button for each option, and a field for any other answer.
pub(super) fn question_card(outbox: OutboxState, call_id: String, question: String, options: Vec<String>) -> AnyView {
    let (call_id, typed) = (StoredValue::new(call_id), RwSignal::new(String::new()));
    let send = move |answer: String| outbox.answer_approval(call_id.get_value(), Decision::Once, Some(answer));
    let is_away = move || !outbox.session.joined.get();
    let hint = if options.is_empty() { "Your answer" } else { "Or answer in your own words" };
    let button = |option: String| {
        let label = option.clone();
        let choose = move |_| send(option.clone());
        view! { <button type="button" class="button" disabled=is_away on:click=choose><span>{label}</span></button> }
            .into_any()
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        send(typed.get_untracked());
    };
    view! {
        <div class="approval question" role="group" aria-label="Question">
            <Markdown text=question />
            <div class="approval-actions">{options.into_iter().map(button).collect_view()}</div>
            <form class="approval-denial" on:submit=submit>
                <input
                    class="input"
                    aria-label="Your answer"
                    placeholder=hint
                    maxlength=MAX_DENIAL_REASON_CHARS.to_string()
                    on:input=move |event| typed.set(event_target_value(&event))
                />
                <button type="submit" class="button primary" disabled=move || is_away() || typed.read().trim().is_empty()>"Answer"</button>
            </form>
        </div>
    }
    .into_any()
}
