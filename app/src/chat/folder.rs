//! The folder in which the chat's tools work.

use leptos::ev::SubmitEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::AttributesPatch;

use crate::server_fns::update_attributes;
use crate::state::{AppState, SetupState};
use crate::ui::{Icon, IconName, Modal, focus_soon, spawn_action};

fn folder_name(path: &str) -> String {
    path.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(path).to_owned()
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
    let name = move || folder_name(&setup.attributes.read().working_dir);
    view! {
        <button
            node_ref=opener
            type="button"
            class="button ghost working-folder"
            aria-label=move || format!("Working folder: {}", name())
            title=move || format!("Working folder: {}", setup.attributes.read().working_dir)
            disabled=move || !ready.get()
            on:click=move |_| open.set(true)
        >
            <Icon name=IconName::Folder />
            <span>{name}</span>
        </button>
        {move || open.get().then(|| view! { <FolderDialog setup on_close /> }.into_any())}
    }
    .into_any()
}

/// Waits for the server's word, so that a mistyped path stays in the field to be put right.
#[component]
fn FolderDialog(setup: SetupState, on_close: Callback<()>) -> impl IntoView {
    let path = RwSignal::new(setup.attributes.read_untracked().working_dir.clone());
    let error = RwSignal::new(None::<String>);
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let working_dir = Some(path.read_untracked().trim().to_owned());
        let (id, patch) = (setup.session.id(), AttributesPatch { working_dir, ..Default::default() });
        spawn_action(error, "", update_attributes(id, patch), move |_| _ = on_close.try_run(()));
    };
    view! {
        <Modal title="Working folder" class="folder-dialog" on_close>
            <form on:submit=save>
                <p>"Tools read, change and run things in this folder, on the machine that runs Skilldock."</p>
                <input
                    class="input"
                    aria-label="Path"
                    autofocus
                    autocapitalize="off"
                    spellcheck="false"
                    aria-invalid=move || error.read().is_some().then_some("true")
                    prop:value=move || path.get()
                    on:input=move |event| {
                        path.set(event_target_value(&event));
                        error.set(None);
                    }
                />
                <p class="dialog-error" role="alert">{move || error.get()}</p>
                <div class="dialog-actions">
                    <button type="button" class="button" on:click=move |_| on_close.run(())>"Cancel"</button>
                    <button type="submit" class="button primary" disabled=move || path.read().trim().is_empty()>
                        "Use this folder"
                    </button>
                </div>
            </form>
        </Modal>
    }
    .into_any()
}
