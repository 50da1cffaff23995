//! One run: a new session, one message, and what came of it.

use std::time::Duration;

use skilldock_protocol::limits::JOB_APPROVAL_MINUTES;
use skilldock_protocol::{
    Attributes, Block, Decision, ErrorCode, IntentStatus, JobDraft, RunState, TextInput, Turn, TurnKind, TurnStatus,
};
use skilldock_sessions::{RunSpec, Sessions};

use crate::Result;
use crate::plan::LONGEST_SLEEP;

pub(crate) fn attributes_of(draft: &JobDraft) -> Attributes {
    let mut attributes = Attributes {
        title: draft.name.clone(),
        agent_id: draft.agent_id.to_string(),
        model: draft.model.clone().map(String::from),
        thinking_level: draft.thinking_level,
        working_dir: draft.working_dir.to_string(),
        approval_mode: draft.approval_mode,
        ..Attributes::default()
    };
    attributes.apply(&draft.selection.patch());
    attributes
}

/// Runs the job once, and stores how that ended.
pub(crate) async fn run(sessions: &Sessions, job_id: i64, run_id: i64, draft: JobDraft) {
    let kept_chats = draft.kept_chats;
    let ending = match run_turn(sessions, job_id, run_id, draft).await {
        Ok(turn) => ending_of(&turn),
        Err(error) if error.code == ErrorCode::NotFound => {
            RunState::Interrupted("Its chat was deleted during the run.".to_owned())
        }
        Err(error) => RunState::Failed(error.message),
    };
    if let Some(kept) = kept_chats {
        let spare = sessions.store().spare_job_chats(job_id, kept.get()).await.unwrap_or_default();
        _ = sessions.prune_sessions(spare).await.inspect_err(|error| tracing::warn!("a job's old chats stay: {error}"));
    }
    // The job counts as busy until this is stored.
    while let Err(error) = sessions.store().end_run(run_id, &ending).await {
        tracing::warn!("the end of a job's run could not be saved: {error}");
        tokio::time::sleep(LONGEST_SLEEP).await;
    }
}

/// Ends the runs that were under way when the server stopped. A turn that had ended by itself keeps its own ending.
pub(crate) async fn settle_cut_off(sessions: &Sessions) -> Result<()> {
    for (run_id, session_id) in sessions.store().unfinished_runs().await? {
        // A run is its session's first turn. What the person goes on to say there is no part of it.
        let turns = match session_id {
            Some(id) => sessions.open(&id.into()).earlier_turns(1).await.unwrap_or_default(),
            None => Vec::new(),
        };
        let ending = turns
            .first()
            .map(ending_of)
            .filter(|ending| !matches!(ending, RunState::Interrupted(_)))
            .unwrap_or_else(|| RunState::Interrupted("Skilldock stopped during this run.".to_owned()));
        sessions.store().end_run(run_id, &ending).await?;
    }
    Ok(())
}

async fn run_turn(sessions: &Sessions, job_id: i64, run_id: i64, draft: JobDraft) -> Result<Turn> {
    let session_id = sessions.create_session_with(Attributes { job_id: Some(job_id), ..attributes_of(&draft) }).await?;
    sessions.store().set_run_session(run_id, &session_id).await?;
    let input = TextInput { text: draft.prompt, ..TextInput::default() };
    // A run that waited for good would hold back all later ones.
    let approval_timeout = Some(Duration::from_secs(60 * JOB_APPROVAL_MINUTES));
    sessions.open(&session_id).run_once(RunSpec { input, approval_timeout, ..RunSpec::default() }).await
}

fn ending_of(turn: &Turn) -> RunState {
    let Some(outcome) = &turn.outcome else { return RunState::Interrupted("It did not end.".to_owned()) };
    let missing = &outcome.receipt.missing_skill_ids;
    match outcome.status {
        TurnStatus::Interrupted => RunState::Interrupted("It was stopped in its chat.".to_owned()),
        TurnStatus::Error => {
            let reason = turn.blocks.iter().rev().find_map(|block| match block {
                Block::Error(error) => Some(error.message.as_str()),
                _ => None,
            });
            RunState::Failed(reason.unwrap_or("Its chat shows what went wrong.").to_owned())
        }
        TurnStatus::Completed if outcome.reached_step_limit => {
            RunState::Interrupted("It reached the limit of steps. It can be continued in its chat.".to_owned())
        }
        TurnStatus::Completed if !missing.is_empty() => {
            RunState::Failed(format!("It ran without skills that have vanished: {}.", missing.join(", ")))
        }
        TurnStatus::Completed => undone_work(turn).map_or(RunState::Completed, RunState::Failed),
    }
}

/// A model can go on after a call that failed, but not do what was denied. A command is its one call.
fn undone_work(turn: &Turn) -> Option<String> {
    turn.blocks.iter().find_map(|block| {
        let Block::Tool { call, approval, result: Some(result) } = block else { return None };
        if approval.as_ref().is_some_and(|approval| approval.decision == Some(Decision::Deny)) {
            return Some(format!("Its call of {} was denied.", call.name));
        }
        let is_done = result.ok && result.intent.as_ref().is_none_or(|intent| intent.status == IntentStatus::Done);
        let reason = || {
            result.intent.as_ref().and_then(|intent| intent.message.clone()).unwrap_or_else(|| result.result.clone())
        };
        (turn.kind == TurnKind::Command && !is_done).then(reason)
    })
}
