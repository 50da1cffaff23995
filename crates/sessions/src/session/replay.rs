//! A session as the source of a replay, and as the replay itself.

use skilldock_protocol::{
    ApiError, Attributes, Block, ChatSnapshot, ErrorCode, Event, LiveMessage, Receipt, SkillReceipt, Turn, TurnKind,
};
use skilldock_store::SessionKind;

use super::{Confinement, Deletion, SessionTask, Waiter};
use crate::{Result, now_ms};

/// A finished turn that can be replayed.
pub(crate) struct Original {
    pub turn: Turn,
    pub receipt: Receipt,
    /// What a fork of its session would have.
    pub attributes: Attributes,
}

impl SessionTask {
    pub fn original(&self, turn_seq: u64) -> Result<Original> {
        self.require_writable()?;
        let receipt = self.receipt(turn_seq)?;
        let turn = self.transcript.turns.iter().find(|turn| turn.seq == turn_seq && turn.kind != TurnKind::Command);
        let turn = turn.ok_or_else(|| ApiError::invalid("That turn ran with no model, so skills played no part."))?;
        Ok(Original { turn: turn.clone(), receipt, attributes: self.fork_attributes() })
    }

    /// Answers `original`'s message. Gives the new turn, and a wait for the skills that it has.
    pub async fn replay(
        &mut self,
        original: Turn,
        confinement: Confinement,
    ) -> Result<(ChatSnapshot, Waiter<Vec<SkillReceipt>>)> {
        let others = self.transcript.queue.iter().filter(|message| message.seq != original.message.seq);
        let events = others.map(|message| Event::MessageWithdrawn { message_seq: message.seq }).collect();
        // A summary that the original made is part of the history that it was given.
        self.inherited = original.blocks.into_iter().rev().find_map(|block| match block {
            Block::Compaction(compaction) => Some(compaction),
            _ => None,
        });
        self.confinement = Some(confinement);
        self.start_turn(original.message.seq, events, self.record.attributes.clone()).await?;
        let skills = self.when(|task| {
            let skills = || task.turn.as_ref().map(|turn| turn.checkpoint.receipt.skills.clone()).unwrap_or_default();
            task.skills_are_read().then(skills)
        });
        Ok((ChatSnapshot { transcript: self.transcript.tail(1), ..self.snapshot() }, skills))
    }

    /// Makes a replay a chat.
    pub async fn promote_replay(&mut self) -> Result<()> {
        let SessionKind::Replay { .. } = self.record.kind else { return Ok(()) };
        if self.is_busy() {
            return Err(ApiError::new(ErrorCode::Conflict, "The replay is running. Stop it, or let it finish."));
        }
        // They run in the copy, which the chat now leaves.
        self.sessions.background.lock().remove(&self.record.id);
        let at = now_ms();
        self.sessions.store.promote_replay(&self.record.id, at).await?;
        (self.record.kind, self.record.unread, self.record.updated_at) = (SessionKind::Chat, false, at);
        self.announce(LiveMessage::SessionListed { session: self.summary() });
        Ok(())
    }

    pub async fn drop_replay(&mut self) -> Result<()> {
        let SessionKind::Replay { .. } = self.record.kind else { return Ok(()) };
        self.delete(Deletion::Single).await
    }
}
