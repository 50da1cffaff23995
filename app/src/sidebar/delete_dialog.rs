//! Asks before a chat is deleted.

use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_location;
use skilldock_protocol::SessionSummary;

use crate::controls::{title_or_default, use_new_chat};
use crate::server_fns::delete_session;
use crate::state::{Workspace, forget_unsent};

/// Open while `session` holds a chat.
#[component]
pub fn DeleteDialog(session: RwSignal<Option<SessionSummary>>) -> impl IntoView {
    let workspace = Workspace::current();
    let path = use_location().pathname;
    let new_chat = use_new_chat();
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || match dialog.get() {
        Some(dialog) if session.read().is_some() => _ = dialog.show_modal(),
        Some(dialog) => dialog.close(),
        None => {}
    });

    let delete = move |_| {
        let Some(SessionSummary { session_id, .. }) = session.write().take() else { return };
        let new_chat = new_chat.clone();
        spawn_local(async move {
            if let Err(error) = delete_session(session_id.clone()).await {
                return workspace.error.set(Some(format!("The chat was not deleted. {error}")));
            }
            if path.get_untracked() == format!("/chat/{session_id}") {
                new_chat();
            }
            forget_unsent(&session_id);
            workspace.remove_session(session_id);
        });
    };

    view! {
        <dialog
            node_ref=dialog
            class="dialog"
            aria-labelledby="delete-chat-heading"
            on:cancel=move |_: web_sys::Event| session.set(None)
            on:keydown=|event| event.stop_propagation()
        >
            <h2 id="delete-chat-heading">"Delete this chat?"</h2>
            <p>
                <strong>{move || session.read().as_ref().map(|session| title_or_default(&session.title))}</strong>
                " and all its messages will be gone for good."
            </p>
            <div class="dialog-actions">
                <button type="button" class="button" on:click=move |_| session.set(None)>"Cancel"</button>
                <button type="button" class="button danger" on:click=delete>"Delete"</button>
            </div>
        </dialog>
    }
}
