//! Follows a running turn to its end.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use skilldock_agent::ToolOutput;
use skilldock_protocol::{ApiError, ErrorCode, TurnStatus, Usage};
use tokio_util::sync::CancellationToken;

use super::{items, list, requests, sign_in_error, skills, text};
use crate::peer::{Incoming, Peer};
use crate::report::TurnReporter;
use crate::{DelegatedTurn, Result};

pub(super) struct Stream<'a> {
    peer: &'a mut Peer,
    turn: &'a DelegatedTurn,
    report: &'a mut TurnReporter,
    thread_id: &'a str,
    turn_id: String,
    warnings: &'a mut HashSet<String>,
    open_items: HashMap<String, Value>,
    /// The items whose words came as deltas.
    streamed: HashSet<String>,
    usage: Usage,
    /// The thread's total when usage was last counted. Codex may report the same figures twice.
    counted_total: Value,
    is_answered: bool,
    is_compacted: bool,
}

impl<'a> Stream<'a> {
    pub fn new(
        peer: &'a mut Peer,
        turn: &'a DelegatedTurn,
        report: &'a mut TurnReporter,
        thread_id: &'a str,
        turn_id: String,
        warnings: &'a mut HashSet<String>,
    ) -> Self {
        Self {
            peer,
            turn,
            report,
            thread_id,
            turn_id,
            warnings,
            open_items: HashMap::new(),
            streamed: HashSet::new(),
            usage: Usage::default(),
            counted_total: Value::Null,
            is_answered: false,
            is_compacted: false,
        }
    }

    /// Whether the thread's history surely has what this turn and earlier ones gave it.
    pub fn kept_input(&self) -> bool {
        self.is_answered && !self.is_compacted
    }

    pub async fn follow(&mut self, cancel: &CancellationToken) -> Result<TurnStatus> {
        let (mut is_stopping, mut had_open_items) = (false, false);
        loop {
            self.peer.set_busy(!self.open_items.is_empty());
            let incoming = tokio::select! {
                biased;
                () = cancel.cancelled(), if !is_stopping => {
                    (is_stopping, had_open_items) = (true, !self.open_items.is_empty());
                    self.peer.send("turn/interrupt", json!({ "threadId": self.thread_id, "turnId": self.turn_id }));
                    continue;
                }
                incoming = self.peer.next() => incoming?,
            };
            match incoming {
                Incoming::Request { id, method, params } => self.answer(id, &method, &params, cancel).await?,
                Incoming::Notification { method, params } if method == "turn/completed" => {
                    if params["turn"]["id"] != self.turn_id {
                        continue;
                    }
                    if had_open_items {
                        // An interrupt leaves commands running.
                        self.peer.send("thread/backgroundTerminals/clean", json!({ "threadId": self.thread_id }));
                    }
                    self.close_open_items(is_stopping).await;
                    return status(&params["turn"]);
                }
                Incoming::Notification { method, params } => self.notified(&method, &params).await,
                Incoming::Response { .. } => {}
            }
        }
    }

    async fn answer(&mut self, id: Value, method: &str, params: &Value, cancel: &CancellationToken) -> Result<()> {
        if self.is_stale(params) {
            self.peer.refuse(id, method);
            return Ok(());
        }
        let work = requests::answer(method, params, &self.open_items, self.turn, self.report);
        match self.peer.while_alive(work).await? {
            // The interrupt withdraws the request, where an answer would let the model go on.
            _ if cancel.is_cancelled() => {}
            Some(result) => self.peer.respond(id, result),
            None => self.peer.refuse(id, method),
        }
        Ok(())
    }

    /// Whether a message is left over from an earlier turn.
    fn is_stale(&self, params: &Value) -> bool {
        params["threadId"] == self.thread_id && params["turnId"].as_str().is_some_and(|id| id != self.turn_id)
    }

    async fn notified(&mut self, method: &str, params: &Value) {
        if self.is_stale(params) {
            return;
        }
        let (item, key, delta) = (&params["item"], text(&params["itemId"]), text(&params["delta"]));
        match method {
            "item/started" => self.start_call(item).await,
            "item/completed" if self.report.is_open(text(&item["id"])) => self.end_call(item).await,
            "item/commandExecution/outputDelta" => self.report.output(key, delta).await,
            "warning" if self.warnings.insert(params["message"].to_string()) => {
                self.report.notice(format!("Codex warns: {}", text(&params["message"]))).await;
            }
            // Of the agents that Codex starts, only the calls are shown.
            _ if params["threadId"] != self.thread_id => {}
            "item/completed" => self.end_words(item).await,
            "item/agentMessage/delta" | "item/plan/delta" => {
                self.streamed.insert(key.to_owned());
                self.report.text(delta).await;
            }
            "item/reasoning/summaryTextDelta" | "item/reasoning/textDelta" => {
                self.streamed.insert(key.to_owned());
                self.report.thinking(delta).await;
            }
            "item/reasoning/summaryPartAdded" if self.streamed.contains(key) => self.report.thinking("\n\n").await,
            "turn/plan/updated" => {
                self.report.call("plan", "update_plan", json!({ "explanation": params["explanation"] })).await;
                let output = ToolOutput { ok: true, text: items::plan(&params["plan"]), ..ToolOutput::default() };
                self.report.result("plan", output).await;
            }
            "thread/tokenUsage/updated" => self.count(&params["tokenUsage"]),
            // An error that ends the turn comes again with `turn/completed`.
            "error" if params["willRetry"] == true => self.report.progress(text(&params["error"]["message"])).await,
            _ => {}
        }
    }

    async fn start_call(&mut self, item: &Value) {
        if let Some((name, arguments)) = items::call(item, &self.turn.working_dir) {
            let key = text(&item["id"]);
            self.report.call(key, &name, arguments).await;
            self.open_items.insert(key.to_owned(), item.clone());
        }
    }

    async fn end_call(&mut self, item: &Value) {
        let (key, output) = (text(&item["id"]), items::result(item, &self.turn.working_dir));
        if output.ok {
            for (skill_id, bytes) in skills::read_by(item, self.turn).await {
                self.report.read(&skill_id, bytes);
            }
        }
        self.open_items.remove(key);
        self.report.result(key, output).await;
    }

    async fn close_open_items(&mut self, is_stopped: bool) {
        for (key, item) in std::mem::take(&mut self.open_items) {
            if is_stopped {
                self.report.result(&key, ToolOutput::stopped()).await;
            } else if item["type"] == "commandExecution" {
                let text = "Codex left this command running in the background.".to_owned();
                self.report.result(&key, ToolOutput { ok: true, text, ..ToolOutput::default() }).await;
            }
        }
    }

    async fn end_words(&mut self, item: &Value) {
        let is_new = !self.streamed.contains(text(&item["id"]));
        match text(&item["type"]) {
            "agentMessage" | "plan" if is_new => self.report.text(text(&item["text"])).await,
            "reasoning" if is_new => {
                let parts: Vec<_> = list(&item["summary"]).iter().chain(list(&item["content"])).map(text).collect();
                self.report.thinking(&parts.join("\n\n")).await;
            }
            "agentMessage" | "plan" | "reasoning" => {}
            "contextCompaction" => {
                self.is_compacted = true;
                self.report
                    .notice("Codex summarised its thread. The selected skills go again with the next message.")
                    .await;
            }
            _ => return,
        }
        self.is_answered = true;
        self.report.end_words().await;
    }

    fn count(&mut self, figures: &Value) {
        if figures["total"] == self.counted_total {
            return;
        }
        self.counted_total = figures["total"].clone();
        let last = |name: &str| figures["last"][name].as_u64().unwrap_or_default();
        self.usage.input_tokens += last("inputTokens");
        self.usage.output_tokens += last("outputTokens");
        self.usage.cached_input_tokens += last("cachedInputTokens");
        self.report.usage(self.usage.clone());
        self.report.context_tokens(last("totalTokens"));
    }
}

fn status(ended: &Value) -> Result<TurnStatus> {
    match text(&ended["status"]) {
        "completed" => Ok(TurnStatus::Completed),
        "interrupted" => Ok(TurnStatus::Interrupted),
        _ => Err(failure(&ended["error"])),
    }
}

fn failure(error: &Value) -> ApiError {
    let said = error["message"].as_str().unwrap_or("It gave no reason.");
    // Codex passes a service's refusal on as the JSON that it got.
    let body: Value = serde_json::from_str(said).unwrap_or_default();
    let message = format!("Codex failed: {}", body["error"]["message"].as_str().unwrap_or(said));
    let info = &error["codexErrorInfo"];
    let detail = info.as_object().and_then(|variants| variants.values().next());
    let code = match (text(info), detail.and_then(|detail| detail["httpStatusCode"].as_u64())) {
        ("unauthorized", _) | (_, Some(401)) => return sign_in_error(&format!("{}.", message.trim_end_matches('.'))),
        ("contextWindowExceeded", _) => ErrorCode::ContextOverflow,
        ("usageLimitExceeded" | "rateLimitExceeded", _) | (_, Some(429)) => ErrorCode::ModelRateLimited,
        _ => ErrorCode::ModelError,
    };
    ApiError::new(code, message)
}
