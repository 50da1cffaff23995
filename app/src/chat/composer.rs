//! Where the person writes.

use leptos::ev::{self, KeyboardEvent};
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::background::BackgroundCommands;
use super::builtin_note::BuiltinNote;
use super::input::{
    AttachButton, Completer, CompletionList, DraftItems, DropHint, LastingSkills, SuggestedSkills, Uploads,
};
use crate::attention::NotifyButton;
use crate::state::Chat;
use crate::ui::{ErrorBanner, Icon, IconName, focus, is_composing, is_send_key, is_wide, mirrored};
use crate::workspace::FolderBanner;

/// The message field and all that surrounds it.
#[component]
pub fn Composer(chat: Chat) -> impl IntoView {
    let ready = chat.app.ready;
    let field = NodeRef::<html::Textarea>::new();
    Effect::new(move || {
        if ready.get() && is_wide() {
            request_animation_frame(move || {
                let active = document().active_element();
                if active.is_none_or(|active| active.matches("body, .sidebar :is(a, .new-chat)") == Ok(true)) {
                    focus(field);
                }
            });
        }
    });
    Effect::new(move || {
        let listener = window_event_listener(ev::keydown, move |event| {
            if asks_to_stop(&event) && chat.stream.running.get_untracked() && !chat.skills.menu_open.get_untracked() {
                chat.outbox.stop();
            }
        });
        on_cleanup(move || listener.remove());
    });

    let completer = Completer::new(chat, field);
    let uploads = Uploads::new(chat);
    let on_keydown = move |event: KeyboardEvent| {
        if is_composing(&event) {
            return;
        }
        if completer.takes_key(&event) {
            event.prevent_default();
        } else if is_send_key(&event) {
            event.prevent_default();
            completer.close();
            uploads.send_when_done();
        }
    };
    let is_external = move || chat.setup.agent.read().as_ref().is_some_and(|agent| agent.is_external);
    let placeholder = move || match (chat.stream.running.get(), chat.setup.offers_skills()) {
        _ if is_external() => "Message or /command…",
        (true, _) => "Queue a message…",
        (false, true) => "Message, /command, $skill or @file…",
        (false, false) => "Message, /command or @file…",
    };
    let send_title = move || match (chat.draft_awaits_model(), uploads.is_busy()) {
        (true, _) => "No model is ready yet",
        (false, true) => "Send when the files are uploaded (Enter)",
        (false, false) => "Send (Enter)",
    };
    let mirrored = move || mirrored(&chat.draft.text.read());
    let send = move |_| {
        uploads.send_when_done();
        focus(field);
    };
    let stop = move |_| {
        chat.outbox.stop();
        focus(field);
    };

    view! {
        <div class="composer column">
            <Show when=move || chat.app.config_problem.read().is_some()>
                <div class="callout" role="status">
                    <Icon name=IconName::Warning />
                    <p>"The latest edit of the config file is not in force. " <a href="/settings">"See why"</a></p>
                </div>
            </Show>
            <ErrorBanner message=chat.session.error />
            <Show when=move || chat.setup.is_builtin.get()>
                <BuiltinNote setup=chat.setup is_empty=chat.is_empty />
            </Show>
            <FolderBanner chat />
            <BackgroundCommands chat />
            <LastingSkills chat field />
            <div class="composer-box">
                <CompletionList completer />
                <DraftItems draft=chat.draft uploads field />
                <AttachButton uploads field />
                // A hidden copy of the text gives the field its height.
                <div class="composer-field" data-text=mirrored>
                    <textarea
                        node_ref=field
                        rows="1"
                        aria-label="Message"
                        aria-autocomplete="list"
                        aria-controls=move || completer.list_id()
                        aria-activedescendant=move || completer.active_id()
                        placeholder=placeholder
                        disabled=move || !ready.get()
                        prop:value=move || chat.draft.text.get()
                        on:input=move |_| completer.on_input()
                        on:keydown=on_keydown
                        on:click=move |_| completer.close()
                        on:blur=move |_| completer.close()
                        on:paste=move |event| uploads.on_paste(&event)
                    ></textarea>
                </div>
                <button
                    type="button"
                    class="button stop"
                    title="Stop (Esc)"
                    hidden=move || !chat.stream.running.get()
                    disabled=move || !chat.session.joined.get()
                    on:click=stop
                >
                    <Icon name=IconName::Stop />
                    "Stop"
                </button>
                <button
                    type="button"
                    class="button primary send"
                    aria-label="Send"
                    title=send_title
                    aria-busy=move || uploads.holds_send().then_some("true")
                    disabled=move || (chat.draft.is_blank() && !uploads.is_busy()) || chat.draft_awaits_model()
                    on:click=send
                >
                    <Icon name=IconName::Send />
                    <span class="spinner"></span>
                </button>
                <DropHint uploads field />
            </div>
            <div class="composer-foot">
                <span class="connection" role="status">
                    <Show when=move || chat.app.reconnecting.get()>
                        <span class="spinner"></span>
                        "Reconnecting…"
                    </Show>
                </span>
                <NotifyButton running=chat.stream.running />
                <SuggestedSkills chat field />
                <span class="composer-hint">"Enter to send · Shift+Enter for a new line"</span>
            </div>
        </div>
    }
    .into_any()
}

/// Escape, pressed anywhere but in a menu, dialog or field that has its own use for it.
fn asks_to_stop(event: &KeyboardEvent) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<web_sys::Element>().ok());
    let is_in_chat = target
        .is_some_and(|target| target.matches("body, .composer :not(dialog, dialog *), .transcript *").unwrap_or(false));
    is_in_chat && event.key() == "Escape" && !event.default_prevented() && !is_composing(event)
}
