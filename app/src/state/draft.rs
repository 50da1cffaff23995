//! The message that is being written. It outlives a reload.

use std::sync::atomic::{AtomicBool, Ordering};

use leptos::prelude::*;
use skilldock_protocol::{InputItem, SessionId, TextInput};

use super::SessionState;
use crate::storage;
use crate::transport::from_json;

/// The chat that was left with a draft before it was in the list, where it could be found again.
const STRANDED_KEY: &str = "skilldock.stranded-draft";

fn text_key(session_id: &SessionId) -> String {
    format!("skilldock.draft.{session_id}")
}

fn items_key(session_id: &SessionId) -> String {
    format!("skilldock.draft-items.{session_id}")
}

/// Removes a chat's draft from the browser's storage.
pub(super) fn forget(session_id: &SessionId) {
    storage::write(&text_key(session_id), "");
    storage::write(&items_key(session_id), "");
}

/// What stands in the composer. Its setters also write to the browser's storage.
#[derive(Clone, Copy)]
pub struct DraftState {
    pub session: SessionState,
    pub text: RwSignal<String>,
    /// The skills, files and images that go with the text.
    pub items: RwSignal<Vec<InputItem>>,
    /// The draft of whichever chat is open.
    open: StoredValue<Option<DraftState>>,
}

impl DraftState {
    pub(super) fn new(session: SessionState, open: StoredValue<Option<Self>>) -> Self {
        Self { session, text: RwSignal::default(), items: RwSignal::default(), open }
    }

    /// Reads the draft from the browser's storage.
    pub(super) fn restore(self) {
        let items = storage::read(&items_key(&self.session.id())).and_then(|json| from_json(&json).ok());
        self.items.set(items.unwrap_or_default());
        self.text.set(storage::read(&text_key(&self.session.id())).unwrap_or_default());
    }

    /// Has a new chat take over the text of one that was left while it was new, and leave its own in the same way.
    pub(super) fn pass_between_new_chats(self, is_new: Signal<bool>) {
        let (id, is_strandable) = (self.session.id(), std::sync::Arc::new(AtomicBool::new(false)));
        let stranded = storage::read(STRANDED_KEY)
            .map(SessionId::from)
            .filter(|other| *other == id || untrack(|| is_new.get() && self.is_blank()));
        if let Some(other) = stranded {
            let text = storage::read(&text_key(&other)).unwrap_or_default();
            [STRANDED_KEY, &text_key(&other)].into_iter().for_each(|key| storage::write(key, ""));
            self.set_text(text);
        }
        let flag = is_strandable.clone();
        Effect::new(move || flag.store(is_new.get() && !self.text.read().is_empty(), Ordering::Relaxed));
        let leave = move || {
            if is_strandable.load(Ordering::Relaxed) {
                storage::write(STRANDED_KEY, &id);
            }
        };
        let on_hide = leave.clone();
        let listener = window_event_listener_untyped("pagehide", move |_| on_hide());
        on_cleanup(move || {
            listener.remove();
            leave();
        });
    }

    /// Whether there is nothing to send.
    pub fn is_blank(self) -> bool {
        self.text.read().trim().is_empty() && self.items.read().is_empty()
    }

    pub fn set_text(self, text: String) {
        storage::write(&text_key(&self.session.id()), &text);
        self.text.set(text);
    }

    pub fn set_items(self, items: Vec<InputItem>) {
        if *self.items.read_untracked() != items {
            let json = if items.is_empty() { String::new() } else { serde_json::to_string(&items).unwrap_or_default() };
            storage::write(&items_key(&self.session.id()), &json);
            self.items.set(items);
        }
    }

    pub fn add_item(self, item: InputItem) {
        // An upload can end after the person has left this chat and opened it again.
        let draft = self.open.get_value().filter(|open| open.session.has_id(&self.session.id())).unwrap_or(self);
        let mut items = draft.items.get_untracked();
        if !items.contains(&item) {
            items.push(item);
            draft.set_items(items);
        }
    }

    /// Empties the draft, and gives what it held.
    pub(super) fn take(self) -> TextInput {
        let (text, items) = (self.text.get_untracked(), self.items.get_untracked());
        self.set_text(String::new());
        self.set_items(Vec::new());
        TextInput { text, items, ..TextInput::default() }
    }

    /// Puts a message that was not sent in front of what has been written since.
    pub(super) fn put_back(self, TextInput { text, items, .. }: TextInput) {
        let since = self.text.get_untracked();
        let gap = if text.is_empty() || since.is_empty() { "" } else { "\n\n" };
        self.set_text(format!("{text}{gap}{since}"));
        items.into_iter().for_each(|item| self.add_item(item));
    }
}
