//! What this tab sends to a session over the socket. Messages that wait outlive a reload.

use std::cell::RefCell;

use leptos::prelude::*;
use skilldock_protocol::{ClientMessage, ControlAction, Decision, IntentCall, SessionId, TextInput, Transcript, calls};
use skilldock_viewmodel::chat::{Outbox, Outgoing, SyncedAttributes};

use super::{DraftState, SessionState, draft};
use crate::transport::{call, from_json};
use crate::{socket, storage};

const STORAGE_PREFIX: &str = "skilldock.outbox.";

thread_local! {
    /// The ids of the messages that this tab has sent and whose turns have not ended. Only the page writes it.
    static AWAITED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    /// The id of the message that the person last sent by filling in a form.
    static FILLED_IN: RefCell<Option<String>> = const { RefCell::new(None) };
}

fn storage_key(session_id: &SessionId) -> String {
    format!("{STORAGE_PREFIX}{session_id}")
}

fn read_stored(session_id: &SessionId) -> Outbox {
    storage::read(&storage_key(session_id)).and_then(|json| from_json(&json).ok()).unwrap_or_default()
}

/// Reads before it writes, because other tabs keep their messages under the same key.
fn edit_stored(session_id: &SessionId, edit: impl FnOnce(&mut Outbox)) {
    let mut outbox = read_stored(session_id);
    edit(&mut outbox);
    let json = if outbox.is_empty() { String::new() } else { serde_json::to_string(&outbox).unwrap_or_default() };
    storage::write(&storage_key(session_id), &json);
}

/// Sends what waits for the chats that are not open. A message that is refused stays, and its chat says why.
pub(super) async fn send_waiting(open_id: Option<SessionId>) {
    for session_id in
        storage::keys_after(STORAGE_PREFIX).into_iter().map(SessionId::from).filter(|id| Some(id) != open_id.as_ref())
    {
        for message in read_stored(&session_id).messages() {
            if call(calls::SendWaiting { session_id: session_id.clone(), input: message.as_input() }).await.is_err() {
                break;
            }
            edit_stored(&session_id, |outbox| _ = outbox.remove(&message.id));
        }
    }
}

/// Drops the draft and outbox of a deleted chat.
pub fn forget_unsent(session_id: &SessionId) {
    draft::forget(session_id);
    storage::write(&storage_key(session_id), "");
}

/// `randomUUID` is missing where the page is served over plain HTTP from another machine.
fn random_id() -> Option<String> {
    let mut bytes = [0; 16];
    window().crypto().ok()?.get_random_values_with_u8_array(&mut bytes).ok()?;
    Some(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// The way to send messages, controls and approvals to the session.
#[derive(Clone, Copy)]
pub struct OutboxState {
    pub session: SessionState,
    /// The messages that the server has yet to acknowledge.
    pub waiting: RwSignal<Outbox>,
    /// Fires when something that needs the person's eye appears at the end of the transcript.
    pub show_latest: Trigger,
    draft: DraftState,
    transcript: RwSignal<Transcript>,
    synced: RwSignal<SyncedAttributes>,
    /// A retry or resume that waits for changes to the attributes to be confirmed.
    pending_control: StoredValue<Option<ControlAction>>,
    /// The queued messages that this tab has asked to have back.
    withdrawn: StoredValue<Vec<u64>>,
}

impl OutboxState {
    pub(super) fn new(draft: DraftState, transcript: RwSignal<Transcript>, synced: RwSignal<SyncedAttributes>) -> Self {
        Self {
            session: draft.session,
            waiting: RwSignal::default(),
            show_latest: Trigger::new(),
            draft,
            transcript,
            synced,
            pending_control: StoredValue::new(None),
            withdrawn: StoredValue::default(),
        }
    }

    /// Reads the outbox from the browser's storage, without the messages that have arrived since.
    pub(super) fn restore(self) {
        self.waiting.set(read_stored(&self.session.id()));
        let transcript = self.transcript.read_untracked();
        let accepted = transcript.turns.iter().map(|turn| &turn.message).chain(&transcript.queue);
        for id in accepted.filter_map(|message| message.input.client_message_id.as_ref()) {
            self.remove(id);
        }
    }

    pub fn is_empty(self) -> bool {
        self.waiting.read().is_empty()
    }

    /// Sends a message, and says whether it passed the page's own checks. A refused one joins the draft.
    pub fn send(self, input: TextInput) -> bool {
        let refuse = |input: TextInput, reason: String| {
            self.draft.put_back(input);
            self.session.error.set(Some(reason));
            false
        };
        let Some(id) = random_id() else {
            return refuse(input, "The message was not sent: this browser gives no random numbers.".into());
        };
        // The server may have restarted, and paused the queue beneath which this message shows.
        let after_queue = !self.session.joined.get_untracked() && !self.transcript.read_untracked().queue.is_empty();
        let message = Outgoing::new(id, TextInput { after_queue, ..input });
        if let Err(reason) = message.check(&self.session.id()) {
            return refuse(message.input, reason);
        }
        self.session.error.set(None);
        AWAITED.with_borrow_mut(|ids| ids.push(message.id.clone()));
        edit_stored(&self.session.id(), |outbox| outbox.push(message.clone()));
        self.waiting.write().push(message);
        self.show_latest.notify();
        self.flush();
        true
    }

    /// Sends a command. `text` is only what the chat shows of it.
    pub fn send_command(self, text: String, call: IntentCall) -> bool {
        self.send(TextInput { text, intent: Some(Box::new(call)), ..TextInput::default() })
    }

    /// Sends a command whose every param the person has just typed, which answers its approval too.
    pub fn send_filled_in(self, text: String, call: IntentCall) {
        if self.send_command(text, call) {
            FILLED_IN.set(AWAITED.with_borrow(|ids| ids.last().cloned()));
        }
    }

    /// Retries or resumes, with the model and skills that the person sees now.
    pub fn start(self, action: ControlAction) {
        self.session.error.set(None);
        if let Some(id) = self.last_message_id().filter(|_| matches!(action, ControlAction::Retry)) {
            AWAITED.with_borrow_mut(|ids| ids.push(id));
        }
        self.pending_control.set_value(Some(action));
        self.show_latest.notify();
        self.flush();
    }

    /// Stops the running turn.
    pub fn stop(self) {
        self.control(ControlAction::Cancel, None);
    }

    /// Takes a message out of the server's queue.
    pub fn withdraw(self, message_seq: u64) {
        self.withdrawn.write_value().push(message_seq);
        self.control(ControlAction::Withdraw, Some(message_seq));
    }

    /// Puts a message that this tab withdrew into the composer. Call it before the transcript loses the message.
    pub(super) fn take_back(self, message_seq: u64) {
        let message = self.transcript.read_untracked().queue.iter().find(|message| message.seq == message_seq).cloned();
        if let Some(message) = message.filter(|_| self.withdrawn.read_value().contains(&message_seq)) {
            self.draft.put_back(message.input);
        }
    }

    /// Hands a queued message to the running turn.
    pub fn steer(self, message_seq: u64) {
        self.control(ControlAction::Steer, Some(message_seq));
    }

    pub fn answer_approval(self, call_id: String, decision: Decision, reason: Option<String>) {
        self.send_now(&ClientMessage::ApprovalResponse {
            session_id: self.session.id(),
            call_id: call_id.into(),
            decision,
            reason,
        });
    }

    fn control(self, action: ControlAction, message_seq: Option<u64>) {
        self.send_now(&ClientMessage::Control { session_id: self.session.id(), action, message_seq });
    }

    fn send_now(self, frame: &ClientMessage) {
        if !socket::send(frame) {
            let advice = "The server could not be reached. Try again when the page has reconnected.";
            self.session.error.set(Some(advice.into()));
        }
    }

    /// Sends what waits, unless a change of model or skills that came before it has yet to be confirmed.
    pub(super) fn flush(self) {
        if !self.session.joined.get_untracked() || !self.synced.read_untracked().is_settled() {
            return;
        }
        if let Some(action) = self.pending_control.write_value().take() {
            self.control(action, None);
        }
        self.waiting.write_untracked().flush(&self.session.id(), &mut socket::send);
    }

    /// Sends every message again, on a new connection.
    pub(super) fn resend(self) {
        self.waiting.write_untracked().reconnect();
        self.flush();
    }

    /// Takes back what waited for a refused change, which must not run with other settings than the person chose.
    pub(super) fn cancel_unsent(self) {
        self.pending_control.set_value(None);
        let ids = self.waiting.read_untracked().unsent_ids();
        ids.iter().rev().for_each(|id| self.return_to_draft(id));
    }

    pub(super) fn return_to_draft(self, id: &str) {
        if let Some(message) = self.remove(id) {
            self.draft.put_back(message.input);
        }
    }

    pub(super) fn remove(self, id: &str) -> Option<Outgoing> {
        if !self.waiting.read_untracked().contains(id) {
            return None;
        }
        edit_stored(&self.session.id(), |outbox| _ = outbox.remove(id));
        self.waiting.write().remove(id)
    }

    fn last_message_id(self) -> Option<String> {
        self.transcript.read_untracked().turns.last()?.message.input.client_message_id.clone()
    }

    /// Whether this tab sent the message of the running turn.
    pub(super) fn started_turn(self) -> bool {
        self.last_message_id().is_some_and(|id| AWAITED.with_borrow(|ids| ids.contains(&id)))
    }

    /// Allows the running turn's first call, if the person has just filled in its params.
    pub(super) fn allow_if_filled_in(self, call_id: &str) {
        let running = self.last_message_id();
        if FILLED_IN.with_borrow_mut(|id| id.take_if(|id| Some(&*id) == running.as_ref())).is_some() {
            self.answer_approval(call_id.to_owned(), Decision::Once, None);
        }
    }

    pub(super) fn end_turn(self) {
        let ended = self.last_message_id();
        AWAITED.with_borrow_mut(|ids| ids.retain(|id| Some(id) != ended.as_ref()));
    }
}
