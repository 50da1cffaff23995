//! Holding a call until the person has answered for it.

use skilldock_agent::Verdict;
use skilldock_protocol::limits::MAX_DENIAL_REASON_CHARS;
use skilldock_protocol::{
    ApiError, ApprovalMode, ApprovalRequest, Decision, ErrorCode, Event, LiveMessage, Preview, Ruling, TextInput,
    TurnKind,
};
use skilldock_store::SessionKind;
use skilldock_tools::ruling_on;
use tokio::sync::oneshot;

use super::SessionTask;
use super::commit::Step;
use crate::Result;
use crate::grants::rule_folder;

impl SessionTask {
    pub(super) async fn ask_approval(&mut self, request: ApprovalRequest, answer: oneshot::Sender<Verdict>) {
        if let Some((Ruling::Deny, rule)) = ruling_on(&self.sessions.agent_registry.rules(), &request) {
            _ = answer.send(Verdict::Denied {
                reason: Some(format!("My rule {rule} forbids it. Do not try it another way.")),
            });
            return;
        }
        if matches!(self.record.kind, SessionKind::Replay { .. } | SessionKind::Trial) {
            _ = answer.send(self.unattended_verdict(&request));
            return;
        }
        let mut is_allowed = self.mode_allows(&request);
        for grant in request.grant.iter().chain(&request.rule) {
            is_allowed =
                is_allowed || self.sessions.store.is_granted(&self.record.id, &grant.scope).await.unwrap_or(false);
        }
        if is_allowed {
            let _ = answer.send(Verdict::Allowed);
        } else if let Some(turn) = &mut self.turn {
            turn.approval = Some(answer);
            self.record_turn_events(vec![Event::ApprovalRequest(request)]).await;
        }
    }

    fn mode_allows(&self, request: &ApprovalRequest) -> bool {
        match ruling_on(&self.sessions.agent_registry.rules(), request) {
            Some((ruling, _)) => ruling == Ruling::Allow,
            None => request.is_contained && self.record.attributes.approval_mode == ApprovalMode::Sandboxed,
        }
    }

    /// Lets a waiting call go on, if the mode has just come to allow it.
    pub(super) async fn follow_mode(&mut self) -> Result<()> {
        match self.transcript.pending_approval().filter(|request| self.mode_allows(request) && self.unsaved.is_empty())
        {
            Some(request) => self.answer_approval(request.call_id.clone(), Decision::Once, None).await,
            None => Ok(()),
        }
    }

    /// The answer is stored before the call runs, so the history never shows a call that nobody allowed.
    pub async fn answer_approval(&mut self, call_id: String, decision: Decision, reason: Option<String>) -> Result<()> {
        if let SessionKind::Subagent { .. } = self.record.kind {
            return self.require_writable();
        }
        self.resolve_approval(call_id, decision, reason).await
    }

    pub(super) async fn resolve_approval(
        &mut self,
        call_id: String,
        decision: Decision,
        reason: Option<String>,
    ) -> Result<()> {
        let is_question =
            self.transcript.pending_approval().is_some_and(|it| matches!(it.preview, Preview::Question { .. }));
        let is_kept = |reason: &String| !reason.is_empty() && (is_question || decision == Decision::Deny);
        let reason = reason.map(|it| it.trim().to_owned()).filter(is_kept);
        if reason.as_ref().is_some_and(|reason| reason.chars().count() > MAX_DENIAL_REASON_CHARS) {
            let message = format!("A reason has at most {MAX_DENIAL_REASON_CHARS} characters.");
            return Err(ApiError::new(ErrorCode::TooLarge, message));
        }
        let pending =
            self.transcript.pending_approval().filter(|request| request.call_id == call_id && self.unsaved.is_empty());
        let Some(request) = pending else {
            let message = format!("The call `{call_id}` is not waiting for an answer.");
            return Err(ApiError::new(ErrorCode::Conflict, message));
        };
        let store = &self.sessions.store;
        let decision = match (decision, &request.grant, &request.rule) {
            (Decision::Session, Some(grant), _) => store.grant(&self.record.id, grant).await.map(|()| decision)?,
            (Decision::Always, _, Some(rule)) => {
                store.add_rule(&rule_folder(&self.record.attributes.working_dir).await, rule).await?;
                decision
            }
            (Decision::Deny, ..) => decision,
            _ => Decision::Once,
        };
        // Other agents' protocols carry no reason, so it follows their turn as a message.
        let is_delegated = self.transcript.running_turn().is_some_and(|turn| turn.kind == TurnKind::Program);
        let message = reason.clone().filter(|_| is_delegated).map(|text| TextInput { text, ..TextInput::default() });
        let mut events = vec![Event::ApprovalResolved { call_id, decision, reason: reason.clone() }];
        events.extend(message.map(|input| Event::UserMessage { input, queued: true }));
        self.commit(Step { events, ..Step::default() }).await?;
        if matches!(decision, Decision::Session | Decision::Always) {
            self.sessions.announce(LiveMessage::PermissionsChanged);
        }
        if let Some(answer) = self.turn.as_mut().and_then(|turn| turn.approval.take()) {
            let _ = answer.send(match decision {
                Decision::Deny => Verdict::Denied { reason },
                _ => reason.map_or(Verdict::Allowed, Verdict::Answered),
            });
        }
        Ok(())
    }
}
