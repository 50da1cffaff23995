//! A subagent's own transcript, in a dialog.

use leptos::prelude::*;
use skilldock_protocol::{ChatSnapshot, SessionId, calls, subagent_id};

use crate::chat::AnswerView;
use crate::parts::part;
use crate::state::{AppState, Chat};
use crate::transport::call_optional;
use crate::ui::{Modal, use_query};

/// In the context of a subagent's answer, whose questions are answered in its parent's chat.
#[derive(Clone)]
pub(super) struct InSubagent;

part!(static DIALOG: Part<(Chat, SessionId, RwSignal<bool>)> = |(chat, id, open)| dialog(chat, id, open), in dock);

pub(super) fn subagent_button(chat: Chat, seq: u64, call_id: &str) -> AnyView {
    let (id, open) = (subagent_id(&chat.session.id(), seq, call_id), RwSignal::new(false));
    view! {
        <button type="button" class="button ghost subagent-opener" disabled=move || !chat.app.ready.get() on:click=move |_| open.set(true)>
            "Open the subagent"
        </button>
        {move || open.get().then(|| DIALOG.view((chat, id.clone(), open)))}
    }
    .into_any()
}

fn dialog(parent: Chat, id: SessionId, open: RwSignal<bool>) -> AnyView {
    let body = hidden_transcript(parent.app, id);
    view! { <Modal title="Subagent" class="subagent" on_close=Callback::new(move |()| open.set(false))>{body}</Modal> }
        .into_any()
}

/// The one turn of a subagent, or of an eval's run.
pub fn hidden_transcript(app: AppState, id: SessionId) -> AnyView {
    let loaded = use_query(Trigger::new(), move || call_optional(calls::LoadSnapshot { session_id: id.clone() }));
    let note = |text: String| view! { <p class="hint">{text}</p> }.into_any();
    let body = move || match loaded.get() {
        None => note("Loading…".to_owned()),
        Some(Err(cause)) => note(cause),
        Some(Ok(Some(snapshot))) if !snapshot.transcript.turns.is_empty() => {
            view! { <Answer app snapshot /> }.into_any()
        }
        Some(Ok(_)) => {
            note("This subagent has not started, or belongs to the chat that this one was forked from.".to_owned())
        }
    };
    body.into_any()
}

#[component]
fn Answer(app: AppState, snapshot: ChatSnapshot) -> impl IntoView {
    provide_context(InSubagent);
    let turn = snapshot.transcript.turns.last().map(|turn| (turn.seq, turn.message.input.text.clone()));
    let ((seq, task), chat) = (turn.unwrap_or_default(), Chat::open_replay(app, snapshot));
    view! {
        <div class="subagent-body" role="group" aria-label="Transcript" tabindex="0">
            <p class="subagent-task" dir="auto">{task}</p>
            <AnswerView chat seq compared=true />
        </div>
    }
    .into_any()
}
