//! The line above the composer while the built-in model answers, and the chooser that it opens.

use leptos::html;
use leptos::prelude::*;

use crate::builtin::{BUILTIN_CAVEAT, BuiltinModels};
use crate::parts::part;
use crate::state::{AppState, SetupState};
use crate::ui::{Icon, IconName};

part!(static CHOOSER: Part<()> = |()| view! { <BuiltinModels /> }.into_any(), in menus);

/// A link to the form that adds an agent.
#[component]
fn StrongerModelLink() -> impl IntoView {
    view! { <a href="/settings/new">"Connect a stronger model"</a> }
}

/// The note above the composer, with the dialog that chooses a size.
#[component]
pub fn BuiltinNote(setup: SetupState, is_empty: Memo<bool>) -> impl IntoView {
    let ready = AppState::current().ready;
    let dialog = NodeRef::<html::Dialog>::new();
    let choosing = RwSignal::new(false);
    let choose = move |_| {
        choosing.set(true);
        _ = dialog.get_untracked().map(|dialog| dialog.show_modal());
    };
    let close = move |_| _ = dialog.get_untracked().map(|dialog| dialog.close());
    let is_on_welcome_screen = move || setup.awaits_model.get() && is_empty.get();
    let note = move || match setup.awaits_model.get() {
        true => "You can write now, and send once a model is ready.",
        false => "A tiny model, for trying things out.",
    };
    view! {
        <div class="builtin-note">
            <span role="status">{note}</span>
            <span hidden=is_on_welcome_screen>
                <StrongerModelLink />
                <button type="button" aria-haspopup="dialog" disabled=move || !ready.get() on:click=choose>
                    {move || if setup.awaits_model.get() { "Choose a model" } else { "Other sizes" }}
                </button>
            </span>
        </div>
        <dialog
            node_ref=dialog
            class="dialog builtin-dialog"
            aria-label="Built-in model"
            on:close=move |_: web_sys::Event| choosing.set(false)
        >
            <button type="button" class="icon-button" aria-label="Close" on:click=close>
                <Icon name=IconName::Close />
            </button>
            <Show when=move || choosing.get()>
                <h2>"Built-in model"</h2>
                <p>{BUILTIN_CAVEAT} <StrongerModelLink /></p>
                {CHOOSER.view(())}
            </Show>
        </dialog>
    }
}
