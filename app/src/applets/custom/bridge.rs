//! The page's end of `window.appletAPI`.

use std::collections::BTreeMap;

use leptos::prelude::*;
use leptos::{ev, html};
use serde_json::{Value, json};
use skilldock_protocol::TextInput;
use skilldock_viewmodel::applet_bridge::{Request, evict_oldest, parse};
use web_sys::MessageEvent;

use crate::applets::Applet;
use crate::storage;

const SAVED_STATES_KEY: &str = "skilldock.applet-states";

/// What the frame takes to be so. It is told only what differs, so a late echo never undoes its newer change.
#[derive(Clone)]
struct FrameValues {
    params: BTreeMap<String, String>,
    state: Value,
}

/// The page's end of the messages with one applet's frame.
#[derive(Clone, Copy)]
pub(super) struct Bridge {
    pub frame: NodeRef<html::Iframe>,
    /// The id and text of the message that waits for the person.
    pub question: RwSignal<Option<(u64, String)>>,
    applet: Applet,
    state_key: StoredValue<String>,
    first: StoredValue<FrameValues>,
    known: StoredValue<FrameValues>,
}

impl Bridge {
    pub fn new(applet: Applet) -> Self {
        let state_key = format!("skilldock.applet-state.{}.{}", untrack(|| applet.chat.session.id()), applet.slug());
        let known = FrameValues { params: applet.params.get_untracked(), state: saved_state(&state_key) };
        let bridge = Self {
            frame: NodeRef::new(),
            question: RwSignal::new(None),
            applet,
            state_key: StoredValue::new(state_key),
            first: StoredValue::new(known.clone()),
            known: StoredValue::new(known),
        };
        Effect::watch(move || applet.params.get(), move |_, _, _: Option<()>| bridge.post_changes(), false);
        let messages = window_event_listener(ev::message, move |event| bridge.on_message(&event));
        let other_tabs = window_event_listener(ev::storage, move |_| bridge.post_changes());
        on_cleanup(move || {
            messages.remove();
            other_tabs.remove();
        });
        bridge
    }

    /// The frame's name, which carries its first values. A script can read it before any message could arrive.
    pub fn frame_name(self) -> String {
        let FrameValues { params, state } = self.first.get_value();
        json!({ "sessionId": untrack(|| self.applet.chat.session.id()), "params": params, "state": state }).to_string()
    }

    pub fn answer_question(self, agreed: bool) {
        let Some((id, text)) = self.question.try_update(Option::take).flatten() else { return };
        let error = if agreed {
            let is_sent = self.applet.chat.outbox.send(TextInput { text, ..TextInput::default() });
            (!is_sent).then_some("The message could not be sent.")
        } else {
            Some("The user chose not to send the message.")
        };
        self.post(&json!({ "id": id, "error": error }));
    }

    fn on_message(self, event: &MessageEvent) {
        let from_frame =
            self.window().zip(event.source()).is_some_and(|(own, source)| js_sys::Object::is(&own, &source));
        let json = from_frame.then(|| event.data().as_string()).flatten();
        let Some((id, request)) = json.and_then(|json| parse(&json, &self.known.read_value().params)) else { return };
        match request {
            Ok(Request::Send(text)) if self.question.read_untracked().is_none() => {
                return self.question.set(Some((id, text)));
            }
            Ok(Request::Send(_)) => return self.refuse(id, "Another message is waiting for the user's answer."),
            Err(reason) => return self.refuse(id, &reason),
            Ok(Request::Ready) => {
                self.question.set(None);
                self.known.set_value(self.first.get_value());
                self.post_changes();
            }
            Ok(Request::SetParam { name, value }) => {
                self.applet.set_param(&name, Some(value.as_str()).filter(|value| !value.is_empty()));
                self.known.write_value().params = self.applet.params.get_untracked();
            }
            Ok(Request::SetState(state)) => {
                let key = self.state_key.get_value();
                if !save_state(&key, &state) {
                    return self.refuse(id, "The browser's storage is full.");
                }
                self.known.write_value().state = saved_state(&key);
            }
            Ok(Request::Open(href)) => self.applet.open(&href),
        }
        self.post(&json!({ "id": id }));
    }

    /// The frame has already taken its change for made, so it is told how things stand.
    fn refuse(self, id: u64, reason: &str) {
        let FrameValues { params, state } = self.known.get_value();
        self.post(&json!({ "id": id, "error": reason, "params": params, "state": state }));
    }

    fn post_changes(self) {
        let Some(before) = self.known.try_get_value() else { return };
        let (params, state) = (self.applet.params.get_untracked(), saved_state(&self.state_key.read_value()));
        if params != before.params {
            self.post(&json!({ "params": params }));
        }
        if state != before.state {
            self.post(&json!({ "state": state }));
        }
        self.known.set_value(FrameValues { params, state });
    }

    fn window(self) -> Option<web_sys::Window> {
        self.frame.try_get_untracked()??.content_window()
    }

    fn post(self, message: &Value) {
        // A sandboxed frame has no origin to name. The page's policy keeps other sites out of it.
        _ = self.window().map(|frame| frame.post_message(&message.to_string().into(), "*"));
    }
}

fn saved_state(key: &str) -> Value {
    storage::read(key).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_else(|| json!({}))
}

/// False if the browser did not keep it.
fn save_state(key: &str, state: &str) -> bool {
    let mut saved =
        storage::read(SAVED_STATES_KEY).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    for dropped in evict_oldest(&mut saved, key, state.len()) {
        storage::write(&dropped, "");
    }
    storage::write(SAVED_STATES_KEY, &json!(saved).to_string());
    storage::write(key, state);
    storage::read(key).as_deref() == Some(state)
}
