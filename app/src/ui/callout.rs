//! Boxed messages within a page.

use leptos::prelude::*;
use skilldock_protocol::IgnoredManifest;
use skilldock_viewmodel::format::prose;

use crate::ui::{Icon, IconName};

/// A message with an icon. `tone` is a class of `.callout`.
pub fn callout(tone: &str, icon: IconName, text: String) -> AnyView {
    view! {
        <div class=format!("callout {tone}")>
            <Icon name=icon />
            <p>{prose(&text)}</p>
        </div>
    }
    .into_any()
}

/// The error in `message`, if there is one, with a button that dismisses it.
#[component]
pub fn ErrorBanner(message: RwSignal<Option<String>>) -> impl IntoView {
    move || {
        message.get().map(|text| {
            view! {
                <div class="callout danger" role="alert">
                    <Icon name=IconName::Warning />
                    <p>{prose(&text)}</p>
                    <button type="button" class="icon-button" aria-label="Dismiss" on:click=move |_| message.set(None)>
                        <Icon name=IconName::Close />
                    </button>
                </div>
            }
        })
    }
}

/// Why something did not load, with a button that fires `again`.
pub fn retry_callout(error: String, again: Trigger) -> AnyView {
    view! {
        <div class="callout danger" role="alert">
            <Icon name=IconName::Warning />
            <p>{prose(&error)}</p>
            <button type="button" class="button" on:click=move |_| again.notify()>"Try again"</button>
        </div>
    }
    .into_any()
}

/// A panel's or applet's manifest that was not loaded, and why.
pub fn ignored_row(IgnoredManifest { source, reason }: IgnoredManifest) -> AnyView {
    view! {
        <div class="panels-ignored">
            <Icon name=IconName::Warning />
            <p><strong>"Ignored: "{source}</strong>{prose(&reason)}</p>
        </div>
    }
    .into_any()
}
