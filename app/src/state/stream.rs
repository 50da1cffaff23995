//! A chat's turns, and the answer that is streaming.

use leptos::prelude::*;
use skilldock_protocol::{Event, Transcript, Turn, TurnStatus, Unfinished};
use skilldock_viewmodel::chat::LiveOutput;

use super::SessionState;

/// What the session has sent: the stored turns, and the text and output that are still coming.
#[derive(Clone, Copy)]
pub struct StreamState {
    pub session: SessionState,
    pub transcript: RwSignal<Transcript>,
    /// How many turns come before those in `transcript`.
    pub earlier_turns: RwSignal<usize>,
    /// The streamed text to draw. It changes at most once in two animation frames.
    pub unfinished: RwSignal<Unfinished>,
    pub progress: RwSignal<Option<String>>,
    pub live_output: RwSignal<LiveOutput>,
    pub running: Memo<bool>,
    /// What a screen reader is told when a turn ends or waits for an approval.
    pub announcement: RwSignal<&'static str>,
    /// The streamed text as received, which `unfinished` follows.
    incoming: StoredValue<Unfinished>,
    is_frame_requested: StoredValue<bool>,
}

impl StreamState {
    pub(super) fn new(session: SessionState, transcript: Transcript, earlier_turns: usize) -> Self {
        let transcript = RwSignal::new(transcript);
        Self {
            session,
            transcript,
            earlier_turns: RwSignal::new(earlier_turns),
            unfinished: RwSignal::default(),
            progress: RwSignal::new(None),
            live_output: RwSignal::default(),
            running: Memo::new(move |_| transcript.read().running_turn().is_some()),
            announcement: RwSignal::new(""),
            incoming: StoredValue::default(),
            is_frame_requested: StoredValue::new(false),
        }
    }

    /// Reads the turn that started at `seq`. A retry removes the turn that it replaces.
    pub fn with_turn<T>(self, seq: u64, read: impl FnOnce(&Turn) -> T) -> Option<T> {
        let turns = &self.transcript.read().turns;
        turns.binary_search_by_key(&seq, |turn| turn.seq).ok().map(|index| read(&turns[index]))
    }

    /// Reads a part of a turn that never changes.
    pub fn with_turn_untracked<T>(self, seq: u64, read: impl FnOnce(&Turn) -> T) -> Option<T> {
        untrack(|| self.with_turn(seq, read))
    }

    /// Starts over on a new connection. What is on screen stays until it has come again, so that nothing jumps.
    pub(super) fn restart(self) {
        self.incoming.set_value(Unfinished::default());
        self.live_output.set(LiveOutput::default());
    }

    /// Adds streamed text and thinking, to be drawn in the frame after next. Text looks as smooth at that rate,
    /// and the browser has half the painting to do.
    pub(super) fn push_delta(self, text: &str, thinking: &str) {
        self.incoming.update_value(|incoming| {
            incoming.text.push_str(text);
            incoming.thinking.push_str(thinking);
        });
        if self.progress.read_untracked().is_some() {
            self.progress.set(None);
        }
        if !std::mem::replace(&mut *self.is_frame_requested.write_value(), true) {
            let guard = self.session.keep_alive();
            let show = move || {
                self.is_frame_requested.set_value(false);
                self.show_incoming();
                drop(guard);
            };
            request_animation_frame(move || request_animation_frame(show));
        }
    }

    /// Drops the streamed text and the progress that a stored event of the turn replaces.
    pub(super) fn advance(self, event: &Event) {
        self.incoming.write_value().apply(event);
        self.show_incoming();
        self.progress.set(None);
        self.announcement.set(announcement(event));
    }

    fn show_incoming(self) {
        self.unfinished.set(self.incoming.get_value());
    }
}

fn announcement(event: &Event) -> &'static str {
    match event {
        Event::ApprovalRequest(_) => "A tool call waits for your approval.",
        Event::TurnSettled(outcome) => match outcome.status {
            TurnStatus::Completed => "The answer is complete.",
            TurnStatus::Interrupted => "The answer was cut short.",
            TurnStatus::Error => "The answer failed.",
        },
        _ => "",
    }
}
