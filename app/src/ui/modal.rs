//! A dialog with a title and a Close button.

use leptos::html;
use leptos::prelude::*;

use crate::ui::{Icon, IconName};

/// A dialog that is open for as long as it is part of the page.
#[component]
pub fn Modal(
    #[prop(into)] title: String,
    class: &'static str,
    #[prop(optional)] beside_title: Option<AnyView>,
    on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || _ = dialog.get().map(|dialog| dialog.show_modal()));
    // Closing it before it is removed gives the focus back to where it was.
    let close = move |_| _ = dialog.get_untracked().inspect(|dialog| dialog.close());
    let label = title.clone();
    view! {
        <dialog
            node_ref=dialog
            class=format!("dialog {class}")
            aria-label=label
            on:close=move |_: web_sys::Event| _ = on_close.try_run(())
            on:keydown=|event| event.stop_propagation()
        >
            <div class="dialog-head">
                <h2>{title}</h2>
                {beside_title}
                <button type="button" class="icon-button" aria-label="Close" on:click=close>
                    <Icon name=IconName::Close />
                </button>
            </div>
            {children()}
        </dialog>
    }
    .into_any()
}
