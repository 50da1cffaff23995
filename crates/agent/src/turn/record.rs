use std::collections::HashSet;

use skilldock_protocol::{Event, StoredEvent, Transcript, Turn};
use tokio::sync::mpsc;

use super::TurnEvent;

/// Sends a turn's events on, and folds them into the history that the next request is made of.
pub(super) struct Record {
    transcript: Transcript,
    notices: HashSet<String>,
    events: mpsc::Sender<TurnEvent>,
}

impl Record {
    pub fn new(turns: Vec<Turn>, events: mpsc::Sender<TurnEvent>) -> Self {
        Self { transcript: Transcript { turns, ..Transcript::default() }, notices: HashSet::new(), events }
    }

    pub fn turns(&self) -> &[Turn] {
        &self.transcript.turns
    }

    pub async fn send(&self, event: TurnEvent) {
        // The outcome still counts when nobody listens.
        let _ = self.events.send(event).await;
    }

    pub async fn store(&mut self, event: Event) {
        let seq = self.transcript.last_seq + 1;
        self.transcript.apply(StoredEvent { session_id: String::new(), seq, at: 0, event: event.clone() });
        self.send(TurnEvent::Stored(event)).await;
    }

    /// Says a thing once a turn, however many steps give cause.
    pub async fn notice(&mut self, message: String) {
        if self.notices.insert(message.clone()) {
            self.store(Event::Notice { message }).await;
        }
    }
}
