//! The question before what cannot be undone.

use leptos::html;
use leptos::prelude::*;

/// Closing it, which either callback must do through `open`, gives the focus back to where it was.
#[component]
pub fn ConfirmDialog(
    open: Signal<bool>,
    #[prop(into)] title: Signal<String>,
    /// The label of the button that goes ahead.
    #[prop(into)]
    verb: Signal<String>,
    on_confirm: Callback<()>,
    on_cancel: Callback<()>,
    children: Children,
) -> impl IntoView {
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || match dialog.get() {
        Some(dialog) if open.get() => _ = dialog.show_modal(),
        Some(dialog) => dialog.close(),
        None => {}
    });
    view! {
        <dialog
            node_ref=dialog
            class="dialog"
            aria-label=move || title.get()
            on:cancel=move |_: web_sys::Event| on_cancel.run(())
            on:keydown=|event| event.stop_propagation()
        >
            <h2>{move || title.get()}</h2>
            <p>{children()}</p>
            <div class="dialog-actions">
                <button type="button" class="button" on:click=move |_| on_cancel.run(())>"Cancel"</button>
                <button type="button" class="button danger" on:click=move |_| on_confirm.run(())>
                    {move || verb.get()}
                </button>
            </div>
        </dialog>
    }
    .into_any()
}
