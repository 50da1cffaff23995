use serde_json::{Value, json};
use skilldock_protocol::{Attributes, Event, LiveMessage, ServerMessage, StoredEvent, Transcript, Unfinished};

use crate::support::{App, Client};

/// A client that behaves as the page does. It knows only what it was sent, and checks each frame against that.
pub struct Tab {
    pub client: Client,
    pub events: Vec<StoredEvent>,
    pub transcript: Transcript,
    pub attributes: Attributes,
    pub revision: u64,
    /// The `clientMessageId`s that wait for an acknowledgement. Each is its message's text too.
    pub outbox: Vec<String>,
    /// With the `seq` that each was given.
    pub acknowledged: Vec<(String, u64)>,
    /// How often it joined in the middle of an answer that it then saw to its end.
    pub resumed_answers: usize,
    unfinished: Unfinished,
    /// Events up to here are replayed, and so come without their deltas.
    joined_at_seq: u64,
}

impl Tab {
    pub async fn open(app: &App, session: &str) -> Self {
        let client = Client::join(app, session, json!({})).await;
        let ready = client.ready.clone();
        let mut tab = Self {
            client,
            events: Vec::new(),
            transcript: Transcript::default(),
            attributes: Attributes::default(),
            revision: 0,
            outbox: Vec::new(),
            acknowledged: Vec::new(),
            resumed_answers: 0,
            unfinished: Unfinished::default(),
            joined_at_seq: 0,
        };
        tab.fold(ready);
        tab
    }

    /// Drops the socket with whatever it has not read, and joins on a new one.
    pub async fn reconnect(&mut self, app: &App) {
        self.client = Client::join(app, &self.client.session, json!({"afterSeq": self.events.len()})).await;
        self.resume(self.client.ready.clone()).await;
    }

    /// Joins again on the same socket.
    pub async fn rejoin(&mut self) {
        self.client.send("hello", json!({"protocolVersion": 1, "afterSeq": self.events.len()})).await;
        let ready = self.client.until("session_ready").await;
        self.resume(ready).await;
    }

    pub async fn say(&mut self, id: String) {
        self.outbox.push(id.clone());
        self.client.send("text_input", message(&id)).await;
    }

    pub async fn read_until(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            self.read().await;
        }
    }

    pub async fn read(&mut self) -> ServerMessage {
        let frame = self.client.next().await;
        self.fold(frame)
    }

    async fn resume(&mut self, ready: Value) {
        self.fold(ready);
        for id in &self.outbox {
            self.client.send("text_input", message(id)).await;
        }
    }

    fn fold(&mut self, frame: Value) -> ServerMessage {
        let message: ServerMessage = serde_json::from_value(frame).unwrap();
        match message.clone() {
            ServerMessage::Stored(stored) => self.fold_stored(stored),
            ServerMessage::Live(LiveMessage::SessionReady { attributes, revision, last_seq, .. }) => {
                assert!(revision >= self.revision && last_seq >= self.transcript.last_seq, "the server went back");
                (self.attributes, self.revision, self.joined_at_seq) = (attributes, revision, last_seq);
                self.unfinished = Unfinished::default();
            }
            ServerMessage::Live(LiveMessage::SessionUpdated { attributes, revision, .. }) => {
                assert_eq!(revision, self.revision + 1);
                (self.attributes, self.revision) = (attributes, revision);
            }
            ServerMessage::Live(LiveMessage::TextDelta { delta, .. }) => self.unfinished.text.push_str(&delta),
            ServerMessage::Live(LiveMessage::AlreadyAccepted { client_message_id, message_seq, .. }) => {
                self.acknowledge(&client_message_id, message_seq);
            }
            ServerMessage::Live(LiveMessage::Error { error, .. }) => panic!("{error:?}"),
            ServerMessage::Live(_) => {}
        }
        message
    }

    fn fold_stored(&mut self, stored: StoredEvent) {
        assert_eq!(stored.seq, self.transcript.last_seq + 1, "a gap or a repeat: {stored:?}");
        match &stored.event {
            Event::UserMessage { input, .. } => self.acknowledge(&input.text, stored.seq),
            Event::TextDone { text, .. } if stored.seq > self.joined_at_seq => {
                assert_eq!(self.unfinished.text, *text, "the deltas do not add up to the answer");
                let turn = self.transcript.running_turn().unwrap();
                self.resumed_answers += usize::from(turn.seq <= self.joined_at_seq);
            }
            _ => {}
        }
        self.unfinished.apply(&stored.event);
        self.transcript.apply(stored.clone());
        self.events.push(stored);
    }

    fn acknowledge(&mut self, id: &str, seq: u64) {
        if let Some(index) = self.outbox.iter().position(|waiting| waiting == id) {
            self.acknowledged.push((self.outbox.remove(index), seq));
        }
    }
}

pub fn message(id: &str) -> Value {
    json!({"text": id, "clientMessageId": id})
}

/// Each of `acknowledged` is stored once, at its `seq`, and has one turn or waits for one. There is no other message.
pub fn assert_holds_exactly(events: &[StoredEvent], mut acknowledged: Vec<(String, u64)>) {
    acknowledged.sort_by_key(|(_, seq)| *seq);
    let stored = events.iter().filter_map(|stored| match &stored.event {
        Event::UserMessage { input, .. } => Some((input.text.clone(), stored.seq)),
        _ => None,
    });
    assert_eq!(stored.collect::<Vec<_>>(), acknowledged);

    let mut transcript = Transcript::default();
    events.iter().for_each(|stored| assert!(transcript.apply(stored.clone())));
    let shown = transcript.turns.iter().map(|turn| &turn.message).chain(&transcript.queue);
    let mut shown: Vec<_> = shown.map(|message| (message.input.text.clone(), message.seq)).collect();
    shown.sort_by_key(|(_, seq)| *seq);
    assert_eq!(shown, acknowledged);
    assert!(transcript.turns.iter().rev().skip(1).all(|turn| turn.outcome.is_some()), "a turn never ended");
}
