//! One request to the model, from its deltas to stored events.

use serde_json::Value;
use skilldock_protocol::{Event, Usage, estimate_tokens};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::record::Record;
use super::{Run, TurnEvent, add_usage};
use crate::{Ending, ModelEvent, ModelFailure, ModelRequest, RequestedCall, written_call};

const EVENTS_IN_FLIGHT: usize = 64;
const MAX_REASON_CHARS: usize = 500;

#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// An answer that is a written call counts as that call, and not as text.
    Reply,
    /// For the turn's own use. The person sees this line of progress, and none of the words.
    Aside(&'a str),
}

#[derive(Default)]
pub(super) struct Answer {
    /// None when it was stopped.
    pub ending: Option<Result<Ending, ModelFailure>>,
    /// Each with the number of blocks that came before it.
    pub calls: Vec<(RequestedCall, u32)>,
    /// How many texts and thoughts were stored.
    pub blocks: u32,
    pub text: String,
    /// The provider's words on why it stopped.
    pub stop_reason: Option<String>,
    pub usage: Option<Usage>,
}

impl Answer {
    pub fn has_text(&self) -> bool {
        !self.text.trim().is_empty()
    }
}

impl Run {
    /// Streams one answer, and counts what it used.
    pub(super) async fn ask(&mut self, request: &ModelRequest, purpose: Purpose<'_>) -> Answer {
        let (model, cancel) = (&self.plan.model, &self.cancel);
        let (sender, receiver) = mpsc::channel(EVENTS_IN_FLIGHT);
        let mut reader = Reader {
            record: &mut self.record,
            purpose,
            written_tools: &self.written_tools,
            answer: Answer::default(),
            thinking: String::new(),
            text: String::new(),
            output_bytes: 0,
            holds_text: matches!(purpose, Purpose::Reply) && !self.written_tools.is_empty(),
        };
        let (ending, ()) =
            tokio::join!(cancel.run_until_cancelled(model.answer(request, sender)), reader.read(receiver, cancel));
        let Reader { mut answer, output_bytes, .. } = reader;
        answer.ending = ending.filter(|_| !cancel.is_cancelled());

        let has_ended = matches!(answer.ending, Some(Ok(_)));
        let output_tokens = estimate_tokens(output_bytes as u64).into();
        match &mut answer.usage {
            None if has_ended || output_bytes > 0 => {
                let input_tokens = request.estimated_tokens();
                answer.usage = Some(Usage { input_tokens, output_tokens, estimated: true, ..Usage::default() });
            }
            // The final count comes last, so an answer that broke off has only an early one.
            Some(usage) if !has_ended && usage.output_tokens < output_tokens => {
                *usage = Usage { output_tokens, estimated: true, ..*usage };
            }
            _ => {}
        }
        if let Some(usage) = &answer.usage {
            add_usage(&mut self.usage, usage);
            // Request by request, since a long prompt may have other prices.
            if let Some(cost) = model.cost(usage) {
                *self.cost_usd.get_or_insert_default() += cost;
            }
        }
        answer
    }
}

struct Reader<'a> {
    record: &'a mut Record,
    purpose: Purpose<'a>,
    written_tools: &'a [String],
    answer: Answer,
    thinking: String,
    text: String,
    output_bytes: usize,
    /// `text` has not been shown, since it may be a written call.
    holds_text: bool,
}

impl Reader<'_> {
    async fn read(&mut self, mut events: mpsc::Receiver<ModelEvent>, cancel: &CancellationToken) {
        while let Some(Some(event)) = cancel.run_until_cancelled(events.recv()).await {
            self.take(event).await;
        }
        drop(events);
        self.close_thinking(None).await;
        self.close_text(None).await;
    }

    async fn take(&mut self, event: ModelEvent) {
        let is_aside = matches!(self.purpose, Purpose::Aside(_));
        match event {
            ModelEvent::Request { url, body } => {
                self.record.send(TurnEvent::Request { url, body }).await;
                // After the request, since any event ends the line of progress before it.
                if let Purpose::Aside(progress) = self.purpose {
                    self.record.send(TurnEvent::Progress(progress.to_owned())).await;
                }
            }
            ModelEvent::Text(delta) if is_aside => {
                self.output_bytes += delta.len();
                self.answer.text.push_str(&delta);
            }
            ModelEvent::Thinking(delta) if is_aside => self.output_bytes += delta.len(),
            ModelEvent::ThinkingEnd(_) | ModelEvent::TextEnd(_) | ModelEvent::Notice(_) if is_aside => {}
            ModelEvent::Text(delta) | ModelEvent::Thinking(delta) if delta.is_empty() => {}
            ModelEvent::Text(delta) => {
                self.close_thinking(None).await;
                self.answer.text.push_str(&delta);
                self.output_bytes += delta.len();
                self.text.push_str(&delta);
                if !self.holds_text {
                    self.record.send(TurnEvent::TextDelta(delta)).await;
                } else if !written_call::may_begin(&self.text) {
                    self.release_text().await;
                }
            }
            ModelEvent::Thinking(delta) => {
                self.close_text(None).await;
                self.output_bytes += delta.len();
                self.thinking.push_str(&delta);
                self.record.send(TurnEvent::ThinkingDelta(delta)).await;
            }
            ModelEvent::TextEnd(replay) => self.close_text(Some(replay)).await,
            ModelEvent::ThinkingEnd(replay) => {
                self.close_text(None).await;
                self.close_thinking(Some(replay)).await;
            }
            ModelEvent::ToolCall(call) => {
                self.output_bytes += call.name.len() + call.arguments.to_string().len();
                self.close_thinking(None).await;
                self.close_text(None).await;
                self.answer.calls.push((call, self.answer.blocks));
            }
            ModelEvent::StopExplained(reason) => {
                self.answer.stop_reason = Some(reason.chars().take(MAX_REASON_CHARS).collect());
            }
            ModelEvent::Usage(usage) => self.answer.usage = Some(usage),
            ModelEvent::Progress(message) => {
                let message = match self.purpose {
                    Purpose::Aside(progress) => format!("{progress} {message}"),
                    Purpose::Reply => message,
                };
                self.record.send(TurnEvent::Progress(message)).await;
            }
            ModelEvent::Notice(message) => self.record.notice(message).await,
        }
    }

    async fn close_thinking(&mut self, replay: Option<Value>) {
        if !self.thinking.is_empty() || replay.is_some() {
            self.answer.blocks += 1;
            self.record.store(Event::ThinkingDone { text: std::mem::take(&mut self.thinking), replay }).await;
        }
    }

    async fn release_text(&mut self) {
        self.holds_text = false;
        self.record.send(TurnEvent::TextDelta(self.text.clone())).await;
    }

    async fn close_text(&mut self, replay: Option<Value>) {
        if self.holds_text && !self.text.is_empty() {
            match written_call::parse(&self.text, self.written_tools) {
                Some(call) => {
                    self.answer.calls.push((call, self.answer.blocks));
                    self.text.clear();
                }
                None => self.release_text().await,
            }
        }
        if !self.text.is_empty() {
            self.answer.blocks += 1;
            self.record.store(Event::TextDone { text: std::mem::take(&mut self.text), replay }).await;
        }
    }
}
