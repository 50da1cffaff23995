//! The loop of one turn: ask the model, run its calls, ask again.

mod answer;
mod call_ids;
mod record;

use std::sync::Arc;
use std::time::Instant;

use skilldock_protocol::{
    ApiError, ErrorCode, Event, Outcome, Receipt, SkillUse, ThinkingLevel, ToolCall, ToolResult, Turn, TurnStatus,
    Usage, estimate_tokens,
};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use self::call_ids::CallIds;
use self::record::Record;
use crate::limits::MAX_STEPS;
use crate::{
    Ending, Model, ModelFailure, ModelRequest, READ_SKILL, RequestedCall, ToolOutput, ToolSpec, Toolbox, TurnSkill,
    history, planned_receipt, prompt,
};

pub struct TurnPlan {
    pub model: Arc<dyn Model>,
    pub model_name: String,
    pub thinking: ThinkingLevel,
    /// False when the config says that the model takes no tools.
    pub supports_tools: bool,
    pub system_prompt: String,
    pub skills: Vec<TurnSkill>,
    pub missing_skill_ids: Vec<String>,
    /// The history. The last is the turn to answer, with no blocks.
    pub turns: Vec<Turn>,
    pub toolbox: Arc<dyn Toolbox>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TurnEvent {
    TextDelta(String),
    ThinkingDelta(String),
    Progress(String),
    Stored(Event),
}

/// Runs a turn to its end, of which failure and cancellation are ordinary kinds.
/// The caller reads `events` meanwhile, and makes `TurnStarted` and `TurnSettled` itself.
pub async fn run_turn(mut plan: TurnPlan, events: mpsc::Sender<TurnEvent>, cancel: CancellationToken) -> Outcome {
    let started = Instant::now();
    let mut run = Run {
        call_ids: CallIds::new(&plan.turns),
        record: Record::new(std::mem::take(&mut plan.turns), events),
        tools: plan.toolbox.specs(),
        reads: Vec::new(),
        usage: None,
        plan,
        cancel,
    };
    run.prepare().await;
    let status = match run.steps().await {
        Ok(status) => status,
        Err(error) => {
            run.record.store(Event::Error(error)).await;
            TurnStatus::Error
        }
    };
    let duration_ms = u64::try_from(started.elapsed().as_millis()).unwrap_or(u64::MAX);
    Outcome { status, receipt: Receipt { duration_ms, ..run.receipt() } }
}

struct Run {
    plan: TurnPlan,
    cancel: CancellationToken,
    record: Record,
    call_ids: CallIds,
    /// Those on offer.
    tools: Vec<ToolSpec>,
    /// The skill and the tokens of each text that a tool read.
    reads: Vec<(String, u32)>,
    usage: Option<Usage>,
}

impl Run {
    async fn prepare(&mut self) {
        let missing = self.plan.missing_skill_ids.join(", ");
        let message = match self.plan.missing_skill_ids.len() {
            0 => None,
            1 => Some(format!("This turn ran without the skill {missing}, which is no longer on disk.")),
            _ => Some(format!("This turn ran without the skills {missing}, which are no longer on disk.")),
        };
        if let Some(message) = message {
            self.record.notice(message).await;
        }
        if !self.plan.supports_tools || !self.plan.model.supports_tools(&self.plan.model_name) {
            self.withdraw_tools().await;
        } else if !self.offers(READ_SKILL) {
            self.inline_skills(&format!("This agent may not use {READ_SKILL}")).await;
        }
    }

    async fn steps(&mut self) -> Result<TurnStatus, ApiError> {
        let mut step = 0;
        while step < MAX_STEPS {
            let request = self.request();
            let answer = answer::stream(self.plan.model.as_ref(), &request, &mut self.record, &self.cancel).await;
            self.add_usage(answer.usage);
            let ending = match answer.ending {
                None => return Ok(TurnStatus::Interrupted),
                Some(Ok(ending)) => ending,
                Some(Err(ModelFailure::Failed(error))) => return Err(error),
                Some(Err(ModelFailure::ToolsRefused)) if self.tools.is_empty() => {
                    let message = "The model refused tools, though it was offered none. Choose another model.";
                    return Err(ApiError::new(ErrorCode::ModelError, message));
                }
                Some(Err(ModelFailure::ToolsRefused)) => {
                    self.withdraw_tools().await;
                    continue;
                }
            };
            if let Some(message) = ending_notice(ending, answer.has_text || !answer.calls.is_empty()) {
                self.record.notice(message.to_owned()).await;
            }
            // The last call of an answer that was cut may lack part of its arguments.
            if answer.calls.is_empty() || ending != Ending::Complete {
                return Ok(TurnStatus::Completed);
            }
            self.run_calls(answer.calls, step).await;
            if self.cancel.is_cancelled() {
                return Ok(TurnStatus::Interrupted);
            }
            step += 1;
        }
        let message = format!("The turn stopped at its limit of {MAX_STEPS} steps. Send a message to go on.");
        self.record.notice(message).await;
        Ok(TurnStatus::Completed)
    }

    fn request(&self) -> ModelRequest {
        ModelRequest {
            model_name: self.plan.model_name.clone(),
            system: prompt::system_prompt(&self.plan.system_prompt, &self.plan.skills),
            messages: history::messages(self.record.turns(), !self.tools.is_empty()),
            tools: self.tools.clone(),
            thinking: self.plan.thinking,
        }
    }

    fn offers(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool.name == name)
    }

    async fn withdraw_tools(&mut self) {
        self.tools.clear();
        self.inline_skills("This model cannot call tools").await;
    }

    async fn inline_skills(&mut self, cause: &str) {
        if self.plan.skills.iter().any(|skill| !skill.inline) {
            self.plan.skills.iter_mut().for_each(|skill| skill.inline = true);
            self.record.notice(format!("{cause}, so the selected skills were inlined in the prompt.")).await;
        }
    }

    async fn run_calls(&mut self, requested: Vec<RequestedCall>, step: u32) {
        for RequestedCall { id, name, arguments, replay } in requested {
            let call = ToolCall { call_id: self.call_ids.claim(id), name, arguments, step, replay };
            self.record.store(Event::ToolCall(call.clone())).await;
            let ToolOutput { ok, text, skill_read } = self.output_of(&call).await;
            if let Some(id) = skill_read.filter(|_| ok) {
                self.reads.push((id, estimate_tokens(text.len() as u64)));
            }
            self.record.store(Event::ToolResult(ToolResult { call_id: call.call_id, ok, result: text })).await;
        }
    }

    async fn output_of(&self, call: &ToolCall) -> ToolOutput {
        let refusal = |text: String| ToolOutput { ok: false, text, skill_read: None };
        if !self.offers(&call.name) {
            return refusal(format!("There is no tool named \"{}\".", call.name));
        }
        if !call.arguments.is_object() {
            return refusal("The arguments were not a valid JSON object. Call the tool again with one.".to_owned());
        }
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => refusal("The turn was stopped before this call finished.".to_owned()),
            output = self.plan.toolbox.call(call) => output,
        }
    }

    fn add_usage(&mut self, usage: Option<Usage>) {
        let Some(usage) = usage else { return };
        let total = self.usage.get_or_insert_default();
        total.input_tokens = total.input_tokens.saturating_add(usage.input_tokens);
        total.output_tokens = total.output_tokens.saturating_add(usage.output_tokens);
        total.cached_input_tokens = total.cached_input_tokens.saturating_add(usage.cached_input_tokens);
        total.estimated |= usage.estimated;
    }

    fn receipt(self) -> Receipt {
        let mut receipt = planned_receipt(&self.plan.skills, &self.plan.missing_skill_ids);
        for (id, tokens) in self.reads {
            if let Some(skill) = receipt.skills.iter_mut().find(|skill| skill.id == id) {
                skill.tokens = skill.tokens.saturating_add(tokens);
                if skill.used == SkillUse::Unread {
                    skill.used = SkillUse::Read;
                }
            }
        }
        Receipt { usage: self.usage, ..receipt }
    }
}

fn ending_notice(ending: Ending, answered: bool) -> Option<&'static str> {
    match ending {
        Ending::Complete if answered => None,
        Ending::Complete => Some("The model gave an empty answer. Retry, or word the message another way."),
        Ending::OutputLimit => Some("The answer was cut off at the model's output limit. Ask it to go on."),
        Ending::ContentFilter => Some("The answer was stopped by the provider's content filter."),
    }
}
