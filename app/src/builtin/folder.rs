//! Takes the built-in model from a folder instead of downloading it.

use leptos::ev::SubmitEvent;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{BuiltinAction, calls};

use crate::state::Workspace;
use crate::transport::call;
use crate::ui::{ErrorBanner, Icon, IconName, focus_soon};

#[component]
pub fn LocalFolder() -> impl IntoView {
    let ready = Workspace::current().ready;
    let (opener, input) = (NodeRef::<html::Button>::new(), NodeRef::<html::Input>::new());
    let (open, checking) = (RwSignal::new(false), RwSignal::new(false));
    let path = RwSignal::new(String::new());
    let error = RwSignal::new(None);
    let toggle = move |_| {
        open.update(|open| *open = !*open);
        request_animation_frame(move || _ = input.try_get_untracked().flatten().map(|input| input.focus()));
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if checking.get_untracked() {
            return;
        }
        checking.set(true);
        error.set(None);
        let action = BuiltinAction::UseFolder { path: path.get_untracked().trim().to_owned() };
        // Success can remove the whole chooser before the answer comes.
        spawn_local(async move {
            match call(calls::ActOnBuiltin { action }).await {
                Ok(()) => {
                    open.try_set(false);
                    path.try_set(String::new());
                    focus_soon(opener);
                }
                Err(failure) => _ = error.try_set(Some(failure.to_string())),
            }
            checking.try_set(false);
        });
    };
    view! {
        <button
            node_ref=opener
            type="button"
            class="button ghost builtin-folder-toggle"
            aria-expanded=move || open.get().to_string()
            disabled=move || !ready.get()
            on:click=toggle
        >
            <Icon name=IconName::Folder />
            "Use a local folder"
        </button>
        <form class="builtin-folder" hidden=move || !open.get() on:submit=submit>
            <div>
                <input
                    node_ref=input
                    class="input"
                    aria-label="Model folder"
                    placeholder="/path/to/SmolLM2-135M-Instruct"
                    autocomplete="off"
                    autocapitalize="off"
                    spellcheck="false"
                    prop:value=move || path.get()
                    on:input=move |event| path.set(event_target_value(&event))
                />
                <button type="submit" class="button" disabled=move || path.read().trim().is_empty()>
                    <span class="spinner" hidden=move || !checking.get()></span>
                    "Use folder"
                </button>
            </div>
            <p>"A folder on the machine that runs Skilldock, with the files of any of these sizes."</p>
            <ErrorBanner message=error />
        </form>
    }
}
