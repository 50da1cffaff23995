//! A button that copies text and says whether it did.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::ui::{Icon, IconName};

const FEEDBACK_MS: u32 = 1600;

/// A button that copies `text`.
#[component]
pub fn CopyButton(text: Callback<(), String>, label: &'static str) -> impl IntoView {
    let ready = RwSignal::new(false);
    Effect::new(move || ready.set(true));
    let copied = RwSignal::new(None);
    let on_click = move |_| {
        let text = text.run(());
        spawn_local(async move {
            copied.try_set(Some(copy(text).await));
            TimeoutFuture::new(FEEDBACK_MS).await;
            copied.try_set(None);
        });
    };
    let feedback = move || copied.get().map(|copied| if copied { "Copied" } else { "The browser refused to copy" });
    view! {
        <span class="copy">
            <button
                type="button"
                class="icon-button"
                title=label
                aria-label=label
                disabled=move || !ready.get()
                on:click=on_click
            >
                {move || view! { <Icon name=if copied.get() == Some(true) { IconName::Check } else { IconName::Copy } /> }}
            </button>
            <span aria-live="polite">{feedback}</span>
        </span>
    }
}

async fn copy(text: String) -> bool {
    // The clipboard API does not exist on a plain-http origin other than loopback.
    if window().is_secure_context() && JsFuture::from(window().navigator().clipboard().write_text(&text)).await.is_ok()
    {
        return true;
    }
    let listener = window_event_listener_untyped("copy", move |event| {
        if let Some(data) = event.unchecked_ref::<web_sys::ClipboardEvent>().clipboard_data()
            && data.set_data("text/plain", &text).is_ok()
        {
            event.prevent_default();
        }
    });
    let copied = document().unchecked_into::<web_sys::HtmlDocument>().exec_command("copy");
    listener.remove();
    copied.unwrap_or(false)
}
