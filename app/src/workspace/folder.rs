//! The header's controls for the chat's project.

use leptos::html;
use leptos::prelude::*;
use skilldock_viewmodel::applets::href;
use skilldock_viewmodel::sidebar::{NO_PROJECT, project_name};

use super::picker::FolderDialog;
use crate::parts::part;
use crate::state::{Chat, SetupState};
use crate::ui::{Icon, IconName, focus_soon};

part!(pub(super) static FOLDER_DIALOG: Part<(SetupState, Callback<()>)> =
    |(setup, on_close)| view! { <FolderDialog setup on_close /> }.into_any(), in menus);

/// A button that names the project and opens the picker, and a link to the project's git changes.
#[component]
pub fn ProjectControls(chat: Chat) -> impl IntoView {
    let (setup, open, opener) = (chat.setup, RwSignal::new(false), NodeRef::<html::Button>::new());
    let on_close = Callback::new(move |()| {
        open.set(false);
        focus_soon(opener);
    });
    let folder = move || setup.attributes.read().working_dir.clone();
    let project = Memo::new(move |_| project_name(&folder(), &setup.session.id()).map(str::to_owned));
    let name = move || project.get().unwrap_or_else(|| NO_PROJECT.to_owned());
    // What waits would still be done in the old folder, while the header named the new one.
    let is_asked = Memo::new(move |_| chat.stream.transcript.read().pending_approval().is_some());
    view! {
        <button
            node_ref=opener
            type="button"
            class="button ghost working-folder"
            aria-label=move || format!("Project: {}", name())
            title=move || if is_asked.get() { "Answer the question in the chat first".to_owned() } else { folder() }
            disabled=move || !chat.app.ready.get() || is_asked.get()
            on:pointerenter=|_| FOLDER_DIALOG.prefetch()
            on:click=move |_| open.set(true)
        >
            <Icon name=IconName::Folder />
            <span>{name}</span>
        </button>
        <a
            class="icon-button"
            href=move || href("git-status", &[("path", &folder())])
            aria-label="Git changes"
            title="Git changes"
            hidden=move || project.read().is_none()
        >
            <Icon name=IconName::Branch />
        </a>
        {move || open.get().then(|| FOLDER_DIALOG.view((setup, on_close)))}
    }
    .into_any()
}
