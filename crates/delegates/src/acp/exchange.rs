//! One `session/prompt`, from its sending to its answer.

use std::collections::HashMap;

use serde_json::{Value, json};
use skilldock_agent::{RequestedCall, ToolOutput, ToolSpec, written_call};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::call::Call;
use super::endpoint::PendingCall;
use super::messages::{
    CallUpdate, Content, PermissionOption, PermissionRequest, PlanEntry, SessionNotification, Update,
};
use super::permission;
use super::session::Session;
use crate::peer::{Incoming, Peer, RpcResult, read};
use crate::report::TurnReporter;
use crate::{DelegatedTurn, Result};

/// The key of a call that is not the agent's own. One is open at a time.
pub(super) const OWN_CALL: &str = "skilldock:own";

pub(super) struct Exchange<'a> {
    peer: &'a mut Peer,
    session: &'a mut Session,
    /// None for an agent that writes its calls.
    pending: Option<&'a mut mpsc::Receiver<PendingCall>>,
    turn: &'a DelegatedTurn,
    report: &'a mut TurnReporter,
    cancel: &'a CancellationToken,
    specs: Vec<ToolSpec>,
    written_tools: Vec<String>,
    calls: HashMap<String, Call>,
    message_id: Option<String>,
    /// The start of a message, for as long as it may turn out to be a written call.
    held: Option<String>,
    plan: String,
}

impl<'a> Exchange<'a> {
    pub fn new(
        peer: &'a mut Peer,
        session: &'a mut Session,
        pending: Option<&'a mut mpsc::Receiver<PendingCall>>,
        turn: &'a DelegatedTurn,
        report: &'a mut TurnReporter,
        cancel: &'a CancellationToken,
    ) -> Self {
        let (specs, written_tools) = if pending.is_some() {
            (turn.toolbox.specs(), Vec::new())
        } else {
            (Vec::new(), turn.toolbox.written_tools())
        };
        let (calls, message_id, held, plan) = Default::default();
        Self { peer, session, pending, turn, report, cancel, specs, written_tools, calls, message_id, held, plan }
    }

    /// Gives the agent's answer, and the call with which its words ended, if they did.
    pub async fn run(mut self, blocks: Vec<Value>) -> Result<(RpcResult, Option<RequestedCall>)> {
        let params = json!({ "sessionId": self.session.id, "prompt": blocks });
        self.report.request("acp session/prompt", params.clone()).await;
        self.end_message().await;
        let prompt_id = self.peer.send("session/prompt", params);
        let answer = self.follow(prompt_id).await;
        let is_whole = matches!(answer, Ok(Ok(_))) && !self.cancel.is_cancelled();
        let written =
            self.held.as_ref().filter(|_| is_whole).and_then(|it| written_call::parse(it, &self.written_tools));
        if written.is_none() {
            self.end_message().await;
        }
        Ok((answer?, written))
    }

    async fn follow(&mut self, prompt_id: u64) -> Result<RpcResult> {
        let mut is_stopping = false;
        loop {
            self.peer.set_busy(self.report.has_open_calls());
            let incoming = tokio::select! {
                biased;
                () = self.cancel.cancelled(), if !is_stopping => {
                    is_stopping = true;
                    self.peer.notify("session/cancel", json!({ "sessionId": self.session.id }));
                    continue;
                }
                incoming = self.peer.next() => incoming?,
                Some(PendingCall { name, arguments, answer }) = async { self.pending.as_mut()?.recv().await } => {
                    let output = self.peer.while_alive(self.report.run_tool(OWN_CALL, &name, arguments)).await?;
                    if answer.send(output).is_err() && !self.cancel.is_cancelled() {
                        self.report.notice("The agent had stopped waiting for that result.").await;
                    }
                    continue;
                }
            };
            match incoming {
                Incoming::Response { id, answer } if id == prompt_id => return Ok(answer),
                Incoming::Request { id, method, params } if method == permission::METHOD => {
                    let outcome = match read(&params) {
                        Some(request) => self.permit(request).await?,
                        None => permission::outcome(None),
                    };
                    self.peer.respond(id, outcome);
                }
                Incoming::Request { id, method, .. } => self.peer.refuse(id, &method),
                Incoming::Notification { method, params } if method == "session/update" => {
                    if let Some(SessionNotification { session_id, update }) = read(&params)
                        && session_id == self.session.id
                    {
                        self.update(update).await;
                    }
                }
                _ => {}
            }
        }
    }

    async fn update(&mut self, update: Update) {
        match update {
            Update::AgentMessageChunk { message_id, content } => self.say(message_id, content).await,
            Update::AgentThoughtChunk { content } => self.report.thinking(&content.text.unwrap_or_default()).await,
            Update::ToolCall(update) => {
                // Some agents use an id again.
                if self.calls.get(&update.tool_call_id).is_some_and(|call| call.has_result) {
                    self.calls.remove(&update.tool_call_id);
                }
                self.update_call(update).await;
            }
            Update::ToolCallChange(update) => self.update_call(update).await,
            Update::Plan { entries } => self.show_plan(&entries).await,
            Update::Usage { used } => {
                self.report.context_tokens(used);
                self.session.sent.note_size(used);
            }
            Update::Compaction => self.session.sent.forget(),
            Update::Other => {}
        }
    }

    async fn say(&mut self, message_id: Option<String>, content: Content) {
        if message_id != self.message_id {
            self.message_id = message_id;
            self.end_message().await;
        }
        let words = content.text.or(content.resource.and_then(|resource| resource.text)).or(content.uri);
        let Some(words) = &words else {
            let kind = content.kind.as_deref().unwrap_or("unknown");
            return self.report.notice(format!("The answer had a part that cannot be shown here ({kind}).")).await;
        };
        let Some(held) = &mut self.held else { return self.report.text(words).await };
        held.push_str(words);
        if !written_call::may_begin(held) {
            self.release().await;
        }
    }

    async fn release(&mut self) {
        if let Some(held) = self.held.take() {
            self.report.text(&held).await;
        }
    }

    async fn end_message(&mut self) {
        self.release().await;
        self.report.end_words().await;
        self.held = (!self.written_tools.is_empty()).then(String::new);
    }

    async fn update_call(&mut self, update: CallUpdate) {
        let key = &update.tool_call_id.clone();
        let mut call = self.calls.remove(key).unwrap_or_default();
        let printed = call.merge(update);
        if !call.has_result && call.is_ready() && !call.is_ours(&self.specs) {
            self.show(key, &call).await;
            if let Some(printed) = printed {
                self.report.output(key, &printed).await;
            }
            if call.has_ended() {
                call.has_result = true;
                self.report.result(key, call.output(self.turn)).await;
            }
        }
        self.calls.insert(key.to_owned(), call);
    }

    async fn show(&mut self, key: &str, call: &Call) {
        if !self.report.is_open(key) {
            self.end_message().await;
            let (name, arguments) = call.shape(&self.turn.working_dir);
            self.report.call(key, &name, arguments).await;
        }
    }

    async fn permit(&mut self, PermissionRequest { tool_call, options }: PermissionRequest) -> Result<Value> {
        let key = &tool_call.tool_call_id.clone();
        let mut call = self.calls.remove(key).unwrap_or_default();
        call.merge(tool_call);
        call.read_old_texts(&self.turn.permissions);
        let allows =
            !self.cancel.is_cancelled() && (call.is_ours(&self.specs) || self.ask(key, &mut call, &options).await?);
        self.calls.insert(key.to_owned(), call);
        Ok(permission::outcome(permission::option(&options, allows).filter(|_| !self.cancel.is_cancelled())))
    }

    async fn ask(&mut self, key: &str, call: &mut Call, options: &[PermissionOption]) -> Result<bool> {
        self.show(key, call).await;
        let refusal = if permission::option(options, true).is_none() {
            Some(ToolOutput::refusal("The agent offered no way to allow this only once, so it was denied."))
        } else if self.peer.while_alive(self.report.approve(key, permission::question(call, self.turn))).await? {
            None
        } else if self.cancel.is_cancelled() {
            Some(ToolOutput::stopped())
        } else {
            Some(ToolOutput::refusal("The user denied this call, so nothing was done."))
        };
        call.has_result = refusal.is_some();
        if let Some(refusal) = refusal {
            self.report.result(key, refusal).await;
        }
        Ok(!call.has_result)
    }

    async fn show_plan(&mut self, entries: &[PlanEntry]) {
        let lines = entries.iter().map(|entry| {
            let mark = match entry.status.as_str() {
                "completed" => 'x',
                "in_progress" => '>',
                _ => ' ',
            };
            format!("[{mark}] {}", entry.content)
        });
        let plan = lines.collect::<Vec<_>>().join("\n");
        if !plan.is_empty() && plan != self.plan {
            let done = entries.iter().filter(|entry| entry.status == "completed").count();
            self.end_message().await;
            self.report.call(OWN_CALL, "plan", json!({ "done": format!("{done} of {} done", entries.len()) })).await;
            self.report.result(OWN_CALL, ToolOutput::success(plan.clone())).await;
            self.plan = plan;
        }
    }
}
