//! Picking files, and dropping them anywhere on the page.

use leptos::ev::{self, DragEvent};
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::limits::MAX_ATTACHMENT_BYTES;

use super::{Field, Uploads};
use crate::state::AppState;
use crate::ui::{Icon, IconName, focus};

/// The button that picks files to attach.
#[component]
pub fn AttachButton(uploads: Uploads, field: Field) -> impl IntoView {
    let ready = AppState::current().ready;
    let picker = NodeRef::<html::Input>::new();
    let pick = move |_| {
        if let Some(picker) = picker.get_untracked() {
            picker.click();
        }
    };
    let on_picked = move |_| {
        let Some(picker) = picker.get_untracked() else { return };
        if let Some(files) = picker.files() {
            uploads.attach(&files);
        }
        // Otherwise the same file could not be picked again.
        picker.set_value("");
        focus(field);
    };
    view! {
        <button
            type="button"
            class="icon-button attach"
            aria-label="Attach"
            title=format!("Attach files of up to {} MB each", MAX_ATTACHMENT_BYTES >> 20)
            disabled=move || !ready.get()
            on:click=pick
        >
            <Icon name=IconName::Paperclip />
        </button>
        <input node_ref=picker type="file" multiple hidden on:change=on_picked />
    }
    .into_any()
}

/// The hint while files are dragged over the page, which also takes them when they are dropped.
#[component]
pub fn DropHint(uploads: Uploads, field: Field) -> impl IntoView {
    let is_dragging = RwSignal::new(false);
    let carried_files = |event: &DragEvent| {
        let data = event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0))?;
        event.prevent_default();
        Some(data)
    };
    Effect::new(move || {
        let listeners = [
            window_event_listener(ev::dragover, move |event| is_dragging.set(carried_files(&event).is_some())),
            window_event_listener(ev::dragleave, move |event| {
                if event.related_target().is_none() {
                    is_dragging.set(false);
                }
            }),
            window_event_listener(ev::drop, move |event| {
                is_dragging.set(false);
                if let Some(files) = carried_files(&event).and_then(|data| data.files()) {
                    uploads.attach(&files);
                    focus(field);
                }
            }),
        ];
        on_cleanup(move || listeners.into_iter().for_each(|listener| listener.remove()));
    });
    view! {
        <div class="drop-hint" hidden=move || !is_dragging.get()>
            <Icon name=IconName::Paperclip />
            "Drop files to attach"
        </div>
    }
    .into_any()
}
