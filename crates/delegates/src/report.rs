//! Turns what a driver sees into the events of a turn.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use skilldock_agent::{CallContext, CallIds, ToolOutput, Toolbox, TurnEvent, TurnSkill, add_usage, count_read};
use skilldock_protocol::{Event, Outcome, Receipt, SkillDelivery, SkillUse, ToolCall, TurnStatus, Unfinished, Usage};
use skilldock_tools::Question;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::{DelegatedTurn, Result, Thread, ThreadKeeper};

/// A program's own command may print any amount, and every page that opens the chat loads it.
const MAX_RESULT_BYTES: usize = 64 * 1024;

/// Turns what a driver sees into a turn's events and receipt. Calls go by `key`, the program's own id for them.
pub(crate) struct TurnReporter {
    events: mpsc::Sender<TurnEvent>,
    cancel: CancellationToken,
    toolbox: Arc<dyn Toolbox>,
    keeper: Arc<dyn ThreadKeeper>,
    turn_seq: u64,
    started: Instant,
    unfinished: Unfinished,
    call_ids: CallIds,
    open_calls: Vec<(String, ToolCall)>,
    steps: u32,
    notices: HashSet<String>,
    receipt: Receipt,
    /// The session has yet to hear of a skill's delivery or read.
    receipt_changed: bool,
    /// It has said or done something.
    answered: bool,
}

impl TurnReporter {
    pub fn open(
        turn: &DelegatedTurn,
        keeper: Arc<dyn ThreadKeeper>,
        events: mpsc::Sender<TurnEvent>,
        cancel: CancellationToken,
    ) -> Self {
        let turn_seq = turn.turns.last().map_or(0, |turn| turn.seq);
        Self {
            events,
            cancel,
            toolbox: turn.toolbox.clone(),
            keeper,
            turn_seq,
            started: Instant::now(),
            unfinished: Unfinished::default(),
            call_ids: CallIds::new(&turn.turns),
            open_calls: Vec::new(),
            steps: 0,
            notices: HashSet::new(),
            receipt: turn.skills.receipt(turn_seq),
            receipt_changed: false,
            answered: false,
        }
    }

    pub async fn text(&mut self, delta: &str) {
        if !delta.is_empty() {
            if !self.unfinished.thinking.is_empty() {
                self.end_words().await;
            }
            self.unfinished.text.push_str(delta);
            self.send(TurnEvent::TextDelta(delta.to_owned())).await;
        }
    }

    pub async fn thinking(&mut self, delta: &str) {
        if !delta.is_empty() {
            if !self.unfinished.text.is_empty() {
                self.end_words().await;
            }
            self.unfinished.thinking.push_str(delta);
            self.send(TurnEvent::ThinkingDelta(delta.to_owned())).await;
        }
    }

    /// Ends the text or thinking that is streaming. A call, a notice, the other kind or the turn's end does so too.
    pub async fn end_words(&mut self) {
        for event in std::mem::take(&mut self.unfinished).into_events() {
            self.answered = true;
            self.send(TurnEvent::Stored(event)).await;
        }
    }

    /// Opens a call, unless one with this key is open.
    pub async fn call(&mut self, key: &str, name: &str, arguments: Value) {
        if self.is_open(key) {
            return;
        }
        self.end_words().await;
        self.answered = true;
        let (call_id, name) = (self.call_ids.claim(None), name.to_owned());
        let call = ToolCall { call_id, name, arguments, step: self.steps, ..ToolCall::default() };
        self.steps += 1;
        self.open_calls.push((key.to_owned(), call.clone()));
        self.send(TurnEvent::Stored(Event::ToolCall(call))).await;
    }

    pub fn is_open(&self, key: &str) -> bool {
        self.open_call(key).is_some()
    }

    pub fn has_open_calls(&self) -> bool {
        !self.open_calls.is_empty()
    }

    /// What an open call has just printed. It is shown and not kept.
    pub async fn output(&mut self, key: &str, delta: &str) {
        if let Some(call_id) = self.open_call(key).map(|call| call.call_id.clone()) {
            self.send(TurnEvent::ToolOutput { call_id, delta: delta.to_owned() }).await;
        }
    }

    /// Closes a call, if it is open. `output.skill_read` counts as a read of that skill.
    pub async fn result(&mut self, key: &str, mut output: ToolOutput) {
        let Some(index) = self.open_calls.iter().position(|(open, _)| open == key) else { return };
        let (_, call) = self.open_calls.remove(index);
        if let Some(skill) = output.skill_read.take().filter(|_| output.ok) {
            self.read(&skill, output.text.len()).await;
        }
        output.text = crate::words::shortened(&output.text, MAX_RESULT_BYTES);
        self.send(TurnEvent::Stored(Event::ToolResult(output.into_result(call.call_id)))).await;
    }

    /// Asks the person about an open call. Stop, or a call that is not open, is a no.
    pub async fn approve(&mut self, key: &str, question: Question) -> bool {
        let Some(call) = self.open_call(key) else { return false };
        let context = CallContext::new(call.call_id.clone(), self.events.clone());
        matches!(self.cancel.run_until_cancelled(question.ask(call, &context)).await, Some(Ok(())))
    }

    /// Runs a tool of the turn's toolbox, from its call through any approval to its result.
    pub async fn run_tool(&mut self, key: &str, name: &str, arguments: Value) -> ToolOutput {
        self.call(key, name, arguments).await;
        let output = match self.open_call(key) {
            Some(call) if call.arguments.is_object() => {
                let context = CallContext::new(call.call_id.clone(), self.events.clone());
                let work = self.toolbox.call(call, &context);
                self.cancel.run_until_cancelled(work).await.unwrap_or_else(ToolOutput::stopped)
            }
            _ => ToolOutput::refusal("The arguments were not a valid JSON object. Call the tool again with one."),
        };
        self.result(key, output.clone()).await;
        output
    }

    /// Says a thing once a turn.
    pub async fn notice(&mut self, message: impl Into<String>) {
        let message = message.into();
        if self.notices.insert(message.clone()) {
            self.end_words().await;
            self.send(TurnEvent::Stored(Event::Notice { message })).await;
        }
    }

    /// What is being waited for. It is shown and not kept.
    pub async fn progress(&mut self, message: impl Into<String>) {
        self.send(TurnEvent::Progress(message.into())).await;
    }

    /// What goes to the program, as an object. `target` stands where an address would, such as `codex turn/start`.
    pub async fn request(&mut self, target: &str, body: Value) {
        self.send(TurnEvent::Request { url: target.to_owned(), body }).await;
    }

    /// Adds to the turn's figures.
    pub fn used(&mut self, usage: &Usage) {
        add_usage(&mut self.receipt.usage, usage);
    }

    /// How full the program's context is.
    pub fn context_tokens(&mut self, tokens: u64) {
        self.receipt.context_tokens = tokens;
    }

    /// Stores at once that this turn is put to the thread.
    pub async fn thread(&mut self, id: &str) {
        self.keeper.keep(Thread { id: id.to_owned(), through_turn_seq: self.turn_seq }).await;
    }

    /// How a skill went to the program. A later word replaces an earlier, but `Listed` never replaces another.
    pub fn delivered(&mut self, skill_id: &str, delivery: SkillDelivery) {
        let Some(skill) = self.receipt.skills.iter_mut().find(|skill| skill.id == skill_id) else { return };
        self.receipt_changed = true;
        if delivery == SkillDelivery::Listed {
            skill.delivery.get_or_insert(delivery);
        } else {
            (skill.delivery, skill.used) = (Some(delivery), SkillUse::Inlined);
        }
    }

    /// The program was seen to read this many bytes of a skill.
    pub async fn read(&mut self, skill: &TurnSkill, bytes: usize) {
        self.receipt_changed = true;
        if count_read(&mut self.receipt, skill, bytes) {
            self.send(TurnEvent::Content { digest: skill.digest.clone(), bytes: skill.text.clone().into() }).await;
        }
    }

    /// Closes whatever is open.
    pub async fn close(mut self, ending: Result<TurnStatus>) -> Outcome {
        self.end_words().await;
        while let Some((key, _)) = self.open_calls.first().cloned() {
            self.result(&key, ToolOutput::unanswered()).await;
        }
        let status = match ending {
            Ok(status) => status,
            Err(error) => {
                self.send(TurnEvent::Stored(Event::Error(error))).await;
                TurnStatus::Error
            }
        };
        if status == TurnStatus::Completed && !self.answered {
            self.notice("The agent gave an empty answer. Retry, or word the message another way.").await;
        }
        let duration_ms = u64::try_from(self.started.elapsed().as_millis()).unwrap_or(u64::MAX);
        Outcome::new(status, Receipt { duration_ms, ..as_observed(self.receipt) })
    }

    fn open_call(&self, key: &str) -> Option<&ToolCall> {
        self.open_calls.iter().find(|(open, _)| open == key).map(|(_, call)| call)
    }

    async fn send(&mut self, event: TurnEvent) {
        // The outcome still counts when nobody listens.
        if std::mem::take(&mut self.receipt_changed) {
            let _ = self.events.send(TurnEvent::Receipt(as_observed(self.receipt.clone()))).await;
        }
        let _ = self.events.send(event).await;
    }
}

/// A delegated turn's receipt, in which a skill that was not seen to reach the program was not used.
pub fn as_observed(mut receipt: Receipt) -> Receipt {
    for skill in receipt.skills.iter_mut().filter(|skill| skill.delivery.is_none() && skill.used != SkillUse::Read) {
        (skill.used, skill.tokens) = (SkillUse::Unread, 0);
    }
    Receipt { delegated: true, ..receipt }
}
