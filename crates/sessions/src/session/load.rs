//! Reading a session back, and settling a turn that a crash cut off.

use std::collections::HashMap;

use skilldock_protocol::{Event, Outcome, SessionId, Transcript, TurnStatus};

use super::attributes::library_for;
use super::{SessionTask, not_found};
use crate::feed::Broadcaster;
use crate::{Result, Sessions};

impl SessionTask {
    pub(super) async fn load(sessions: Sessions, session_id: &SessionId) -> Result<Self> {
        let found = sessions.store.session(session_id).await?;
        let (record, checkpoint) = found.ok_or_else(|| not_found(session_id))?;
        let events = sessions.store.events(session_id, 0, record.last_seq).await?;
        let library = library_for(&sessions, &record.attributes);
        let mut task = Self {
            sessions,
            record,
            transcript: Transcript::default(),
            broadcaster: Broadcaster::default(),
            library_changes: library.changes(),
            library,
            accepted: HashMap::new(),
            held: Default::default(),
            from_rest: Default::default(),
            turn: None,
            unsaved: Vec::new(),
            inherited: None,
            delegation: None,
            confinement: None,
            conditions: Vec::new(),
            is_reverting: false,
            deleted: false,
        };
        for stored in events {
            task.fold(stored);
        }
        task.hold_queue();

        if task.transcript.running_turn().is_some() {
            let checkpoint = checkpoint.unwrap_or_default();
            let mut events = task.closing_events(checkpoint.unfinished);
            events.push(Event::Notice { message: "Skilldock stopped before this answer was finished.".to_owned() });
            events.push(Event::TurnSettled(Outcome::new(TurnStatus::Interrupted, checkpoint.receipt)));
            task.record_turn_events(events).await;
        }
        Ok(task)
    }
}
