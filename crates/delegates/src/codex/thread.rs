//! Resumes Codex's own conversation, or starts one.

use serde_json::{Value, json};

use super::input::SentContext;
use super::settings::Settings;
use crate::peer::{Peer, program_error};
use crate::report::TurnReporter;
use crate::{DelegatedTurn, Result};

pub(super) struct OpenThread {
    pub id: String,
    pub has_tools: bool,
    pub settings: Settings,
    pub held: SentContext,
}

impl OpenThread {
    pub async fn open(peer: &mut Peer, turn: &DelegatedTurn, report: &mut TurnReporter) -> Result<Self> {
        let cwd = turn.working_dir.to_string_lossy();
        let config = peer.request("config/read", json!({ "cwd": cwd })).await?.unwrap_or_default()["config"].clone();
        let (opened, has_tools) = match resume(peer, turn, report).await? {
            Some(resumed) => (resumed, true),
            None => start(peer, turn, report).await?,
        };
        let id = opened["thread"]["id"].as_str().map(str::to_owned);
        let id = id.ok_or_else(|| program_error("Codex gave its thread no id. Update Codex."))?;
        Ok(Self { id, has_tools, settings: Settings::new(config, opened), held: SentContext::default() })
    }
}

async fn resume(peer: &mut Peer, turn: &DelegatedTurn, report: &mut TurnReporter) -> Result<Option<Value>> {
    let Some(thread) = &turn.thread else { return Ok(None) };
    let answer = peer.request("thread/resume", json!({ "threadId": thread.id, "excludeTurns": true })).await?;
    if let Err(refusal) = &answer {
        let why = &refusal.message;
        report.notice(format!("Codex could not resume its thread ({why}), so it starts a new one with a recap.")).await;
    }
    Ok(answer.ok())
}

/// Also says whether the thread took our tools.
async fn start(peer: &mut Peer, turn: &DelegatedTurn, report: &mut TurnReporter) -> Result<(Value, bool)> {
    let cwd = turn.working_dir.to_string_lossy();
    let tools = turn.toolbox.specs().into_iter().map(|spec| {
        json!({ "type": "function", "name": spec.name, "description": spec.description, "inputSchema": spec.parameters })
    });
    let params = json!({ "cwd": cwd, "dynamicTools": tools.collect::<Vec<_>>() });
    if let Ok(started) = peer.request("thread/start", params).await? {
        return Ok((started, true));
    }
    let started = peer.call("thread/start", json!({ "cwd": cwd })).await?;
    let message = "This Codex does not take Skilldock's tools, so it cannot use panels or applets, and reads skills \
                   from their files. Update Codex to change that.";
    report.notice(message).await;
    Ok((started, false))
}
