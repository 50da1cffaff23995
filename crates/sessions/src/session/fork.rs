//! Starting another session from a point in this one.

use skilldock_protocol::limits::MAX_TITLE_CHARS;
use skilldock_protocol::{ApiError, Attributes, ErrorCode, Event, Session, SessionId};
use skilldock_store::SessionRecord;

use super::SessionTask;
use super::commit::Step;
use crate::Result;
use crate::manager::new_record;

const FORK_MARK: &str = " (fork)";

impl SessionTask {
    /// Gives the new session's id.
    pub async fn fork(&mut self, through_turn_seq: Option<u64>) -> Result<SessionId> {
        let mut finished = self.transcript.turns.iter().filter(|turn| turn.outcome.is_some());
        let turn = finished.rfind(|turn| through_turn_seq.is_none_or(|seq| turn.seq == seq));
        let turn =
            turn.ok_or_else(|| ApiError::new(ErrorCode::Conflict, "A fork starts from a turn that has ended."))?;
        let mut fork = SessionRecord { last_seq: turn.settled_seq, ..new_record(self.fork_attributes())? };
        fork.attributes.dismissed_skills.retain(|_, through| *through <= turn.settled_seq);
        self.sessions.settle_folder(&fork.id, &mut fork.attributes, Some(&self.record.id)).await?;
        self.sessions.share_uploads(&self.record.id, &fork.id).await?;
        self.sessions.store.fork_session(&self.record.id, &fork).await?;
        Ok(fork.id)
    }

    pub(super) fn fork_attributes(&self) -> Attributes {
        let mut attributes = Attributes { job_id: None, pinned: false, ..self.record.attributes.clone() };
        let stem = attributes.title.trim_end_matches(FORK_MARK).chars().take(MAX_TITLE_CHARS - FORK_MARK.len());
        attributes.title = stem.chain(FORK_MARK.chars()).collect();
        attributes
    }

    /// Messages that were queued at the point of a fork belong to the session that it came from.
    pub async fn withdraw_queue(&mut self) -> Result<Session> {
        let events = self.transcript.queue.iter().map(|message| Event::MessageWithdrawn { message_seq: message.seq });
        self.commit(Step { events: events.collect(), ..Step::default() }).await?;
        Ok(self.describe())
    }
}
