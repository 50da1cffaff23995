//! The folder in which the chat's tools work.

use leptos::ev::SubmitEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{AttributesPatch, calls};

use crate::parts::part;
use crate::server_fns::update_attributes;
use crate::state::{AppState, SetupState};
use crate::transport::call;
use crate::ui::{Icon, IconName, Modal, callout, focus_soon, spawn_action};

part!(pub(super) static FOLDER_DIALOG: Part<(SetupState, Callback<()>)> =
    |(setup, on_close)| view! { <FolderDialog setup on_close /> }.into_any(), in dialogs);

/// A scratch folder is named by its chat's id.
fn folder_name(path: &str, session_id: &str) -> String {
    let name = path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path);
    if name == session_id { "No project" } else { name }.to_owned()
}

/// A button that names the working folder, and the dialog that changes it.
#[component]
pub fn WorkingFolder(setup: SetupState) -> impl IntoView {
    let ready = AppState::current().ready;
    let open = RwSignal::new(false);
    let opener = NodeRef::<html::Button>::new();
    let on_close = Callback::new(move |()| {
        open.set(false);
        focus_soon(opener);
    });
    let name = move || folder_name(&setup.attributes.read().working_dir, &setup.session.id());
    view! {
        <button
            node_ref=opener
            type="button"
            class="button ghost working-folder"
            aria-label=move || format!("Working folder: {}", name())
            title=move || format!("Working folder: {}", setup.attributes.read().working_dir)
            disabled=move || !ready.get()
            on:pointerenter=|_| FOLDER_DIALOG.prefetch()
            on:click=move |_| open.set(true)
        >
            <Icon name=IconName::Folder />
            <span>{name}</span>
        </button>
        {move || open.get().then(|| FOLDER_DIALOG.view((setup, on_close)))}
    }
    .into_any()
}

/// Waits for the server's word, so that a mistyped path stays in the field to be put right.
#[component]
fn FolderDialog(setup: SetupState, on_close: Callback<()>) -> impl IntoView {
    let current = setup.attributes.read_untracked().working_dir.clone();
    let path = RwSignal::new(if current.ends_with(&setup.session.id()) { String::new() } else { current });
    let (error, is_warned) = (RwSignal::new(None::<String>), RwSignal::new(false));
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let (id, folder) = (setup.session.id(), path.read_untracked().trim().to_owned());
        let was_warned = is_warned.get_untracked();
        let request = async move {
            if !was_warned && call(calls::IsBroadFolder { folder: folder.clone() }).await? {
                return Ok(false);
            }
            let patch = AttributesPatch { working_dir: Some(folder), ..Default::default() };
            update_attributes(id, patch).await.map(|_| true).map_err(skilldock_protocol::ApiError::from)
        };
        spawn_action(error, "", request, move |is_saved| match is_saved {
            true => _ = on_close.try_run(()),
            false => _ = is_warned.try_set(true),
        });
    };
    let warning = "This is your home folder, or holds it. The model could read nearly all your files without asking, \
                   commands would have no sandbox, and nothing could be undone.";
    view! {
        <Modal title="Working folder" class="folder-dialog" on_close>
            <form on:submit=save>
                <p>"Tools read, change and run things in this folder, on the machine that runs Skilldock."</p>
                <input
                    class="input"
                    aria-label="Path"
                    placeholder="~/code/my-project"
                    autofocus
                    autocapitalize="off"
                    spellcheck="false"
                    aria-invalid=move || error.read().is_some().then_some("true")
                    prop:value=move || path.get()
                    on:input=move |event| {
                        path.set(event_target_value(&event));
                        error.set(None);
                        is_warned.set(false);
                    }
                />
                <p class="dialog-error" role="alert">{move || error.get()}</p>
                <div role="status">{move || is_warned.get().then(|| callout("warning", IconName::Warning, warning.to_owned()))}</div>
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>"Cancel"</button>
                    <button type="submit" class="button primary" disabled=move || path.read().trim().is_empty()>
                        {move || if is_warned.get() { "Use it anyway" } else { "Use this folder" }}
                    </button>
                </div>
            </form>
        </Modal>
    }
    .into_any()
}
