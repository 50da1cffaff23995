//! What the person has written and the server does not hold yet. It outlives a reload.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skilldock_protocol::limits::{MAX_INPUT_ITEMS, MAX_MESSAGE_BYTES, MAX_REQUEST_BYTES};
use skilldock_protocol::{ClientMessage, ControlAction, InputItem, TextInput};

use super::Chat;
use super::intents::await_answer;
use crate::transport::from_json;
use crate::{socket, storage};

/// A message that waits for the server to acknowledge it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Outgoing {
    pub id: String,
    #[serde(flatten)]
    pub input: TextInput,
    #[serde(skip)]
    delivery: Delivery,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Delivery {
    /// It has never left this page.
    Held,
    Sent,
    /// It may have arrived before the link broke. Its id makes a second copy harmless.
    #[default]
    Unknown,
}

fn draft_key(session_id: &str) -> String {
    format!("skilldock.draft.{session_id}")
}

fn draft_items_key(session_id: &str) -> String {
    format!("skilldock.draft-items.{session_id}")
}

fn outbox_key(session_id: &str) -> String {
    format!("skilldock.outbox.{session_id}")
}

fn stored_outbox(session_id: &str) -> Vec<Outgoing> {
    storage::read(&outbox_key(session_id)).and_then(|json| from_json(&json).ok()).unwrap_or_default()
}

/// Reads before it writes, because other tabs keep their messages under the same key.
fn edit_stored_outbox(session_id: &str, edit: impl FnOnce(&mut Vec<Outgoing>)) {
    let mut outbox = stored_outbox(session_id);
    edit(&mut outbox);
    let json = if outbox.is_empty() { String::new() } else { serde_json::to_string(&outbox).unwrap_or_default() };
    storage::write(&outbox_key(session_id), &json);
}

/// Drops the draft and outbox of a deleted chat.
pub fn forget_unsent(session_id: &str) {
    storage::write(&draft_key(session_id), "");
    storage::write(&draft_items_key(session_id), "");
    storage::write(&outbox_key(session_id), "");
}

/// `randomUUID` is missing where the page is served over plain HTTP from another machine.
fn random_id() -> Option<String> {
    let mut bytes = [0; 16];
    window().crypto().ok()?.get_random_values_with_u8_array(&mut bytes).ok()?;
    Some(format!("{:032x}", u128::from_le_bytes(bytes)))
}

impl Chat {
    pub fn set_draft(self, text: String) {
        storage::write(&draft_key(&self.id()), &text);
        self.draft.set(text);
    }

    pub fn set_draft_items(self, items: Vec<InputItem>) {
        if *self.draft_items.read_untracked() != items {
            let json = if items.is_empty() { String::new() } else { serde_json::to_string(&items).unwrap_or_default() };
            storage::write(&draft_items_key(&self.id()), &json);
            self.draft_items.set(items);
        }
    }

    pub fn add_draft_item(self, item: InputItem) {
        // An upload can end after the person has left this chat and opened it anew.
        let chat = self.workspace.open_chat.get_value().filter(|open| open.has_id(&self.id())).unwrap_or(self);
        let mut items = chat.draft_items.get_untracked();
        if !items.contains(&item) {
            items.push(item);
            chat.set_draft_items(items);
        }
    }

    pub(super) fn restore_unsent(self) {
        let items = storage::read(&draft_items_key(&self.id())).and_then(|json| from_json(&json).ok());
        self.draft_items.set(items.unwrap_or_default());
        self.draft.set(storage::read(&draft_key(&self.id())).unwrap_or_default());
        self.outbox.set(stored_outbox(&self.id()));
        let transcript = self.transcript.read_untracked();
        let accepted = transcript.turns.iter().map(|turn| &turn.message).chain(&transcript.queue);
        for id in accepted.filter_map(|message| message.input.client_message_id.as_ref()) {
            self.take_from_outbox(id);
        }
    }

    pub fn has_draft(self) -> bool {
        !self.draft.read().trim().is_empty() || !self.draft_items.read().is_empty()
    }

    pub fn send_draft(self) {
        if untrack(|| !self.has_draft() || self.draft_awaits_model()) {
            return;
        }
        let (text, items) = (self.draft.get_untracked(), self.draft_items.get_untracked());
        self.set_draft(String::new());
        self.set_draft_items(Vec::new());
        self.send_input(TextInput { text, items, ..TextInput::default() });
    }

    /// Sends any message and leaves the draft alone, unless it is refused: then its text and items join the draft.
    /// Gives false if it is refused at once.
    pub fn send_input(self, input: TextInput) -> bool {
        let refuse = |input: TextInput, reason: String| {
            self.join_draft(input);
            self.error.set(Some(reason));
            false
        };
        let Some(id) = random_id() else {
            return refuse(input, "The message was not sent: this browser gives no random numbers.".into());
        };
        if input.items.len() > MAX_INPUT_ITEMS {
            return refuse(input, format!("A message may have {MAX_INPUT_ITEMS} skills and files. Remove some."));
        }
        let message = Outgoing { id, input, delivery: Delivery::Held };
        // Escapes can make a frame several times the size of its text.
        let fits_frame =
            || serde_json::to_string(&self.frame(&message)).is_ok_and(|json| json.len() <= MAX_REQUEST_BYTES);
        if message.input.text.len() > MAX_MESSAGE_BYTES || !fits_frame() {
            let limit = MAX_MESSAGE_BYTES / 1024;
            return refuse(message.input, format!("The message is too long. Shorten it to under {limit} KB."));
        }
        self.error.set(None);
        await_answer(message.id.clone());
        edit_stored_outbox(&self.id(), |outbox| outbox.push(message.clone()));
        self.outbox.write().push(message);
        self.show_latest.notify();
        self.flush();
        true
    }

    /// Retries or resumes, with the model and skills that the person sees now.
    pub fn start(self, action: ControlAction) {
        self.error.set(None);
        if let Some(id) = self.last_message_id().filter(|_| matches!(action, ControlAction::Retry)) {
            await_answer(id);
        }
        self.held_control.set_value(Some(action));
        self.show_latest.notify();
        self.flush();
    }

    pub fn stop(self) {
        self.control(ControlAction::Cancel, None);
    }

    pub fn withdraw(self, message_seq: u64) {
        self.control(ControlAction::Withdraw, Some(message_seq));
    }

    fn control(self, action: ControlAction, message_seq: Option<u64>) {
        if !socket::send(&ClientMessage::Control { session_id: self.id(), action, message_seq }) {
            self.error.set(Some("The server could not be reached. Try again when the page has reconnected.".into()));
        }
    }

    pub(super) fn resend_outbox(self) {
        for message in self.outbox.write_untracked().iter_mut().filter(|message| message.delivery == Delivery::Sent) {
            message.delivery = Delivery::Unknown;
        }
        self.flush();
    }

    /// Sends what waits, unless a change of model or skills that came before it has yet to land.
    pub(super) fn flush(self) {
        if !self.joined.get_untracked() || !self.synced.read_untracked().is_settled() {
            return;
        }
        if let Some(action) = self.held_control.write_value().take() {
            self.control(action, None);
        }
        for message in self.outbox.write_untracked().iter_mut() {
            if message.delivery != Delivery::Sent && socket::send(&self.frame(message)) {
                message.delivery = Delivery::Sent;
            }
        }
    }

    fn frame(self, message: &Outgoing) -> ClientMessage {
        let input = TextInput { client_message_id: Some(message.id.clone()), ..message.input.clone() };
        ClientMessage::TextInput { session_id: self.id(), input }
    }

    /// What waited for a refused change must not run with other settings than the person chose.
    pub(super) fn give_back_held(self) {
        self.held_control.set_value(None);
        for message in self.outbox.get_untracked().iter().rev().filter(|message| message.delivery == Delivery::Held) {
            self.return_to_draft(&message.id);
        }
    }

    pub(super) fn return_to_draft(self, id: &str) {
        if let Some(message) = self.take_from_outbox(id) {
            self.join_draft(message.input);
        }
    }

    fn join_draft(self, TextInput { text, items, .. }: TextInput) {
        let draft = self.draft.get_untracked();
        let gap = if text.is_empty() || draft.is_empty() { "" } else { "\n\n" };
        self.set_draft(format!("{text}{gap}{draft}"));
        items.into_iter().for_each(|item| self.add_draft_item(item));
    }

    pub(super) fn take_from_outbox(self, id: &str) -> Option<Outgoing> {
        let index = self.outbox.read_untracked().iter().position(|message| message.id == id)?;
        edit_stored_outbox(&self.id(), |outbox| outbox.retain(|message| message.id != id));
        Some(self.outbox.write().remove(index))
    }
}
