//! What clients are shown of a session.

use std::sync::Arc;

use skilldock_protocol::{
    ApiError, Block, ChatSnapshot, ErrorCode, Event, LiveMessage, Receipt, Session, SessionSummary, Transcript, Turn,
    UNSCANNED,
};
use skilldock_skills::Library;

use super::SessionTask;
use crate::{Feed, Result};

const TURNS_PER_PAGE: usize = 25;
const WAITING_FOR_DISK: &str = "Waiting to save this answer. If the disk is full, free some space.";

/// What a client gets on joining a session.
/// Taken in one step. A client that gets `ready`, the events through `last_seq`, `unfinished` and then `feed`
/// misses nothing and sees nothing twice.
pub struct Joined {
    pub ready: LiveMessage,
    pub last_seq: u64,
    pub unfinished: Vec<LiveMessage>,
    pub feed: Feed,
}

impl SessionTask {
    pub(super) fn summary(&self) -> SessionSummary {
        SessionSummary {
            session_id: self.record.id.clone(),
            title: self.record.attributes.title.clone(),
            agent_id: self.record.attributes.agent_id.clone(),
            working_dir: self.record.attributes.working_dir.clone(),
            pinned: self.record.attributes.pinned,
            created_at: self.record.created_at,
            updated_at: self.record.updated_at,
            running: self.transcript.running_turn().is_some(),
            waiting: self.transcript.pending_approval().is_some(),
            unread: self.record.unread,
            job_id: self.record.attributes.job_id,
        }
    }

    pub fn describe(&self) -> Session {
        Session {
            summary: self.summary(),
            attributes: self.record.attributes.clone(),
            revision: self.record.revision,
            last_seq: self.record.last_seq,
        }
    }

    pub fn snapshot(&self) -> ChatSnapshot {
        let library = self.library.last_scan();
        let selected = self.record.attributes.selected_skill_ids.iter();
        ChatSnapshot {
            session: self.describe(),
            transcript: self.transcript.tail(TURNS_PER_PAGE),
            earlier_turns: self.transcript.turns.len().saturating_sub(TURNS_PER_PAGE),
            catalog_version: library.as_deref().map_or(UNSCANNED, Library::version).to_owned(),
            selected_skills: selected.filter_map(|id| library.as_ref()?.find(id)).cloned().collect(),
        }
    }

    /// The transcript, with the words that have streamed since its last event.
    pub fn transcript_so_far(&self) -> Transcript {
        let mut transcript = self.transcript.clone();
        let text = self.turn.as_ref().map(|turn| turn.checkpoint.unfinished.text.clone());
        if let (Some(text), Some(turn)) = (text.filter(|text| !text.is_empty()), transcript.turns.last_mut()) {
            turn.blocks.push(Block::Text { text, replay: None });
        }
        transcript
    }

    pub fn receipt(&self, turn_seq: u64) -> Result<Receipt> {
        let outcome =
            self.transcript.turns.iter().find(|turn| turn.seq == turn_seq).and_then(|turn| turn.outcome.as_ref());
        let missing = || ApiError::new(ErrorCode::NotFound, format!("No finished turn starts at seq {turn_seq}."));
        outcome.map(|outcome| outcome.receipt.clone()).ok_or_else(missing)
    }

    pub fn earlier_turns(&self, before: usize) -> Vec<Turn> {
        let end = before.min(self.transcript.turns.len());
        self.transcript.turns[end.saturating_sub(TURNS_PER_PAGE)..end].to_vec()
    }

    pub fn join(&mut self, scanned: Arc<Library>, known_catalog_version: Option<String>) -> Joined {
        // The session's library may be newer than the one that the caller has scanned outside the task.
        let library = self.library.last_scan().unwrap_or(scanned);
        let catalog_is_known =
            known_catalog_version.is_some_and(|known| known == library.version() || known == UNSCANNED);
        let attributes = self.record.attributes.clone();
        let ready = LiveMessage::SessionReady {
            session_id: self.record.id.clone(),
            available_skills: (!catalog_is_known).then(|| library.skills().cloned().collect()),
            catalog_version: library.version().to_owned(),
            selected_skill_ids: attributes.selected_skill_ids.clone(),
            skill_mode: attributes.skill_mode,
            attributes,
            revision: self.record.revision,
            last_seq: self.record.last_seq,
        };
        let mut unfinished = self.unsaved_words();
        unfinished.extend(self.unfinished());
        Joined { ready, last_seq: self.record.last_seq, unfinished, feed: self.broadcaster.subscribe() }
    }

    /// The words that the database has refused so far, and why the turn does not end.
    fn unsaved_words(&self) -> Vec<LiveMessage> {
        let id = || self.record.id.clone();
        let words = self.unsaved.iter().filter_map(|event| match event {
            Event::ThinkingDone { text, .. } => {
                Some(LiveMessage::ThinkingDelta { session_id: id(), delta: text.clone() })
            }
            Event::TextDone { text, .. } => Some(LiveMessage::TextDelta { session_id: id(), delta: text.clone() }),
            _ => None,
        });
        let waiting = || LiveMessage::TurnProgress { session_id: id(), message: WAITING_FOR_DISK.to_owned() };
        words.chain((!self.unsaved.is_empty()).then(waiting)).collect()
    }

    fn unfinished(&self) -> Vec<LiveMessage> {
        let Some(turn) = &self.turn else { return Vec::new() };
        let (id, words) = (&self.record.id, &turn.checkpoint.unfinished);
        let some = |text: &String| (!text.is_empty()).then(|| text.clone());
        let messages = [
            some(&words.thinking).map(|delta| LiveMessage::ThinkingDelta { session_id: id.clone(), delta }),
            some(&words.text).map(|delta| LiveMessage::TextDelta { session_id: id.clone(), delta }),
            turn.progress.clone().map(|message| LiveMessage::TurnProgress { session_id: id.clone(), message }),
            turn.output.clone().map(|(call_id, delta)| LiveMessage::ToolOutput {
                session_id: id.clone(),
                call_id,
                delta,
            }),
        ];
        messages.into_iter().flatten().collect()
    }
}
