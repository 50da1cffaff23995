//! One request and its streamed answer.

use std::time::{Duration, Instant};

use futures::StreamExt;
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::fault::Fault;
use super::frames::{frames, within};
use super::refusal::Refusal;
use super::service::Service;
use crate::formats::{Failure, Output, WireFormat};
use crate::limits::{KEEP_ALIVE_STALLS, MAX_ANSWER_BYTES, MAX_CALLS_PER_ANSWER};
use crate::{Ending, ModelEvent};

pub(super) async fn send(request: RequestBuilder, stall: Duration) -> Result<Response, Fault> {
    let response = timeout(stall, request.send()).await.map_err(|_| Fault::Stalled(stall))??;
    if response.status().is_success() {
        Ok(response)
    } else {
        Err(Fault::Refused(Refusal::read(response, stall).await))
    }
}

pub(super) struct Exchange<'a> {
    pub service: &'a Service,
    pub model_name: &'a str,
    pub stall: Duration,
    pub events: &'a mpsc::Sender<ModelEvent>,
    /// What to tell the person once the request proves to be accepted.
    pub notice: Option<String>,
    pub passed: Passed,
}

/// How much of an answer was passed on, which trying again would double.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum Passed {
    Nothing,
    Thinking,
    Answer,
}

impl Exchange<'_> {
    pub async fn run(&mut self, format: &dyn WireFormat, body: &Value) -> Result<Ending, Fault> {
        let request = self.service.post(&format.chat_path(self.model_name), body);
        let request =
            format.headers_for(body).iter().fold(request, |request, &(name, value)| request.header(name, value));
        let mut frames = frames(send(request, self.stall).await?, format.dialect().streams_lines, self.stall);
        let mut decoder = format.decoder();
        let mut output = Output::new(self.service.origin(self.model_name));
        let patience = self.stall.saturating_mul(KEEP_ALIVE_STALLS);
        let mut last_output = Instant::now();
        while !output.closed {
            let next = match patience.checked_sub(last_output.elapsed()) {
                Some(left) => timeout(left, frames.next()).await.ok(),
                None => None,
            };
            let text = match next.unwrap_or(Some(Err(Fault::Stalled(patience)))) {
                Some(Ok(text)) => text,
                // Only the usage or the closing mark is lost.
                Some(Err(Fault::Cut | Fault::Stalled(_))) if output.ending.is_some() => break,
                Some(Err(fault)) => return Err(fault),
                None => break,
            };
            let written = output.bytes;
            match text.trim() {
                "" => {}
                "[DONE]" => output.closed = true,
                text => decoder.frame(&parse(text)?, &mut output).map_err(|_| Fault::Malformed)?,
            }
            within(output.bytes, MAX_ANSWER_BYTES, "an answer")?;
            if output.calls > MAX_CALLS_PER_ANSWER {
                return Err(Fault::TooLarge(format!("{MAX_CALLS_PER_ANSWER} tool calls in an answer")));
            }
            self.pass_on(&mut output).await;
            match output.failure.take() {
                Some(Failure::Final(reason)) => return Err(Fault::Refused(Refusal::ended_with(reason))),
                Some(Failure::Slip(reason)) => return Err(Fault::Slipped(reason)),
                None => {}
            }
            if output.bytes > written {
                last_output = Instant::now();
            }
        }
        output.flush();
        decoder.finish(&mut output);
        let ending = output.ending.or(output.closed.then_some(Ending::Complete)).ok_or(Fault::Cut)?;
        self.pass_on(&mut output).await;
        Ok(ending)
    }

    async fn pass_on(&mut self, output: &mut Output) {
        for event in output.events.drain(..) {
            let passed = match event {
                ModelEvent::Usage(_) => Passed::Nothing,
                ModelEvent::Thinking(_) | ModelEvent::ThinkingEnd(_) => Passed::Thinking,
                _ => Passed::Answer,
            };
            self.passed = self.passed.max(passed);
            if let Some(notice) = self.notice.take_if(|_| passed > Passed::Nothing) {
                self.tell(ModelEvent::Notice(notice)).await;
            }
            self.tell(event).await;
        }
    }

    pub async fn tell(&self, event: ModelEvent) {
        // A caller that stops listening drops this future too.
        let _ = self.events.send(event).await;
    }
}

fn parse(text: &str) -> Result<Value, Fault> {
    let frame =
        serde_json::from_str(text).map_err(|error| if error.is_eof() { Fault::Cut } else { Fault::Malformed })?;
    Refusal::in_frame(&frame).map_or(Ok(frame), |refusal| Err(Fault::Refused(refusal)))
}
