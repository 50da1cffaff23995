//! Running one turn to its end from code, as jobs and `exec` do.

use std::time::{Duration, Instant};

use skilldock_protocol::{ApiError, ApprovalPolicy, ControlAction, Decision, ErrorCode, SessionId, TextInput, Turn};

use super::SessionTask;
use crate::{Result, SessionHandle, Sessions};

/// One turn to run. The agent, model and folder are those of its session.
#[derive(Debug, Clone, Default)]
pub struct RunSpec {
    pub input: TextInput,
    pub approvals: ApprovalPolicy,
    /// A turn that still runs then is stopped, and ends with the error `model_timeout`.
    pub deadline: Option<Instant>,
    /// A turn that has waited this long for a person's answer ends in the same way.
    pub approval_timeout: Option<Duration>,
}

/// A run whose message is stored. Dropping it leaves an ordinary turn, with no deadline, whose approvals wait.
pub struct Run {
    sessions: Sessions,
    session_id: SessionId,
    pub(super) message_seq: u64,
    /// Less its input, which has been sent.
    spec: RunSpec,
}

/// What the turn of one message has come to.
pub(crate) enum RunUpdate {
    Asks {
        call_id: String,
    },
    /// None if the message was withdrawn, or an edit has replaced its turn.
    Ended(Option<Box<Turn>>),
}

impl SessionHandle<'_> {
    /// Runs one turn to its end. A turn that fails or is stopped is given too, and its outcome says so.
    pub async fn run_once(self, spec: RunSpec) -> Result<Turn> {
        self.start_run(spec).await?.finish().await
    }

    /// The first half of [`Self::run_once`], for a caller that has to know when the message is stored.
    pub async fn start_run(self, mut spec: RunSpec) -> Result<Run> {
        let message_seq = self.send(std::mem::take(&mut spec.input)).await?.seq;
        Ok(Run { sessions: self.sessions.clone(), session_id: self.id.to_owned(), message_seq, spec })
    }
}

impl Run {
    /// Answers the turn's approvals, and gives it once it has ended.
    pub async fn finish(self) -> Result<Turn> {
        let following = self.follow(self.spec.approvals.decision());
        let Some(deadline) = self.spec.deadline else { return following.await };
        if let Ok(ended) = tokio::time::timeout_at(deadline.into(), following).await {
            return ended;
        }
        self.stop("The turn was stopped at its time limit.".to_owned()).await?;
        self.follow(None).await
    }

    async fn stop(&self, why: String) -> Result<()> {
        let seq = self.message_seq;
        self.sessions.open(&self.session_id).in_task(move |task| Box::pin(task.stop_run(seq, why))).await
    }

    /// Waits for a person to answer, and stops the turn if none does in time.
    async fn await_answer(&self, call_id: String, limit: Duration) -> Result<()> {
        let is_over = move |task: &SessionTask| {
            task.transcript.pending_approval().is_none_or(|request| request.call_id != call_id).then_some(())
        };
        let mut answered = std::pin::pin!(self.sessions.open(&self.session_id).wait_until(is_over));
        if let Ok(answered) = tokio::time::timeout(limit, &mut answered).await {
            return answered;
        }
        let minutes = limit.as_secs().div_ceil(60);
        self.stop(format!("The turn was stopped, because nobody answered its question within {minutes} min.")).await?;
        answered.await
    }

    async fn follow(&self, decision: Option<Decision>) -> Result<Turn> {
        let (session, seq) = (self.sessions.open(&self.session_id), self.message_seq);
        loop {
            let with_approvals = decision.is_some() || self.spec.approval_timeout.is_some();
            match session.wait_until(move |task| task.run_update(seq, with_approvals)).await? {
                RunUpdate::Asks { call_id } => match decision {
                    Some(decision) => match session.answer_approval(call_id, decision, None).await {
                        // A person may have answered first.
                        Err(error) if error.code != ErrorCode::Conflict => return Err(error),
                        _ => {}
                    },
                    None => self.await_answer(call_id, self.spec.approval_timeout.unwrap_or_default()).await?,
                },
                RunUpdate::Ended(turn) => {
                    let gone = || ApiError::new(ErrorCode::Conflict, "The message was withdrawn or replaced.");
                    return turn.map(|turn| *turn).ok_or_else(gone);
                }
            }
        }
    }
}

impl SessionTask {
    /// None while the message is queued, or its turn runs and needs nothing.
    pub(super) fn run_update(&self, message_seq: u64, with_approvals: bool) -> Option<RunUpdate> {
        match self.transcript.turns.iter().rfind(|turn| turn.message.seq == message_seq) {
            Some(turn) if turn.outcome.is_some() => Some(RunUpdate::Ended(Some(Box::new(turn.clone())))),
            Some(_) if with_approvals && self.unsaved.is_empty() => {
                Some(RunUpdate::Asks { call_id: self.transcript.pending_approval()?.call_id.clone() })
            }
            Some(_) => None,
            None => (!self.is_queued(message_seq)).then_some(RunUpdate::Ended(None)),
        }
    }

    /// Touches no turn but this message's. A message that is still queued is withdrawn, and that is the error.
    async fn stop_run(&mut self, message_seq: u64, why: String) -> Result<()> {
        let timeout = |message: &str| ApiError::new(ErrorCode::ModelTimeout, message);
        if self.is_queued(message_seq) {
            self.control(ControlAction::Withdraw, Some(message_seq)).await?;
            return Err(timeout("The time limit passed while the message was queued."));
        }
        if self.transcript.running_turn().is_some_and(|turn| turn.message.seq == message_seq)
            && let Some(turn) = &mut self.turn
        {
            turn.stop_for(timeout(&why));
        }
        Ok(())
    }
}
