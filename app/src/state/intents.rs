//! Commands: sending them, and going where their results lead.

use std::cell::RefCell;

use leptos::prelude::*;
use skilldock_protocol::{Decision, Event, IntentCall, IntentSpec, PanelManifest, StoredEvent, TextInput};
use skilldock_viewmodel::intents::{Destination, is_command};
use wasm_bindgen::{JsCast, JsValue};

use super::Chat;

thread_local! {
    /// The ids of the messages that this tab has sent and whose turns have not ended. Only the page writes it.
    static AWAITED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    /// The id of the message that the person last sent by filling in a form.
    static FILLED_IN: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(super) fn await_answer(client_message_id: String) {
    AWAITED.with_borrow_mut(|awaited| awaited.push(client_message_id));
}

impl Chat {
    /// Sends `text` as a command and leaves the draft alone. With a `call`, the text is only what the chat shows.
    pub fn send_intent(self, text: String, call: Option<IntentCall>) {
        self.send_input(TextInput { text, intent: call.map(Box::new), ..TextInput::default() });
    }

    /// Sends a command whose every param the person has just typed, which answers its approval too.
    pub fn send_filled_in(self, text: String, call: IntentCall) {
        if self.send_input(TextInput { text, intent: Some(Box::new(call)), ..TextInput::default() }) {
            FILLED_IN.set(AWAITED.with_borrow(|ids| ids.last().cloned()));
        }
    }

    /// The draft is for a model, and there is none yet.
    pub fn draft_awaits_model(self) -> bool {
        let is_command = || {
            let (list, attributes) = (self.workspace.panels.read(), self.attributes.read());
            self.draft_items.read().is_empty()
                && is_command(&list.panels, &attributes.visible_panel_ids, &self.draft.read())
        };
        self.awaits_model.get() && !is_command()
    }

    /// Reads the panel and intent that `call` names, if they are registered.
    pub fn with_intent<T>(self, call: &IntentCall, read: impl FnOnce(&PanelManifest, &IntentSpec) -> T) -> Option<T> {
        let list = self.workspace.panels.read();
        let panel = list.panels.iter().map(|panel| &panel.manifest).find(|panel| panel.panel_id == call.panel_id)?;
        Some(read(panel, panel.intent(&call.intent_name)?))
    }

    pub(super) fn last_message_id(self) -> Option<String> {
        self.transcript.read_untracked().turns.last()?.message.input.client_message_id.clone()
    }

    /// Allows a filled-in command and opens what an intent asks for, in the tab that sent the message alone.
    pub fn follow_intent(self, stored: &StoredEvent) {
        match &stored.event {
            Event::ToolResult(result) => {
                self.dock.tool_finished.notify();
                let Some(address) = result.intent.as_ref().and_then(|intent| intent.open.as_ref()) else { return };
                let is_own = self.last_message_id().is_some_and(|id| AWAITED.with_borrow(|ids| ids.contains(&id)));
                if let Some(destination) = Destination::of(address).filter(|_| is_own) {
                    // The result's card has the same link.
                    _ = follow_link(address, destination);
                }
            }
            Event::ApprovalRequest(request) if request.caution.is_none() => {
                let running = self.last_message_id();
                if FILLED_IN.with_borrow_mut(|id| id.take_if(|id| Some(&*id) == running.as_ref())).is_some() {
                    self.answer_approval(request.call_id.clone(), Decision::Once);
                }
            }
            Event::TurnSettled(_) => {
                let ended = self.last_message_id();
                AWAITED.with_borrow_mut(|ids| ids.retain(|id| Some(id) != ended.as_ref()));
            }
            _ => {}
        }
    }
}

/// The router is out of reach of the socket's messages, but takes any click on a link in the document.
pub fn follow_link(address: &str, destination: Destination) -> Result<(), JsValue> {
    let link = document().create_element("a")?;
    link.set_attribute("href", address)?;
    if destination == Destination::NewTab {
        link.set_attribute("target", "_blank")?;
        link.set_attribute("rel", "noopener noreferrer")?;
    }
    document().body().ok_or(JsValue::NULL)?.append_child(&link)?;
    link.unchecked_ref::<web_sys::HtmlElement>().click();
    link.remove();
    Ok(())
}
