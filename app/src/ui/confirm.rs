//! The question before what cannot be undone.

use leptos::html;
use leptos::prelude::*;

/// What a [`ConfirmDialog`] asks about, and what a yes does.
#[derive(Clone, Copy)]
pub struct Confirmation {
    open: Signal<bool>,
    /// Takes whether the person agreed.
    answer: Callback<bool>,
}

impl Confirmation {
    /// Asks while `subject` holds something. Either answer empties it, and a yes gives it to `on_confirm`.
    pub fn of<T: Send + Sync + 'static>(
        subject: RwSignal<Option<T>>,
        on_confirm: impl Fn(T) + Send + Sync + 'static,
    ) -> Self {
        let answer = move |agreed: bool| {
            let taken = subject.write().take();
            if let Some(subject) = taken.filter(|_| agreed) {
                on_confirm(subject);
            }
        };
        Self { open: Signal::derive(move || subject.read().is_some()), answer: Callback::new(answer) }
    }
}

/// A question with Cancel and one dangerous button. Closing it gives the focus back to where it was.
#[component]
pub fn ConfirmDialog(
    confirmation: Confirmation,
    #[prop(into)] title: Signal<String>,
    /// The label of the button that goes ahead.
    #[prop(into)]
    verb: Signal<String>,
    children: Children,
) -> impl IntoView {
    let Confirmation { open, answer } = confirmation;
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
            on:cancel=move |_: web_sys::Event| answer.run(false)
            on:keydown=|event| event.stop_propagation()
        >
            <h2>{move || title.get()}</h2>
            <p>{children()}</p>
            <div class="dialog-actions">
                <button type="button" class="button" on:click=move |_| answer.run(false)>"Cancel"</button>
                <button type="button" class="button danger" on:click=move |_| answer.run(true)>
                    {move || verb.get()}
                </button>
            </div>
        </dialog>
    }
    .into_any()
}

/// The question before a step loses what was changed in `subject`.
#[component]
pub fn DiscardDialog(confirmation: Confirmation, subject: Signal<String>) -> impl IntoView {
    view! {
        <ConfirmDialog confirmation title="Discard unsaved changes?" verb="Discard">
            {move || format!("What you changed in {} has not been saved.", subject.get())}
        </ConfirmDialog>
    }
    .into_any()
}
