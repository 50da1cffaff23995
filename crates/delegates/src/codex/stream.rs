//! Follows a running turn to its end.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use skilldock_agent::ToolOutput;
use skilldock_protocol::{ApiError, ErrorCode, TurnStatus, Usage};
use tokio_util::sync::CancellationToken;

use super::messages::{self, EndedTurn, Item, ItemKind, Notification, Scope, ThreadUsage, Tokens, TurnError};
use super::{items, requests, sign_in_error, skills, text};
use crate::peer::{Incoming, Peer, read};
use crate::report::TurnReporter;
use crate::{DelegatedTurn, Result};

pub(super) struct Stream<'a> {
    peer: &'a mut Peer,
    turn: &'a DelegatedTurn,
    report: &'a mut TurnReporter,
    thread_id: &'a str,
    turn_id: String,
    warnings: &'a mut HashSet<String>,
    open_items: HashMap<String, ItemKind>,
    /// The items whose words came as deltas.
    streamed: HashSet<String>,
    /// The thread's total when usage was last counted. Codex may report the same figures twice.
    counted_total: Option<Tokens>,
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
            counted_total: None,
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
                Incoming::Request { id, method, params } => self.answer(id, &method, params, cancel).await?,
                Incoming::Notification { method, params } => {
                    let scope: Scope = read(&params).unwrap_or_default();
                    match messages::read(&method, params) {
                        Some(Notification::TurnCompleted { turn }) if turn.id == self.turn_id => {
                            if had_open_items {
                                // An interrupt leaves commands running.
                                let params = json!({ "threadId": self.thread_id });
                                self.peer.send("thread/backgroundTerminals/clean", params);
                            }
                            self.close_open_items(is_stopping).await;
                            return status(turn);
                        }
                        Some(notification) if !self.is_stale(&scope) => self.notified(notification, &scope).await,
                        _ => {}
                    }
                }
                Incoming::Response { .. } => {}
            }
        }
    }

    async fn answer(&mut self, id: Value, method: &str, params: Value, cancel: &CancellationToken) -> Result<()> {
        let is_stale = self.is_stale(&read(&params).unwrap_or_default());
        let Some(request) = messages::read(method, params).filter(|_| !is_stale) else {
            self.peer.refuse(id, method);
            return Ok(());
        };
        let result = self.peer.while_alive(requests::answer(request, &self.open_items, self.turn, self.report)).await?;
        // The interrupt withdraws the request, where an answer would let the model go on.
        if !cancel.is_cancelled() {
            self.peer.respond(id, result);
        }
        Ok(())
    }

    fn is_own_thread(&self, scope: &Scope) -> bool {
        scope.thread_id.as_deref() == Some(self.thread_id)
    }

    /// Whether a message is left over from an earlier turn.
    fn is_stale(&self, scope: &Scope) -> bool {
        self.is_own_thread(scope) && scope.turn_id.as_ref().is_some_and(|id| *id != self.turn_id)
    }

    async fn notified(&mut self, notification: Notification, scope: &Scope) {
        match notification {
            Notification::ItemStarted { item } => self.start_call(item).await,
            Notification::ItemCompleted { item } if self.report.is_open(&item.id) => self.end_call(item).await,
            Notification::OutputDelta { item_id, delta } => self.report.output(&item_id, &delta).await,
            Notification::Warning { message } if self.warnings.insert(message.clone()) => {
                self.report.notice(format!("Codex warns: {message}")).await;
            }
            // Of the agents that Codex starts, only the calls are shown.
            _ if !self.is_own_thread(scope) => {}
            Notification::ItemCompleted { item } => self.end_words(item).await,
            Notification::TextDelta { item_id, delta } => {
                self.streamed.insert(item_id);
                self.report.text(&delta).await;
            }
            Notification::ThinkingDelta { item_id, delta } => {
                self.streamed.insert(item_id);
                self.report.thinking(&delta).await;
            }
            Notification::ThinkingPartAdded { item_id } if self.streamed.contains(&item_id) => {
                self.report.thinking("\n\n").await;
            }
            Notification::PlanUpdated { explanation, plan } => {
                self.report.call("plan", "update_plan", json!({ "explanation": explanation })).await;
                let output = ToolOutput::success(items::plan(&plan));
                self.report.result("plan", output).await;
            }
            Notification::UsageUpdated { token_usage } => self.count(token_usage),
            // An error that ends the turn comes again with `turn/completed`.
            Notification::Error { error, will_retry: true } => {
                self.report.progress(error.message.unwrap_or_default()).await
            }
            _ => {}
        }
    }

    async fn start_call(&mut self, item: Item) {
        if let Some((name, arguments)) = items::call(&item, &self.turn.working_dir) {
            self.report.call(&item.id, &name, arguments).await;
            self.open_items.insert(item.id, item.kind);
        }
    }

    async fn end_call(&mut self, item: Item) {
        let output = items::result(&item, &self.turn.working_dir);
        if let ItemKind::CommandExecution(command) = &item.kind
            && output.ok
        {
            for (skill, bytes) in skills::read_by(command, self.turn).await {
                self.report.read(&skill, bytes).await;
            }
        }
        self.open_items.remove(&item.id);
        self.report.result(&item.id, output).await;
    }

    async fn close_open_items(&mut self, is_stopped: bool) {
        for (key, item) in std::mem::take(&mut self.open_items) {
            if is_stopped {
                self.report.result(&key, ToolOutput::stopped()).await;
            } else if matches!(item, ItemKind::CommandExecution(_)) {
                let text = "Codex left this command running in the background.".to_owned();
                self.report.result(&key, ToolOutput::success(text)).await;
            }
        }
    }

    async fn end_words(&mut self, item: Item) {
        let is_new = !self.streamed.contains(&item.id);
        match item.kind {
            ItemKind::AgentMessage { text } if is_new => self.report.text(&text).await,
            ItemKind::Reasoning { summary, content } if is_new => {
                let parts: Vec<String> = summary.into_iter().chain(content).flatten().collect();
                self.report.thinking(&parts.join("\n\n")).await;
            }
            ItemKind::AgentMessage { .. } | ItemKind::Reasoning { .. } => {}
            ItemKind::ContextCompaction => {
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

    fn count(&mut self, ThreadUsage { total, last }: ThreadUsage) {
        if self.counted_total.as_ref() == Some(&total) {
            return;
        }
        self.counted_total = Some(total);
        let Tokens { input_tokens, output_tokens, cached_input_tokens, total_tokens } = last;
        self.report.used(&Usage { input_tokens, output_tokens, cached_input_tokens, ..Usage::default() });
        self.report.context_tokens(total_tokens);
    }
}

fn status(ended: EndedTurn) -> Result<TurnStatus> {
    match ended.status.as_str() {
        "completed" => Ok(TurnStatus::Completed),
        "interrupted" => Ok(TurnStatus::Interrupted),
        _ => Err(failure(&ended.error.unwrap_or_default())),
    }
}

fn failure(error: &TurnError) -> ApiError {
    let said = error.message.as_deref().unwrap_or("It gave no reason.");
    // Codex passes a service's refusal on as the JSON that it got.
    let body: Value = serde_json::from_str(said).unwrap_or_default();
    let message = format!("Codex failed: {}", body["error"]["message"].as_str().unwrap_or(said));
    let info = &error.codex_error_info;
    let detail = info.as_object().and_then(|variants| variants.values().next());
    let code = match (text(info), detail.and_then(|detail| detail["httpStatusCode"].as_u64())) {
        ("unauthorized", _) | (_, Some(401)) => return sign_in_error(&format!("{}.", message.trim_end_matches('.'))),
        ("contextWindowExceeded", _) => ErrorCode::ContextOverflow,
        ("usageLimitExceeded" | "rateLimitExceeded", _) | (_, Some(429)) => ErrorCode::ModelRateLimited,
        _ => ErrorCode::ModelError,
    };
    ApiError::new(code, message)
}
