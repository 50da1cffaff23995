//! Asks before a chat is deleted.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use skilldock_protocol::{SessionSummary, calls};

use crate::state::{AppState, forget_unsent};
use crate::transport::call;
use crate::ui::{ConfirmDialog, Confirmation, new_chat, spawn_action, title_or_default};

/// The question before a chat is deleted. It is open while `session` holds one.
#[component]
pub fn DeleteDialog(session: RwSignal<Option<SessionSummary>>) -> impl IntoView {
    let app = AppState::current();
    let path = use_location().pathname;
    let delete = move |SessionSummary { session_id, .. }| {
        let request = call(calls::DeleteSession { session_id: session_id.clone() });
        spawn_action(app.error, "The chat was not deleted.", request, move |()| {
            if path.get_untracked() == format!("/chat/{session_id}") {
                new_chat(app, None);
            }
            forget_unsent(&session_id);
            app.remove_session(session_id);
        });
    };

    let unsaved = move || {
        let id = session.get()?.session_id;
        let chat = app.current_chat().filter(|chat| chat.session.has_id(&id))?;
        let warning = "The unsaved changes that are open in it will be lost too.";
        chat.dock.unsaved.get().then(|| view! { " " <strong>{warning}</strong> })
    };
    view! {
        <ConfirmDialog confirmation=Confirmation::of(session, delete) title="Delete this chat?" verb="Delete">
            <strong>{move || session.read().as_ref().map(|session| title_or_default(&session.title))}</strong>
            " will be gone for good, with its messages, its scratch folder and its checkpoints. Backups, and the \
             transcripts that Codex or another agent keeps for itself, are not touched."
            {unsaved}
        </ConfirmDialog>
    }
    .into_any()
}
