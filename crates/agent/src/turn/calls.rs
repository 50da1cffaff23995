//! Running the calls of one answer.

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use skilldock_base::sha256_hex;
use skilldock_protocol::{Event, TASK, ToolCall, ToolResult};
use tracing::Instrument;

use super::images::NO_IMAGES;
use super::skills::SkillRead;
use super::{Run, TurnEvent};
use crate::arguments::repaired;
use crate::{RequestedCall, ToolOutput};

impl Run {
    /// Each call comes with the number of the answer's `blocks` that came before it.
    pub(super) async fn run_calls(&mut self, requested: Vec<(RequestedCall, u32)>, blocks: u32, step: u32) {
        let mut calls = Vec::new();
        for (RequestedCall { id, name, mut arguments, replay }, blocks_before) in requested {
            if let Some(tool) = self.tools.iter().find(|tool| tool.name == name) {
                arguments = repaired(arguments, &tool.parameters);
            }
            let (call_id, blocks_after) = (self.call_ids.claim(id), blocks - blocks_before);
            calls.push(ToolCall { call_id, name, arguments, step, blocks_after, for_skill: false, replay });
        }
        for together in calls.chunk_by(|one, next| one.name == TASK && next.name == TASK) {
            self.run_together(together).await;
        }
    }

    /// Only subagents run side by side, since any other call may depend on the one before it.
    pub(super) async fn run_together(&mut self, calls: &[ToolCall]) {
        let mut running = FuturesUnordered::new();
        for call in calls {
            self.record.store(Event::ToolCall(call.clone())).await;
            running.push(self.output_of(call).map(move |output| (call, output)));
        }
        while let Some((call, output)) = running.next().await {
            self.end_call(call, output).await;
        }
    }

    async fn end_call(&mut self, call: &ToolCall, mut output: ToolOutput) {
        if let Some(skill) = output.skill_read.clone().filter(|_| output.ok) {
            self.note_read(SkillRead { call_id: call.call_id.clone(), skill, bytes: output.text.len() }).await;
        }
        let images = self.keep_images(std::mem::take(&mut output.images)).await;
        let are_unseen = !images.is_empty() && self.images_from_seq == NO_IMAGES;
        self.record.store(Event::ToolResult(ToolResult { images, ..output.into_result(call.call_id.clone()) })).await;
        if are_unseen && !self.plan.model.supports_images(&self.plan.model_name) {
            self.withdraw_images().await;
        }
    }

    /// Gives their digests.
    async fn keep_images(&mut self, images: Vec<Vec<u8>>) -> Vec<String> {
        let mut digests = Vec::new();
        for bytes in images {
            let digest = sha256_hex(&bytes);
            self.attachments.add(digest.clone(), bytes.clone());
            self.record.send(TurnEvent::Content { digest: digest.clone(), bytes }).await;
            digests.push(digest);
        }
        digests
    }

    fn output_of(&self, call: &ToolCall) -> BoxFuture<'static, ToolOutput> {
        let refuse = |text: String| std::future::ready(ToolOutput::refusal(text)).boxed();
        if !self.offers(&call.name) && !self.written_tools.contains(&call.name) {
            return refuse(format!("There is no tool named \"{}\".", call.name));
        }
        if !call.arguments.is_object() {
            return refuse("The arguments were not a valid JSON object. Call the tool again with one.".to_owned());
        }
        let (context, toolbox) = (self.record.call_context(&call.call_id), self.plan.toolbox.clone());
        let (call, cancel) = (call.clone(), self.cancel.clone());
        // Never the arguments or the result, which may hold a person's text.
        let span = tracing::info_span!("tool_call", tool = call.name, step = call.step);
        let work = async move {
            let output = cancel.run_until_cancelled(toolbox.call(&call, &context)).await;
            let output = output.unwrap_or_else(ToolOutput::stopped);
            tracing::debug!(ok = output.ok, "the call ended");
            output
        };
        work.instrument(span).boxed()
    }
}
