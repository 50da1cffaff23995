//! Small controls that several parts of the page share.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_meta::Title;
use skilldock_protocol::calls;
use skilldock_protocol::limits::MAX_TITLE_CHARS;
use skilldock_viewmodel::format;
use skilldock_viewmodel::intents::Destination;

use crate::icons::{Icon, IconName};
use crate::state::{Workspace, follow_link};
use crate::transport::call;

/// What a chat is called until it has a title.
pub fn title_or_default(title: &str) -> String {
    if title.is_empty() { "New chat" } else { title }.to_owned()
}

/// Names the browser's tab. Use it in place of `Title`, which writes its text into the server's HTML unescaped.
#[component]
pub fn PageTitle(#[prop(into)] text: Signal<String>) -> impl IntoView {
    let text = move || {
        let title = format!("{} · Skilldock", text.try_get().unwrap_or_default());
        if cfg!(feature = "ssr") { title.replace('&', "&amp;").replace('<', "&lt;") } else { title }
    };
    view! { <Title text /> }
}

/// The key belongs to an input method. Safari reports the one that ends a composition by its code alone.
pub fn is_composing(event: &KeyboardEvent) -> bool {
    const INPUT_METHOD_KEY_CODE: u32 = 229;
    event.is_composing() || event.key_code() == INPUT_METHOD_KEY_CODE
}

/// Moves the focus once the changes now under way have reached the document.
pub fn focus_soon(button: NodeRef<html::Button>) {
    request_animation_frame(move || {
        if let Some(button) = button.try_get_untracked().flatten() {
            _ = button.focus();
        }
    });
}

/// Gives a function that opens a blank chat.
pub fn use_new_chat() -> impl Fn() + Clone + Send + Sync + 'static {
    let workspace = Workspace::current();
    move || {
        spawn_local(async move {
            match call(calls::BlankChat {}).await {
                Ok(id) => {
                    workspace.sheet_open.set(false);
                    _ = follow_link(&format!("/chat/{id}"), Destination::Page);
                }
                Err(error) => workspace.error.set(Some(format!("A new chat could not be started. {error}"))),
            }
        });
    }
}

#[component]
pub fn ErrorBanner(message: RwSignal<Option<String>>) -> impl IntoView {
    move || {
        message.get().map(|text| {
            view! {
                <div class="callout danger" role="alert">
                    <Icon name=IconName::Warning />
                    <p>{text}</p>
                    <button type="button" class="icon-button" aria-label="Dismiss" on:click=move |_| message.set(None)>
                        <Icon name=IconName::Close />
                    </button>
                </div>
            }
        })
    }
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

/// Plain text of any length, drawn a part at a time.
#[component]
pub fn LongText(text: String) -> impl IntoView {
    const PAGE_CHARS: usize = 100_000;
    let total = text.chars().count();
    let shown = RwSignal::new(PAGE_CHARS);
    let left = move || total.saturating_sub(shown.get());
    view! {
        <pre class="tool-text" tabindex="0">{move || text.chars().take(shown.get()).collect::<String>()}</pre>
        <button
            type="button"
            class="button show-more"
            hidden=move || left() == 0
            on:click=move |_| *shown.write() += PAGE_CHARS
        >
            {move || format!("Show more ({} left)", format::counted(left(), "character"))}
        </button>
    }
    .into_any()
}

/// `tone` is a class of `.callout`.
pub fn callout(tone: &str, icon: IconName, text: String) -> AnyView {
    view! {
        <div class=format!("callout {tone}")>
            <Icon name=icon />
            <p>{text}</p>
        </div>
    }
    .into_any()
}
