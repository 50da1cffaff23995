//! One run: a new session, one message, and what came of it.

use skilldock_protocol::{Attributes, Block, ErrorCode, JobDraft, RunState, TextInput, Turn, TurnStatus};
use skilldock_sessions::Hub;

use crate::plan::LONGEST_SLEEP;
use crate::{Result, storage_error};

pub(crate) fn attributes_of(draft: &JobDraft) -> Attributes {
    Attributes {
        title: draft.name.clone(),
        agent_id: draft.agent_id.clone(),
        working_dir: draft.working_dir.clone(),
        selected_skill_ids: draft.skill_ids.clone(),
        skill_mode: draft.skill_mode,
        ..Attributes::default()
    }
}

pub(crate) async fn carry_out(hub: &Hub, job_id: i64, run_id: i64, draft: JobDraft) {
    let ending = match converse(hub, job_id, run_id, draft).await {
        Ok(ending) => ending,
        Err(error) => RunState::Failed(error.message),
    };
    // The job counts as busy until this is stored.
    while let Err(error) = hub.store().end_run(run_id, &ending).await {
        tracing::warn!("the end of a job's run could not be saved: {error}");
        tokio::time::sleep(LONGEST_SLEEP).await;
    }
}

/// A turn may have ended by itself just before the server did, and then keeps its own ending.
pub(crate) async fn settle_cut_off(hub: &Hub) -> Result<()> {
    for (run_id, session_id) in hub.store().unfinished_runs().await.map_err(storage_error)? {
        let found = match session_id {
            Some(id) => ending_in(hub, &id).await.ok().flatten(),
            None => None,
        };
        let ending = found
            .filter(|ending| !matches!(ending, RunState::Interrupted(_)))
            .unwrap_or_else(|| RunState::Interrupted("Skilldock stopped during this run.".to_owned()));
        hub.store().end_run(run_id, &ending).await.map_err(storage_error)?;
    }
    Ok(())
}

async fn converse(hub: &Hub, job_id: i64, run_id: i64, draft: JobDraft) -> Result<RunState> {
    let session_id = hub.create_session_with(Attributes { job_id: Some(job_id), ..attributes_of(&draft) }).await?;
    hub.store().set_run_session(run_id, &session_id).await.map_err(storage_error)?;
    hub.open(&session_id).send(TextInput { text: draft.prompt, ..TextInput::default() }).await?;
    loop {
        // Before the look, so that an end between the two is not missed.
        let mut changes = hub.watch();
        if let Some(ending) = ending_in(hub, &session_id).await? {
            return Ok(ending);
        }
        _ = changes.next().await;
    }
}

/// A run is its session's first turn. What the person goes on to say there is no part of it.
async fn ending_in(hub: &Hub, session_id: &str) -> Result<Option<RunState>> {
    match hub.open(session_id).earlier_turns(1).await {
        Err(error) if error.code == ErrorCode::NotFound => {
            Ok(Some(RunState::Interrupted("Its chat was deleted during the run.".to_owned())))
        }
        turns => Ok(turns?.first().and_then(ending_of)),
    }
}

fn ending_of(turn: &Turn) -> Option<RunState> {
    let outcome = turn.outcome.as_ref()?;
    let missing = &outcome.receipt.missing_skill_ids;
    Some(match outcome.status {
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
        TurnStatus::Completed => RunState::Completed,
    })
}
