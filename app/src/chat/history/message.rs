//! The person's message in a turn, and editing it in place.

use leptos::ev::KeyboardEvent;
use leptos::html;
use leptos::prelude::*;
use skilldock_protocol::{InputItem, TextInput};
use skilldock_viewmodel::composer::items_after_edit;

use crate::chat::input::MessageItems;
use crate::state::{Chat, StreamState};
use crate::ui::{Icon, IconName, PageAction, focus_soon, is_composing, is_send_key, mirrored};
use crate::workspace::{standing_changes, undo_then};

/// The element id of a turn's message.
pub(super) fn element_id(turn_seq: u64) -> String {
    format!("turn-{turn_seq}")
}

fn input_of(stream: StreamState, seq: u64) -> TextInput {
    stream.with_turn_untracked(seq, |turn| turn.message.input.clone()).unwrap_or_default()
}

/// The server takes an edit only between turns.
fn cannot_resend(chat: Chat) -> bool {
    chat.stream.running.get() || !chat.session.joined.get() || chat.setup.awaits_model.get() || !chat.outbox.is_empty()
}

/// A turn's message, which can be edited in place.
#[component]
pub fn PersonMessage(chat: Chat, seq: u64) -> impl IntoView {
    let TextInput { text, items, .. } = input_of(chat.stream, seq);
    let has_text = !text.trim().is_empty();
    let editing = RwSignal::new(false);
    let opener = NodeRef::<html::Button>::new();
    view! {
        <div class="person-message" id=element_id(seq)>
            {move || (!items.is_empty() && !editing.get()).then(|| view! { <MessageItems session_id=chat.session.id() items=items.clone() /> }.into_any())}
            <div class="person-text" hidden=move || editing.get()>
                <button
                    node_ref=opener
                    type="button"
                    class="icon-button"
                    aria-label="Edit message"
                    title=move || if chat.stream.running.get() { "Edit once the answer has ended" } else { "Edit and resend" }
                    disabled=move || cannot_resend(chat)
                    on:click=move |_| editing.set(true)
                >
                    <Icon name=IconName::Pencil />
                </button>
                <div class="user-message" dir="auto" hidden=!has_text>{text}</div>
            </div>
            {move || editing.get().then(|| view! { <Editor chat seq editing opener /> }.into_any())}
        </div>
    }
    .into_any()
}

#[component]
fn Editor(chat: Chat, seq: u64, editing: RwSignal<bool>, opener: NodeRef<html::Button>) -> impl IntoView {
    let original = input_of(chat.stream, seq);
    // The server adds again what a leading `/name` stands for.
    let word = original.text.split_whitespace().next().and_then(|word| word.strip_prefix('/'));
    let items = RwSignal::new(
        original.items.iter().filter(|item| item.name().split(' ').next() != word).cloned().collect::<Vec<_>>(),
    );
    let text = RwSignal::new(original.text);
    let on_input = move |event| {
        let (typed, catalog) = (event_target_value(&event), untrack(|| chat.offered_catalog()));
        items.update(|items| *items = items_after_edit(items, &text.read_untracked(), &typed, &catalog.skills));
        text.set(typed);
    };
    let chip = move |item: InputItem| {
        let name = item.name().to_owned();
        let (label, remove) = (format!("Remove {name}"), move |_| items.write().retain(|other| *other != item));
        view! { <button type="button" class="button" aria-label=label on:click=remove>{name}<Icon name=IconName::Close /></button> }
    };
    let field = NodeRef::<html::Textarea>::new();
    Effect::new(move || _ = field.get().map(|field| field.focus()));

    let is_blocked = move || cannot_resend(chat) || (items.read().is_empty() && text.read().trim().is_empty());
    let cancel = move || {
        editing.set(false);
        focus_soon(opener);
    };
    let send = Callback::new(move |()| {
        let (text, items) = (text.get_untracked(), items.get_untracked());
        let input = TextInput { text, items, replaces_turn_seq: Some(seq), ..TextInput::default() };
        if !untrack(is_blocked) && chat.outbox.send(input) {
            editing.set(false);
        }
    });
    let changes = Memo::new(move |_| standing_changes(chat.stream, seq));
    let (undoes, undoing) = (RwSignal::new(true), PageAction::reporting_to(chat.session.error));
    let resend = move || match untrack(|| undoes.get() && changes.get() > 0 && !is_blocked()) {
        true => undo_then(chat, seq, undoing, send),
        false => send.run(()),
    };
    let cancel_on_escape = move |event: KeyboardEvent| {
        if event.key() == "Escape" && !is_composing(&event) {
            // Otherwise the key would also stop a running turn.
            event.prevent_default();
            cancel();
        }
    };
    let resend_on_enter = move |event: KeyboardEvent| {
        if is_send_key(&event) && !is_composing(&event) {
            event.prevent_default();
            resend();
        }
    };
    let mirrored = move || mirrored(&text.read());
    let consequence = move || match chat.stream.transcript.read().turns.last() {
        _ if chat.stream.running.get() => "You can resend once the answer has ended.",
        Some(last) if last.seq == seq => "Resending replaces the answer below.",
        _ => "Resending replaces the answer and all later messages.",
    };
    view! {
        <div class="message-editor" on:keydown=cancel_on_escape>
            // A hidden copy of the text gives the field its height.
            <div class="composer-field" data-text=mirrored>
                <textarea
                    node_ref=field
                    rows="1"
                    dir="auto"
                    aria-label="Edited message"
                    aria-describedby=format!("consequence-{seq}")
                    prop:value=text.get_untracked()
                    on:input=on_input
                    on:keydown=resend_on_enter
                ></textarea>
            </div>
            <div class="message-editor-items">{move || items.get().into_iter().map(chip).collect_view()}</div>
            <label class="message-editor-undo" hidden=move || changes.get() == 0>
                <input type="checkbox" checked on:change=move |event| undoes.set(event_target_checked(&event)) />
                "First undo the changes to files from here on"
            </label>
            <div class="message-editor-foot">
                <p id=format!("consequence-{seq}")>{consequence}</p>
                <button type="button" class="button ghost" title="Cancel (Esc)" on:click=move |_| cancel()>"Cancel"</button>
                <button
                    type="button"
                    class="button primary"
                    title="Resend (Enter)"
                    disabled=is_blocked
                    on:click=move |_| resend()
                >
                    "Resend"
                </button>
            </div>
        </div>
    }
    .into_any()
}
