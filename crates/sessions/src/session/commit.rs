//! Store first, then broadcast: no client ever sees what a crash could take back.

use skilldock_protocol::{Attributes, Event, LiveMessage, StoredEvent, asking_call};
use skilldock_store::{Change, Checkpoint, CheckpointChange, SessionKind};

use super::SessionTask;
use crate::{Result, now_ms};

#[derive(Default)]
pub(super) struct Step {
    pub events: Vec<Event>,
    pub attributes: Option<Attributes>,
    /// Given while a turn goes on. A step that settles a turn clears the stored one.
    pub checkpoint: Option<Checkpoint>,
}

impl SessionTask {
    pub(super) async fn commit(&mut self, step: Step) -> Result<()> {
        let attributes = step.attributes.filter(|attributes| *attributes != self.record.attributes);
        if attributes.is_none() && step.events.is_empty() {
            return Ok(());
        }
        let (was_blank, before) = (self.record.kind == SessionKind::Blank, self.summary());
        let (at, revision) = (now_ms(), self.record.revision + 1);
        let has = |test: fn(&Event) -> bool| step.events.iter().any(test);
        let active = was_blank || has(|event| matches!(event, Event::UserMessage { .. }));
        let updated_at = if active { at } else { self.record.updated_at };
        let settles = has(|event| matches!(event, Event::TurnSettled(_)));
        let is_late_reply =
            !self.is_busy() && has(|event| matches!(event, Event::TextDone { .. } | Event::Notice { .. }));
        let unread = self.record.unread || settles || (is_late_reply && step.checkpoint.is_none());
        let waiting = step.events.iter().fold(before.waiting, |waiting, event| match event {
            Event::ApprovalRequest(_) => true,
            // Another subagent may be the one that asks.
            Event::ToolResult(result) => {
                waiting
                    && self.transcript.pending_approval().is_some_and(|it| asking_call(&it.call_id) != result.call_id)
            }
            Event::ApprovalResolved { .. } | Event::TurnSettled(_) => false,
            _ => waiting,
        });
        let checkpoint = match &step.checkpoint {
            _ if settles => CheckpointChange::Clear,
            Some(checkpoint) => CheckpointChange::Set(checkpoint),
            None => CheckpointChange::Keep,
        };
        let events: Vec<StoredEvent> = (self.next_seq()..)
            .zip(step.events)
            .map(|(seq, event)| StoredEvent { session_id: self.record.id.clone(), seq, at, event })
            .collect();
        let change = Change {
            session_id: &self.record.id,
            expected_seq: self.record.last_seq,
            events: &events,
            attributes: attributes.as_ref().map(|attributes| (attributes, revision)),
            checkpoint,
            updated_at,
            waiting,
            unread,
        };
        let joins_list = was_blank && change.ends_blankness();
        self.sessions.store.commit(change).await?;

        self.record.last_seq += events.len() as u64;
        self.record.updated_at = updated_at;
        if joins_list {
            self.record.kind = SessionKind::Chat;
        }
        self.record.unread = unread;
        if let Some(attributes) = attributes {
            self.record.attributes = attributes.clone();
            self.record.revision = revision;
            self.broadcaster.send(LiveMessage::SessionUpdated {
                session_id: self.record.id.clone(),
                attributes,
                revision,
            });
        }
        for stored in events {
            self.broadcaster.send(stored.clone());
            self.fold(stored);
        }
        if self.record.kind != SessionKind::Blank && (joins_list || before != self.summary()) {
            self.announce(LiveMessage::SessionListed { session: self.summary() });
        }
        if before.title != self.record.attributes.title {
            self.note_opened().await;
        }
        Ok(())
    }

    pub(super) fn next_seq(&self) -> u64 {
        self.record.last_seq + 1
    }

    pub(super) fn fold(&mut self, stored: StoredEvent) {
        if let Event::UserMessage { input, .. } = &stored.event
            && let Some(id) = &input.client_message_id
        {
            self.accepted.insert(id.clone(), stored.seq);
        }
        self.transcript.apply(stored);
    }
}
