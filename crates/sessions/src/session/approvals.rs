//! Holding a call until the person has answered for it.

use skilldock_protocol::{ApiError, ApprovalRequest, Decision, ErrorCode, Event};
use tokio::sync::oneshot;

use super::SessionTask;
use super::commit::Step;
use crate::{Result, storage_error};

impl SessionTask {
    pub(super) async fn ask_approval(&mut self, request: ApprovalRequest, answer: oneshot::Sender<bool>) {
        if let Some(grant) = &request.grant
            && self.sessions.store.is_granted(&self.record.id, &grant.scope).await.unwrap_or(false)
        {
            let _ = answer.send(true);
        } else if let Some(turn) = &mut self.turn {
            turn.approval = Some(answer);
            self.record_turn_events(vec![Event::ApprovalRequest(request)]).await;
        }
    }

    /// The answer is stored before the call runs, so the history never shows a call that nobody allowed.
    pub async fn answer_approval(&mut self, call_id: String, decision: Decision) -> Result<()> {
        let pending =
            self.transcript.pending_approval().filter(|request| request.call_id == call_id && self.unsaved.is_empty());
        let Some(request) = pending else {
            return Err(ApiError::new(
                ErrorCode::Conflict,
                format!("The call `{call_id}` is not waiting for an answer."),
            ));
        };
        let decision = match (decision, &request.grant) {
            (Decision::Session, Some(grant)) => {
                self.sessions.store.grant(&self.record.id, &grant.scope).await.map_err(storage_error)?;
                Decision::Session
            }
            (Decision::Session, None) => Decision::Once,
            (decision, _) => decision,
        };
        self.commit(Step { events: vec![Event::ApprovalResolved { call_id, decision }], ..Step::default() }).await?;
        if let Some(answer) = self.turn.as_mut().and_then(|turn| turn.approval.take()) {
            let _ = answer.send(decision != Decision::Deny);
        }
        Ok(())
    }
}
