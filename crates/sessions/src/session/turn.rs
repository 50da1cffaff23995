//! Following a running turn to its end.

use std::collections::HashSet;
use std::time::Duration;

use skilldock_agent::{Steering, ToolOutput, TurnEvent, Verdict};
use skilldock_protocol::{
    ApiError, ErrorCode, Event, LiveMessage, Outcome, Receipt, SentRequest, SessionId, Turn, TurnStatus, Unfinished,
};
use skilldock_store::Checkpoint;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::{JoinError, JoinHandle};
use tokio_util::sync::CancellationToken;

use super::SessionTask;
use super::commit::Step;
use super::external::Wait;
use crate::{Result, Sessions};

const EVENT_BACKLOG: usize = 256;
const KEPT_OUTPUT_BYTES: usize = 32 * 1024;
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(5);

/// The session's end of a running turn.
pub(super) struct RunningTurn {
    events: mpsc::Receiver<TurnEvent>,
    task: JoinHandle<Outcome>,
    cancel: CancellationToken,
    pub checkpoint: Checkpoint,
    checkpoint_changed: bool,
    saving: Option<JoinHandle<()>>,
    /// Why the session stopped the turn, where nobody asked it to.
    stopped_for: Option<ApiError>,
    pub progress: Option<String>,
    /// The running call's id, and the last of what it has printed.
    pub output: Option<(String, String)>,
    /// Lets the call that waits for approval go on.
    pub approval: Option<oneshot::Sender<Verdict>>,
    /// The turn has yet to read its skills, so the checkpoint's receipt names none.
    pub skills_pending: bool,
    /// Ends the wait for an external agent's reply.
    pub reply_wait: watch::Sender<Wait>,
    steering: Steering,
    /// The messages that were put into `steering`.
    steered: HashSet<u64>,
}

/// The turn's end of the same: what its own task has to work with.
pub(super) struct TurnContext {
    pub sessions: Sessions,
    pub session_id: SessionId,
    /// The history, ending with this turn. Empty for a turn that needs none.
    pub turns: Vec<Turn>,
    pub events: mpsc::Sender<TurnEvent>,
    pub cancel: CancellationToken,
    pub reply_wait: watch::Receiver<Wait>,
    pub steering: Steering,
}

impl TurnContext {
    pub async fn store(&self, event: Event) {
        let _ = self.events.send(TurnEvent::Stored(event)).await;
    }

    /// Does one stage of the turn, or gives the status with which Stop or an error has ended it.
    pub async fn stage<T>(&self, work: impl Future<Output = Result<T>>) -> std::result::Result<T, TurnStatus> {
        match self.cancel.run_until_cancelled(work).await {
            Some(Ok(value)) => Ok(value),
            Some(Err(error)) => {
                self.store(Event::Error(error)).await;
                Err(TurnStatus::Error)
            }
            None => Err(TurnStatus::Interrupted),
        }
    }
}

impl RunningTurn {
    pub fn spawn<Work: Future<Output = Outcome> + Send + 'static>(
        skills_pending: bool,
        steering: Steering,
        work: impl FnOnce(mpsc::Sender<TurnEvent>, CancellationToken, watch::Receiver<Wait>) -> Work,
    ) -> Self {
        let (sender, events) = mpsc::channel(EVENT_BACKLOG);
        let (cancel, reply_wait) = (CancellationToken::new(), watch::Sender::new(Wait::Open));
        Self {
            task: tokio::spawn(work(sender, cancel.clone(), reply_wait.subscribe())),
            events,
            cancel,
            checkpoint: Checkpoint::default(),
            checkpoint_changed: false,
            saving: None,
            stopped_for: None,
            progress: None,
            output: None,
            approval: None,
            skills_pending,
            reply_wait,
            steering,
            steered: HashSet::new(),
        }
    }

    pub fn steer(&mut self, message_seq: u64, text: String) {
        if self.steered.insert(message_seq) {
            self.steering.lock().push((message_seq, text));
        }
    }

    /// False if the turn has taken the message already.
    pub fn take_back(&mut self, message_seq: u64) -> bool {
        !self.steered.contains(&message_seq)
            || self.steering.lock().extract_if(.., |it| it.0 == message_seq).count() > 0
    }

    /// Stops the turn, and waits until it writes to no folder any more.
    pub async fn abandon(mut self) {
        self.cancel.cancel();
        self.events.close();
        let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, &mut self.task).await;
    }

    /// Ends the turn with `error`, unless it is stopping already.
    pub fn stop_for(&mut self, error: ApiError) {
        if !self.cancel.is_cancelled() {
            self.stopped_for = Some(error);
            self.cancel.cancel();
        }
    }
}

impl Drop for RunningTurn {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

pub(super) enum TurnUpdate {
    Event(TurnEvent),
    Ended(std::result::Result<Outcome, JoinError>),
}

/// Waits for ever while no turn runs.
pub(super) async fn next_update(turn: &mut Option<RunningTurn>) -> TurnUpdate {
    let Some(turn) = turn else { return std::future::pending().await };
    match turn.events.recv().await {
        Some(event) => TurnUpdate::Event(event),
        None => TurnUpdate::Ended((&mut turn.task).await),
    }
}

impl SessionTask {
    pub(super) fn cancel_turn(&self) {
        if let Some(turn) = &self.turn {
            turn.cancel.cancel();
        }
    }

    pub(super) async fn follow_turn(&mut self, update: TurnUpdate) {
        let Some(turn) = &mut self.turn else { return };
        let session_id = self.record.id.clone();
        turn.progress = None;
        turn.checkpoint_changed = true;
        match update {
            TurnUpdate::Event(TurnEvent::TextDelta(delta)) => {
                turn.checkpoint.unfinished.text.push_str(&delta);
                self.broadcaster.send(LiveMessage::TextDelta { session_id, delta });
            }
            TurnUpdate::Event(TurnEvent::ThinkingDelta(delta)) => {
                turn.checkpoint.unfinished.thinking.push_str(&delta);
                self.broadcaster.send(LiveMessage::ThinkingDelta { session_id, delta });
            }
            TurnUpdate::Event(TurnEvent::Progress(message)) => {
                turn.progress = Some(message.clone());
                self.broadcaster.send(LiveMessage::TurnProgress { session_id, message });
            }
            TurnUpdate::Event(TurnEvent::ToolOutput { call_id, delta }) => {
                let (_, kept) = turn.output.get_or_insert_with(|| (call_id.clone(), String::new()));
                kept.push_str(&delta);
                kept.drain(..kept.ceil_char_boundary(kept.len().saturating_sub(KEPT_OUTPUT_BYTES)));
                self.broadcaster.send(LiveMessage::ToolOutput { session_id, call_id, delta });
            }
            TurnUpdate::Event(TurnEvent::Receipt(receipt)) => {
                (turn.checkpoint.receipt, turn.skills_pending) = (receipt, false)
            }
            TurnUpdate::Event(TurnEvent::Approval(request, answer)) => self.ask_approval(request, answer).await,
            TurnUpdate::Event(TurnEvent::Request { url, body }) => self.save_request(url, body).await,
            TurnUpdate::Event(TurnEvent::Content { digest, bytes }) => {
                if let Err(error) = self.sessions.store.save_contents(&session_id, &[(&digest, &bytes)]).await {
                    let message = format!("What a tool gave could not be kept for later turns: {error}.");
                    self.record_turn_events(vec![Event::Notice { message }]).await;
                }
            }
            TurnUpdate::Event(TurnEvent::Stored(event)) => {
                turn.output = None;
                turn.checkpoint.unfinished.apply(&event);
                self.record_turn_events(vec![event]).await;
            }
            TurnUpdate::Ended(ending) => {
                let checkpoint = std::mem::take(&mut turn.checkpoint);
                let stopped_for = turn.stopped_for.take();
                self.turn = None;
                let events = match ending {
                    Ok(outcome) => match stopped_for.filter(|_| outcome.status == TurnStatus::Interrupted) {
                        Some(error) => failure(error, outcome.receipt).into(),
                        None => vec![Event::TurnSettled(outcome)],
                    },
                    Err(panic) => {
                        let error =
                            ApiError::new(ErrorCode::Internal, format!("The turn failed unexpectedly: {panic}"));
                        let mut events = self.closing_events(checkpoint.unfinished);
                        events.extend(failure(error, checkpoint.receipt));
                        events
                    }
                };
                self.record_turn_events(events).await;
            }
        }
    }

    async fn save_request(&mut self, url: String, body: serde_json::Value) {
        let serde_json::Value::Object(body) = body else { return };
        let event = match self.sessions.store.save_request(&self.record.id, &body).await {
            Ok(digest) => Event::RequestSent(SentRequest { url, digest }),
            Err(error) => Event::Notice { message: format!("A copy of the request could not be kept: {error}.") },
        };
        self.record_turn_events(vec![event]).await;
    }

    /// What a turn that could not end by itself still owes: its streamed words, and a result for each call.
    pub(super) fn closing_events(&self, unfinished: Unfinished) -> Vec<Event> {
        let open_calls = self.transcript.running_turn().into_iter().flat_map(|turn| turn.open_calls());
        let output = || ToolOutput::interrupted("The call was interrupted, and was not run again.");
        let results = open_calls.map(|call| Event::ToolResult(output().into_result(call.call_id.clone())));
        results.chain(unfinished.into_events()).collect()
    }

    /// If the database refuses them, the turn is stopped and they are kept to be tried again.
    pub(super) async fn record_turn_events(&mut self, events: Vec<Event>) {
        let failed_before = !self.unsaved.is_empty();
        self.unsaved.extend(events);
        let checkpoint = self.turn.as_ref().map(|turn| turn.checkpoint.clone());
        match self.commit(Step { events: self.unsaved.clone(), attributes: None, checkpoint }).await {
            Ok(()) => {
                self.unsaved.clear();
                if let Err(error) = self.start_next().await {
                    self.hold_queue();
                    self.report(error);
                }
            }
            Err(error) if !failed_before => {
                if let Some(turn) = &mut self.turn {
                    turn.stop_for(error.clone());
                }
                self.report(error);
            }
            Err(_) => {}
        }
    }

    fn report(&mut self, error: ApiError) {
        let session_id = Some(self.record.id.clone());
        self.broadcaster.send(LiveMessage::Error { session_id, client_message_id: None, call_id: None, error });
    }

    /// Saves beside the task, so that a slow disk does not hold up the stream.
    pub(super) async fn save_progress(&mut self) {
        if !self.unsaved.is_empty() {
            return self.record_turn_events(Vec::new()).await;
        }
        let Some(turn) = &mut self.turn else { return };
        if turn.saving.as_ref().is_some_and(|saving| !saving.is_finished())
            || !std::mem::take(&mut turn.checkpoint_changed)
        {
            return;
        }
        let (store, checkpoint) = (self.sessions.store.clone(), turn.checkpoint.clone());
        let (session_id, seq) = (self.record.id.clone(), self.record.last_seq);
        turn.saving = Some(tokio::spawn(async move {
            if let Err(error) = store.save_checkpoint(&session_id, seq, &checkpoint).await {
                tracing::warn!("an unfinished answer could not be saved: {error}");
            }
        }));
    }

    pub async fn shut_down(&mut self) -> Result<()> {
        self.hold_queue();
        self.cancel_turn();
        while self.turn.is_some()
            && let Ok(update) = tokio::time::timeout(SHUTDOWN_TIMEOUT, next_update(&mut self.turn)).await
        {
            self.follow_turn(update).await;
        }
        self.record_turn_events(Vec::new()).await;
        Ok(())
    }
}

fn failure(error: ApiError, receipt: Receipt) -> [Event; 2] {
    [Event::Error(error), Event::TurnSettled(Outcome::new(TurnStatus::Error, receipt))]
}
