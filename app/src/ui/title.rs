//! The titles of chats and of the browser's tab.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use leptos_meta::Title;
use skilldock_protocol::limits::MAX_TITLE_CHARS;

use crate::ui::{focus_soon, is_composing};

/// What goes before the tab's title. It is in the context.
#[derive(Clone, Copy)]
pub struct TitleMark(pub RwSignal<&'static str>);

/// What a chat is called until it has a title.
pub fn title_or_default(title: &str) -> String {
    if title.is_empty() { "New chat" } else { title }.to_owned()
}

/// Names the browser's tab. Use it in place of `Title`, which writes its text into the server's HTML unescaped.
#[component]
pub fn PageTitle(#[prop(into)] text: Signal<String>) -> impl IntoView {
    let mark = use_context::<TitleMark>();
    let text = move || {
        let mark = mark.and_then(|mark| mark.0.try_get()).unwrap_or_default();
        let title = format!("{mark}{} · Skilldock", text.try_get().unwrap_or_default());
        if cfg!(feature = "ssr") { title.replace('&', "&amp;").replace('<', "&lt;") } else { title }
    };
    view! { <Title text /> }
}

/// Edits a chat's title in place. Enter or leaving the field saves, and Escape cancels.
#[component]
pub fn TitleInput(
    title: String,
    /// Gets the new title, or None if there is nothing to save.
    on_done: Callback<Option<String>>,
    /// Takes the focus when the keyboard ends the edit.
    opener: NodeRef<html::Button>,
) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let original = StoredValue::new(Some(title.clone()));
    let finish = move |edited: String| {
        // Removing the field blurs it, which must not finish the edit a second time.
        if let Some(original) = original.try_update_value(Option::take).flatten() {
            let edited = edited.trim();
            on_done.run((!edited.is_empty() && edited != original).then(|| edited.to_owned()));
        }
    };
    let on_keydown = move |event: KeyboardEvent| {
        match event.key().as_str() {
            _ if is_composing(&event) => return,
            "Enter" => finish(event_target_value(&event)),
            "Escape" => finish(String::new()),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
        focus_soon(opener);
    };
    Effect::new(move || {
        if let Some(input) = input.get() {
            _ = input.focus();
            input.select();
        }
    });
    view! {
        <input
            node_ref=input
            class="input title-input"
            aria-label="Chat title"
            maxlength=MAX_TITLE_CHARS.to_string()
            value=title
            on:keydown=on_keydown
            on:blur=move |event| finish(event_target_value(&event))
        />
    }
}
