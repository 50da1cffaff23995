//! One request and its streamed answer.

use std::time::{Duration, Instant};

use futures::StreamExt;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::fault::{Fault, Refusal};
use super::frames::{frames, within};
use super::service::Service;
use crate::formats::{self, Output};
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
    /// Whether any output was passed on, after which trying again would double it.
    pub has_output: bool,
}

impl Exchange<'_> {
    pub async fn run(&mut self, body: &Value) -> Result<Ending, Fault> {
        let request = self.service.request(Method::POST, self.service.chat_url(self.model_name)).json(body);
        let mut frames = frames(send(request, self.stall).await?, self.service.provider, self.stall);
        let mut decoder = formats::decoder(self.service.provider);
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
                text => decoder.frame(&parse(text)?, &mut output),
            }
            within(output.bytes, MAX_ANSWER_BYTES, "an answer")?;
            if output.calls > MAX_CALLS_PER_ANSWER {
                return Err(Fault::TooLarge(format!("{MAX_CALLS_PER_ANSWER} tool calls in an answer")));
            }
            self.pass_on(&mut output).await;
            if let Some(reason) = output.failure.take() {
                return Err(Fault::Refused(Refusal::ended_with(reason)));
            }
            if output.bytes > written {
                last_output = Instant::now();
            }
        }
        decoder.finish(&mut output);
        let ending = output.ending.or(output.closed.then_some(Ending::Complete)).ok_or(Fault::Cut)?;
        self.pass_on(&mut output).await;
        Ok(ending)
    }

    async fn pass_on(&mut self, output: &mut Output) {
        for event in output.events.drain(..) {
            self.has_output |= !matches!(event, ModelEvent::Usage(_));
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
