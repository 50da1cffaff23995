//! Running the calls of one answer.

use skilldock_base::sha256_hex;
use skilldock_protocol::{Event, ToolCall, ToolResult};
use tracing::Instrument;

use super::images::NO_IMAGES;
use super::skills::SkillRead;
use super::{Run, TurnEvent};
use crate::arguments::repaired;
use crate::{RequestedCall, ToolOutput};

impl Run {
    /// Each call comes with the number of the answer's `blocks` that came before it.
    pub(super) async fn run_calls(&mut self, requested: Vec<(RequestedCall, u32)>, blocks: u32, step: u32) {
        for (RequestedCall { id, name, mut arguments, replay }, blocks_before) in requested {
            if let Some(tool) = self.tools.iter().find(|tool| tool.name == name) {
                arguments = repaired(arguments, &tool.parameters);
            }
            let (call_id, blocks_after) = (self.call_ids.claim(id), blocks - blocks_before);
            self.run_call(ToolCall { call_id, name, arguments, step, blocks_after, for_skill: false, replay }).await;
        }
    }

    pub(super) async fn run_call(&mut self, call: ToolCall) {
        self.record.store(Event::ToolCall(call.clone())).await;
        let mut output = self.output_of(&call).await;
        if let Some(skill) = output.skill_read.clone().filter(|_| output.ok) {
            self.note_read(SkillRead { call_id: call.call_id.clone(), skill, bytes: output.text.len() }).await;
        }
        let images = self.keep_images(std::mem::take(&mut output.images)).await;
        let are_unseen = !images.is_empty() && self.images_from_seq == NO_IMAGES;
        self.record.store(Event::ToolResult(ToolResult { images, ..output.into_result(call.call_id) })).await;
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

    async fn output_of(&self, call: &ToolCall) -> ToolOutput {
        if !self.offers(&call.name) && !self.written_tools.contains(&call.name) {
            let why = self.plan.toolbox.restriction().map(|why| format!(" {why}")).unwrap_or_default();
            return ToolOutput::refusal(format!("There is no tool named \"{}\".{why}", call.name));
        }
        if !call.arguments.is_object() {
            return ToolOutput::refusal("The arguments were not a valid JSON object. Call the tool again with one.");
        }
        let context = self.record.call_context(&call.call_id);
        // Never the arguments or the result, which may hold a person's text.
        let span = tracing::info_span!("tool_call", tool = call.name, step = call.step);
        let output = tokio::select! {
            biased;
            () = self.cancel.cancelled() => ToolOutput::stopped(),
            output = self.plan.toolbox.call(call, &context).instrument(span.clone()) => output,
        };
        span.in_scope(|| tracing::debug!(ok = output.ok, "the call ended"));
        output
    }
}
