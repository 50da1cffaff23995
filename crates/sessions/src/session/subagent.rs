//! A subagent: a hidden session that runs one turn for a call of its parent's.

use std::sync::Arc;

use skilldock_agent::{CallContext, ToolPolicy, Verdict};
use skilldock_protocol::{
    ApprovalRequest, Attributes, Block, Decision, ErrorCode, Receipt, SessionId, TextInput, Turn,
};
use skilldock_store::{SessionKind, SessionRecord};
use skilldock_tools::{Background, TurnCheckpoint, Workspace};
use tokio::sync::Mutex;

use super::run::RunUpdate;
use super::{Confinement, RunSpec, SessionTask};
use crate::manager::new_record;
use crate::{Result, Sessions};

/// What a subagent's turn has of its parent's. Its folders and its checkpoint are the parent's, so Undo covers it.
#[derive(Clone)]
pub(super) struct Delegation {
    pub workspace: Workspace,
    pub checkpoint: Arc<TurnCheckpoint>,
    pub background: Arc<Background>,
    pub policy: ToolPolicy,
    pub confinement: Option<Confinement>,
    /// It follows the agent's own system prompt.
    pub prompt: String,
}

/// One subagent to run.
pub(super) struct Subagent {
    pub id: SessionId,
    pub parent_id: SessionId,
    pub attributes: Attributes,
    pub delegation: Delegation,
    pub task: String,
}

/// Stops the subagent when its call is dropped, as by Stop.
struct Stopper(Sessions, SessionId);

impl Drop for Stopper {
    fn drop(&mut self) {
        let (sessions, id) = (self.0.clone(), self.1.clone());
        let stop = async move { sessions.open(&id).with_task(|task| task.stop_subagent()).await };
        self.0.runtime.spawn(stop);
    }
}

enum News {
    Working { receipt: Receipt, calls: usize },
    Asks(Box<ApprovalRequest>),
    Ended,
}

impl Sessions {
    /// Gives its turn. Its questions go to `context` while they hold `asking`, since a chat shows one at a time.
    pub(super) async fn run_subagent(
        &self,
        subagent: Subagent,
        context: &CallContext,
        asking: &Mutex<()>,
    ) -> Result<Turn> {
        let Subagent { id, parent_id, attributes, delegation, task } = subagent;
        let record =
            SessionRecord { id: id.clone(), kind: SessionKind::Subagent { parent_id }, ..new_record(attributes)? };
        self.store.create_session(&record).await?;
        let (session, _stopper) = (self.open(&id), Stopper(self.clone(), id.clone()));
        session.with_task(|task| task.delegation = Some(delegation)).await?;
        let input = TextInput { text: task, ..TextInput::default() };
        let run = session.start_run(RunSpec { input, ..RunSpec::default() }).await?;
        let (mut seen, seq) = ((None, 0), run.message_seq);
        loop {
            let known = seen.clone();
            match session.wait_until(move |task| task.subagent_news(seq, &known)).await? {
                News::Working { receipt, calls } => {
                    report(context, &receipt);
                    if calls > seen.1 {
                        context
                            .show_output(format!("{calls} tool call{} so far\n", if calls == 1 { "" } else { "s" }))
                            .await;
                    }
                    seen = (receipt.usage, calls);
                }
                News::Asks(request) => {
                    let (call_id, _turn_to_ask) = (request.call_id.clone(), asking.lock().await);
                    let (decision, reason) = match context.approve(*request).await {
                        Verdict::Denied { reason } => (Decision::Deny, reason),
                        Verdict::Allowed | Verdict::Answered(_) => (Decision::Once, None),
                    };
                    let answered =
                        session.in_task(move |task| Box::pin(task.resolve_approval(call_id, decision, reason)));
                    answered
                        .await
                        .or_else(|error| if error.code == ErrorCode::Conflict { Ok(()) } else { Err(error) })?;
                }
                News::Ended => {
                    let turn = run.finish().await?;
                    turn.outcome.iter().for_each(|outcome| report(context, &outcome.receipt));
                    return Ok(turn);
                }
            }
        }
    }
}

fn report(context: &CallContext, receipt: &Receipt) {
    receipt.usage.iter().for_each(|usage| context.report_spent(usage.clone(), receipt.cost_usd));
}

impl SessionTask {
    /// None while its usage and its number of calls are as `seen`.
    fn subagent_news(&self, message_seq: u64, seen: &(Option<skilldock_protocol::Usage>, usize)) -> Option<News> {
        let receipt = self.turn.as_ref().map(|turn| &turn.checkpoint.receipt);
        let blocks = self.transcript.turns.iter().flat_map(|turn| &turn.blocks);
        let calls = blocks.filter(|block| matches!(block, Block::Tool { .. })).count();
        if let Some(receipt) = receipt.filter(|receipt| (&receipt.usage, calls) != (&seen.0, seen.1)) {
            return Some(News::Working { receipt: receipt.clone(), calls });
        }
        match self.run_update(message_seq, true)? {
            RunUpdate::Asks { .. } => Some(News::Asks(Box::new(self.transcript.pending_approval()?.clone()))),
            RunUpdate::Ended(_) => Some(News::Ended),
        }
    }

    fn stop_subagent(&mut self) {
        self.delegation = None;
        self.cancel_turn();
    }
}
