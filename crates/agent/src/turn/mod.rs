//! The loop of one turn: ask the model, run its calls, ask again.

mod answer;
mod call_ids;
mod calls;
mod images;
mod record;
mod request;
mod room;
mod skills;
mod summary;
mod tools;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use skilldock_protocol::{
    ApiError, ApprovalRequest, ErrorCode, Event, Outcome, Receipt, ThinkingLevel, Turn, TurnStatus, Usage,
};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use self::answer::Purpose;
pub use self::call_ids::CallIds;
use self::record::Record;
use self::room::Room;
use self::skills::SkillRead;
use crate::items::Attachments;
use crate::{Ending, Model, ModelFailure, READ_SKILL, ToolSpec, Toolbox, TurnSkills, Verdict};

/// All that one turn needs in order to run.
pub struct TurnPlan {
    pub model: Arc<dyn Model>,
    pub model_name: String,
    pub thinking: ThinkingLevel,
    /// False when the config says that the model takes no tools.
    pub supports_tools: bool,
    pub system_prompt: String,
    pub skills: TurnSkills,
    /// The content of the images and files in `turns`, by digest. A file's is UTF-8.
    pub attachments: HashMap<String, Vec<u8>>,
    /// The size of the model's context, where that is known.
    pub context_tokens: Option<u32>,
    /// The history. The last is the turn to answer, with no blocks.
    pub turns: Vec<Turn>,
    pub toolbox: Arc<dyn Toolbox>,
    /// Where the attached files are for the tools.
    pub attachment_folder: Option<PathBuf>,
    pub max_steps: u32,
    /// The turn ends once the model has read a skill.
    pub ends_at_skill: bool,
    pub steering: Steering,
}

/// Messages that wait to join the running turn, each with its `seq`.
pub type Steering = Arc<parking_lot::Mutex<Vec<(u64, String)>>>;

/// What a running turn reports to its session.
#[derive(Debug)]
pub enum TurnEvent {
    /// A request that is about to go out, exactly as it will. It holds no secret.
    Request {
        url: String,
        body: Value,
    },
    /// The answer says whether the call may go ahead.
    Approval(ApprovalRequest, oneshot::Sender<Verdict>),
    ToolOutput {
        call_id: String,
        delta: String,
    },
    /// Content that a later event refers to by this digest.
    Content {
        digest: String,
        bytes: Vec<u8>,
    },
    TextDelta(String),
    ThinkingDelta(String),
    Progress(String),
    /// The receipt so far, which is what a crash would leave.
    Receipt(Receipt),
    Stored(Event),
}

/// Runs a turn to its end, of which failure and cancellation are ordinary kinds.
/// The caller reads `events` meanwhile, and makes `TurnStarted` and `TurnSettled` itself.
pub async fn run_turn(mut plan: TurnPlan, events: mpsc::Sender<TurnEvent>, cancel: CancellationToken) -> Outcome {
    let started = Instant::now();
    let tools = plan.toolbox.specs();
    let mut run = Run {
        call_ids: CallIds::new(&plan.turns),
        record: Record::new(std::mem::take(&mut plan.turns), events),
        prompt_sections: plan.toolbox.prompt_sections(!tools.is_empty()),
        tools,
        written_tools: Vec::new(),
        reads: Vec::new(),
        usage: None,
        cost_usd: None,
        context_tokens: 0,
        attachments: Attachments::new(std::mem::take(&mut plan.attachments), plan.attachment_folder.take()),
        images_from_seq: 0,
        room: Room::default(),
        reached_step_limit: false,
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
    Outcome {
        reached_step_limit: run.reached_step_limit,
        ..Outcome::new(status, Receipt { duration_ms, ..run.receipt() })
    }
}

struct Run {
    plan: TurnPlan,
    cancel: CancellationToken,
    record: Record,
    call_ids: CallIds,
    /// Those on offer.
    tools: Vec<ToolSpec>,
    /// Those that are left to a model without tool calls.
    written_tools: Vec<String>,
    /// The same for every step, since a change would cost the provider's cache and void signed thinking.
    prompt_sections: Vec<String>,
    reads: Vec<SkillRead>,
    usage: Option<Usage>,
    cost_usd: Option<f64>,
    /// What the last request and its answer filled.
    context_tokens: u64,
    attachments: Attachments,
    /// The model gets the images of this turn and later ones.
    images_from_seq: u64,
    room: Room,
    reached_step_limit: bool,
}

impl Run {
    async fn prepare(&mut self) {
        if !self.plan.supports_tools || !self.plan.model.supports_tools(&self.plan.model_name) {
            self.withdraw_tools().await;
        } else if !self.offers(READ_SKILL) {
            self.inline_skills(&format!("This agent may not use {READ_SKILL}")).await;
        }
        self.limit_tools().await;
        if !self.plan.model.supports_images(&self.plan.model_name) {
            self.withdraw_images().await;
        }
        self.run_skill_commands().await;
        self.recall_measure();
    }

    async fn steps(&mut self) -> Result<TurnStatus, ApiError> {
        let mut step = 0;
        while step < self.plan.max_steps {
            if self.plan.ends_at_skill && !self.reads.is_empty() {
                return Ok(TurnStatus::Completed);
            }
            let steering = std::mem::take(&mut *self.plan.steering.lock());
            for (message_seq, text) in steering {
                self.record.store(Event::TurnSteered { message_seq, text }).await;
            }
            let request = self.fitted_request().await;
            if self.cancel.is_cancelled() {
                return Ok(TurnStatus::Interrupted);
            }
            if let Some(error) = self.why_too_long(&request) {
                if self.shrink(&request).await || self.cancel.is_cancelled() {
                    continue;
                }
                return Err(error);
            }
            let answer = self.ask(&request, Purpose::Reply).await;
            if let Some(usage) = &answer.usage {
                self.context_tokens = usage.input_tokens.saturating_add(usage.output_tokens);
                self.room.measured = Some((usage.input_tokens, request.estimated_tokens()));
            }
            let has_text = answer.has_text();
            let ending = match answer.ending {
                None => return Ok(TurnStatus::Interrupted),
                Some(Ok(ending)) => ending,
                Some(Err(ModelFailure::Failed(error))) => {
                    let may_shrink = error.code == ErrorCode::ContextOverflow && !has_text;
                    if may_shrink && (self.shrink(&request).await || self.cancel.is_cancelled()) {
                        continue;
                    }
                    return Err(error);
                }
                Some(Err(ModelFailure::ImagesRefused { service_said })) => {
                    self.follow_image_refusal(&service_said).await;
                    continue;
                }
                Some(Err(ModelFailure::SchemaRefused { tools, service_said })) => {
                    self.withdraw_refused_tools(&tools, &service_said).await;
                    continue;
                }
                Some(Err(ModelFailure::ToolsRefused)) if self.tools.is_empty() => {
                    let message = "The model refused tools, though it was offered none. Choose another model.";
                    return Err(ApiError::new(ErrorCode::ModelError, message));
                }
                Some(Err(ModelFailure::ToolsRefused)) => {
                    self.withdraw_tools().await;
                    continue;
                }
            };
            if let Some(message) = ending_notice(ending, has_text || !answer.calls.is_empty()) {
                let reason = answer.stop_reason.map(|reason| format!(" It said: {reason}")).unwrap_or_default();
                self.record.notice(format!("{message}{reason}")).await;
            }
            // The last call of an answer that was cut may lack part of its arguments.
            if answer.calls.is_empty() || ending != Ending::Complete {
                return Ok(TurnStatus::Completed);
            }
            // So that a crash from here on still leaves what was spent.
            self.record.send(TurnEvent::Receipt(self.receipt())).await;
            self.run_calls(answer.calls, answer.blocks, step).await;
            if self.cancel.is_cancelled() {
                return Ok(TurnStatus::Interrupted);
            }
            step += 1;
        }
        self.reached_step_limit = true;
        self.record.notice(format!("The turn stopped at its limit of {step} steps.")).await;
        Ok(TurnStatus::Completed)
    }

    fn receipt(&self) -> Receipt {
        let receipt = self.skills_receipt();
        let (mut usage, mut cost_usd) = (self.usage.clone(), self.cost_usd);
        for (used, cost) in self.record.spent.lock().values() {
            add_usage(&mut usage, used);
            cost_usd = cost.map(|cost| cost + cost_usd.unwrap_or_default()).or(cost_usd);
        }
        Receipt { usage, cost_usd, context_tokens: self.context_tokens, ..receipt }
    }
}

/// The counts saturate, since a service may report any figure.
pub fn add_usage(total: &mut Option<Usage>, usage: &Usage) {
    let total = total.get_or_insert_default();
    total.input_tokens = total.input_tokens.saturating_add(usage.input_tokens);
    total.output_tokens = total.output_tokens.saturating_add(usage.output_tokens);
    total.cached_input_tokens = total.cached_input_tokens.saturating_add(usage.cached_input_tokens);
    total.cache_write_tokens = total.cache_write_tokens.saturating_add(usage.cache_write_tokens);
    total.estimated |= usage.estimated;
}

fn ending_notice(ending: Ending, answered: bool) -> Option<&'static str> {
    match ending {
        Ending::Complete if answered => None,
        Ending::Complete => Some("The model gave an empty answer. Retry, or word the message another way."),
        Ending::OutputLimit => Some("The answer was cut off at the model's output limit. Ask it to go on."),
        Ending::ContentFilter => Some("The answer was stopped by the service's content filter."),
    }
}
