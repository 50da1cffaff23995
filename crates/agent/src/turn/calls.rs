//! Running the calls of one answer.

use skilldock_protocol::{Event, ToolCall, estimate_tokens};

use super::Run;
use crate::{RequestedCall, ToolOutput};

/// A text that a tool read from a skill.
pub(super) struct SkillRead {
    pub call_id: String,
    pub skill_id: String,
    pub tokens: u32,
}

impl Run {
    pub(super) async fn run_calls(&mut self, requested: Vec<RequestedCall>, step: u32) {
        for RequestedCall { id, name, arguments, replay } in requested {
            let call = ToolCall { call_id: self.call_ids.claim(id), name, arguments, step, blocks_after: 0, replay };
            self.record.store(Event::ToolCall(call.clone())).await;
            let mut output = self.output_of(&call).await;
            if let Some(skill_id) = output.skill_read.take().filter(|_| output.ok) {
                let tokens = estimate_tokens(output.text.len() as u64);
                self.reads.push(SkillRead { call_id: call.call_id.clone(), skill_id, tokens });
            }
            self.record.store(Event::ToolResult(output.into_result(call.call_id))).await;
        }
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
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => ToolOutput::stopped(),
            output = self.plan.toolbox.call(call, &context) => output,
        }
    }
}
