use std::collections::HashSet;

use skilldock_protocol::{Block, Compaction, Event, SessionId, StoredEvent, Transcript, Turn};
use tokio::sync::mpsc;

use super::TurnEvent;
use crate::CallContext;
use crate::toolbox::Spent;

/// Sends a turn's events on, and folds them into the history that the next request is made of.
pub(super) struct Record {
    transcript: Transcript,
    notices: HashSet<String>,
    events: mpsc::Sender<TurnEvent>,
    pub spent: Spent,
}

impl Record {
    pub fn new(turns: Vec<Turn>, events: mpsc::Sender<TurnEvent>) -> Self {
        Self {
            transcript: Transcript { turns, ..Transcript::default() },
            notices: HashSet::new(),
            events,
            spent: Spent::default(),
        }
    }

    pub fn running_seq(&self) -> u64 {
        self.transcript.turns.last().map_or(0, |turn| turn.seq)
    }

    /// The latest, which covers all before it.
    pub fn compaction(&self) -> Option<&Compaction> {
        let mut blocks = self.transcript.turns.iter().flat_map(|turn| &turn.blocks).rev();
        blocks.find_map(|block| if let Block::Compaction(compaction) = block { Some(compaction) } else { None })
    }

    pub fn summarised_turns(&self) -> &[Turn] {
        let turns = &self.transcript.turns;
        let through = self.compaction().map(|compaction| compaction.through_turn_seq);
        &turns[..turns.partition_point(|turn| Some(turn.seq) <= through)]
    }

    /// Those that the model gets whole. The last is the running one.
    pub fn live_turns(&self) -> &[Turn] {
        &self.transcript.turns[self.summarised_turns().len()..]
    }

    pub fn call_context(&self, call_id: &str) -> CallContext {
        let mut context = CallContext::new(call_id.to_owned(), self.events.clone());
        context.spent = self.spent.clone();
        context
    }

    pub async fn send(&self, event: TurnEvent) {
        // The outcome still counts when nobody listens.
        let _ = self.events.send(event).await;
    }

    pub async fn store(&mut self, event: Event) {
        let seq = self.transcript.last_seq + 1;
        self.transcript.apply(StoredEvent { session_id: SessionId::default(), seq, at: 0, event: event.clone() });
        self.send(TurnEvent::Stored(event)).await;
    }

    /// Says a thing once a turn, however many steps give cause.
    pub async fn notice(&mut self, message: String) {
        if self.notices.insert(message.clone()) {
            self.store(Event::Notice { message }).await;
        }
    }
}
