//! Takes the built-in model from a folder instead of downloading it.

use leptos::ev::SubmitEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{BuiltinAction, calls};

use crate::state::AppState;
use crate::transport::call;
use crate::ui::{ErrorBanner, Icon, IconName, PageAction, focus_soon};

/// A button and form that take the model from a folder.
#[component]
pub fn LocalFolder() -> impl IntoView {
    let ready = AppState::current().ready;
    let (opener, input) = (NodeRef::<html::Button>::new(), NodeRef::<html::Input>::new());
    let (open, checking) = (RwSignal::new(false), PageAction::new());
    let path = RwSignal::new(String::new());

    let toggle = move |_| {
        open.update(|open| *open = !*open);
        focus_soon(input);
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();

        let action = BuiltinAction::UseFolder { path: path.get_untracked().trim().to_owned().into() };
        checking.run("", call(calls::ActOnBuiltin { action }), move |()| {
            open.set(false);
            path.set(String::new());
            focus_soon(opener);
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
                    <span class="spinner" hidden=move || !checking.is_busy()></span>
                    "Use folder"
                </button>
            </div>
            <p>"A folder on the machine that runs Skilldock, with the files of any of these sizes."</p>
            <ErrorBanner message=checking.error />
        </form>
    }
}
