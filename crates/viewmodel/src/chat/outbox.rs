//! The messages that the server has yet to acknowledge.

use serde::{Deserialize, Serialize};
use skilldock_protocol::limits::{MAX_INPUT_ITEMS, MAX_MESSAGE_BYTES, MAX_REQUEST_BYTES};
use skilldock_protocol::{ClientMessage, SessionId, TextInput};

/// A message in the outbox, in the form in which the browser stores it.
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
    Unsent,
    Sent,
    /// It may have arrived before the connection broke. Its id makes a second copy harmless.
    #[default]
    Unknown,
}

impl Outgoing {
    pub fn new(id: String, input: TextInput) -> Self {
        Self { id, input, delivery: Delivery::Unsent }
    }

    /// Checks the message against the server's limits. The error is for the person.
    pub fn check(&self, session_id: &SessionId) -> Result<(), String> {
        if self.input.items.len() > MAX_INPUT_ITEMS {
            return Err(format!("A message may have {MAX_INPUT_ITEMS} skills and files. Remove some."));
        }
        // Escapes can make a frame several times the size of its text.
        let fits_frame =
            || serde_json::to_string(&self.frame(session_id)).is_ok_and(|json| json.len() <= MAX_REQUEST_BYTES);
        if self.input.text.len() > MAX_MESSAGE_BYTES || !fits_frame() {
            return Err(format!("The message is too long. Shorten it to under {} KB.", MAX_MESSAGE_BYTES / 1024));
        }
        Ok(())
    }

    /// The message with its id, which makes sending it twice harmless.
    pub fn as_input(&self) -> TextInput {
        TextInput { client_message_id: Some(self.id.clone()), ..self.input.clone() }
    }

    fn frame(&self, session_id: &SessionId) -> ClientMessage {
        ClientMessage::TextInput { session_id: session_id.to_owned(), input: self.as_input() }
    }
}

/// One chat's unacknowledged messages, the oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Outbox(Vec<Outgoing>);

impl Outbox {
    pub fn messages(&self) -> &[Outgoing] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, id: &str) -> bool {
        self.0.iter().any(|message| message.id == id)
    }

    pub fn push(&mut self, message: Outgoing) {
        self.0.push(message);
    }

    /// Takes out a message that the server has acknowledged or refused.
    pub fn remove(&mut self, id: &str) -> Option<Outgoing> {
        let index = self.0.iter().position(|message| message.id == id)?;
        Some(self.0.remove(index))
    }

    /// Gives `send` each message that this connection has not carried. `send` says whether the frame went out.
    pub fn flush(&mut self, session_id: &SessionId, send: &mut dyn FnMut(&ClientMessage) -> bool) {
        for message in &mut self.0 {
            if message.delivery != Delivery::Sent && send(&message.frame(session_id)) {
                message.delivery = Delivery::Sent;
            }
        }
    }

    /// Notes a new connection, on which every message must be sent again.
    pub fn reconnect(&mut self) {
        for message in self.0.iter_mut().filter(|message| message.delivery == Delivery::Sent) {
            message.delivery = Delivery::Unknown;
        }
    }

    /// The ids of the messages that have never left this page. Only those can be taken back.
    pub fn unsent_ids(&self) -> Vec<String> {
        let unsent = self.0.iter().filter(|message| message.delivery == Delivery::Unsent);
        unsent.map(|message| message.id.clone()).collect()
    }
}
