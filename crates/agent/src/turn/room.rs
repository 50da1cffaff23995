//! Keeping requests within the model's context: first by a summary of older turns, then by clearing tool results.

use std::collections::HashSet;

use skilldock_protocol::{ApiError, Block, Compaction, ErrorCode, Event, Receipt, SkillUse, estimate_tokens};

use super::Run;
use super::images::NO_IMAGES;
use super::summary::NoSummary;
use crate::ModelRequest;
use crate::history::cleared;
use crate::limits::{COMPACT_AT_PERCENT, IMAGE_TOKENS};

/// Recent turns stay while the request is below this, which leaves room for the summary and for more turns.
const KEEP_RECENT_PERCENT: u64 = 50;
/// Well below the point at which clearing starts, since each clearing costs the provider's cache.
const CLEAR_TO_PERCENT: u64 = 60;
const WORTHWHILE_PERCENT: u64 = 10;
/// How many times its estimate the densest text takes.
const MAX_DENSITY: u64 = 2;
/// An estimate can be this far too high, so below it the service decides.
const CANNOT_FIT_PERCENT: u64 = 150;
const CLEARED_NOTICE: &str = "This turn filled the model's context, so its oldest tool results were left out of \
    later requests. They are still shown here.";

#[derive(Default)]
pub(super) struct Room {
    /// The provider's count of the last request, and the estimate of that same request.
    pub measured: Option<(u64, u64)>,
    pub cleared_calls: HashSet<String>,
    summary_failed: bool,
}

impl Room {
    /// Corrects an estimate by the last count.
    fn size(&self, estimate: u64) -> u64 {
        let size = match self.measured {
            Some((counted, estimated)) if estimate >= estimated => counted.saturating_add(estimate - estimated),
            Some((counted, estimated)) => (estimate.saturating_mul(counted) / estimated).min(estimate * MAX_DENSITY),
            None => estimate,
        };
        size.max(estimate)
    }
}

#[derive(Clone, Copy)]
enum Cause {
    NearlyFull,
    Refused,
}

struct Clearable {
    call_id: String,
    tokens: u64,
    /// The model has yet to read it.
    is_new: bool,
}

impl Run {
    /// Takes over the count of the turn before, if the same model made it.
    pub(super) fn recall_measure(&mut self) {
        let [.., previous, running] = self.record.live_turns() else { return };
        let Some(outcome) = previous.outcome.as_ref() else { return };
        if previous.model != self.plan.model_name || outcome.receipt.context_tokens == 0 {
            return;
        }
        let in_system = inlined_tokens(&self.skills_receipt());
        let shared = self.request().estimated_tokens().saturating_sub(self.tokens_of(running) + in_system);
        self.room.measured = Some((outcome.receipt.context_tokens, shared + inlined_tokens(&outcome.receipt)));
    }

    /// The next request, made smaller if it would nearly fill the context.
    pub(super) async fn fitted_request(&mut self) -> ModelRequest {
        let mut request = self.request();
        let Some(limit) = self.plan.context_tokens.map(u64::from) else { return request };
        let is_full = |room: &Room, request: &ModelRequest| {
            room.size(request.estimated_tokens()) > share(limit, COMPACT_AT_PERCENT)
        };
        if is_full(&self.room, &request) && self.compact(&request, limit, Cause::NearlyFull).await {
            request = self.request();
        }
        if is_full(&self.room, &request) && self.clear_results(&request, limit).await {
            request = self.request();
        }
        request
    }

    /// The error for a request that is not worth sending.
    pub(super) fn why_too_long(&self, request: &ModelRequest) -> Option<ApiError> {
        let (tokens, limit) = (request.estimated_tokens(), u64::from(self.plan.context_tokens?));
        let advice = "Inline fewer skills, shorten the message or its files, or choose a model with a larger context.";
        let message = || {
            format!(
                "This request has about {tokens} tokens and the model's context is {limit}, so it was not sent. {advice}"
            )
        };
        (tokens > share(limit, CANNOT_FIT_PERCENT)).then(|| ApiError::new(ErrorCode::ContextOverflow, message()))
    }

    /// After a request was refused as too long. False when the next one would be no shorter.
    pub(super) async fn shrink(&mut self, refused: &ModelRequest) -> bool {
        let size = self.room.size(refused.estimated_tokens());
        let limit = self.plan.context_tokens.map_or(size, |known| size.min(known.into()));
        self.compact(refused, limit, Cause::Refused).await || self.clear_results(refused, limit).await
    }

    async fn compact(&mut self, request: &ModelRequest, limit: u64, cause: Cause) -> bool {
        let Some(count) = self.turns_to_summarise(request.estimated_tokens(), limit, cause) else { return false };
        let through_turn_seq = self.record.live_turns()[count - 1].seq;
        match self.summarise(count, limit).await {
            Ok(summary) => {
                self.record.store(Event::Compacted(Compaction { through_turn_seq, summary })).await;
                true
            }
            Err(NoSummary::Stopped) => false,
            Err(NoSummary::Failed(why)) => {
                self.room.summary_failed = true;
                self.record.notice(format!("The earlier turns could not be summarised, and stay whole. {why}")).await;
                false
            }
        }
    }

    /// How many of the oldest live turns, or None when a summary cannot help.
    fn turns_to_summarise(&self, whole: u64, limit: u64, cause: Cause) -> Option<usize> {
        let (running, older) = self.record.live_turns().split_last()?;
        let sizes: Vec<u64> = older.iter().map(|turn| self.tokens_of(turn)).collect();
        let (older_tokens, running_tokens) = (sizes.iter().sum::<u64>(), self.tokens_of(running));
        let mut kept = whole.saturating_sub(older_tokens);
        let least = kept.saturating_sub(self.clearable().iter().map(|result| result.tokens).sum());
        let can_fit = self.plan.context_tokens.is_none_or(|known| least < u64::from(known));
        let is_worthwhile = match cause {
            Cause::NearlyFull => {
                let after = self.room.size(kept.saturating_sub(running_tokens)) + running_tokens;
                self.room.size(whole).saturating_sub(after) >= share(limit, WORTHWHILE_PERCENT)
            }
            Cause::Refused => older_tokens >= share(running_tokens, WORTHWHILE_PERCENT),
        };
        if older.is_empty() || self.room.summary_failed || !can_fit || !is_worthwhile {
            return None;
        }
        let recent = sizes[1..].iter().rev().take_while(|&&size| {
            kept += size;
            self.room.size(kept) <= share(limit, KEEP_RECENT_PERCENT)
        });
        Some(older.len() - recent.count())
    }

    async fn clear_results(&mut self, request: &ModelRequest, limit: u64) -> bool {
        let (mut estimate, results) = (request.estimated_tokens(), self.clearable());
        let read_tokens: u64 = results.iter().filter(|result| !result.is_new).map(|result| result.tokens).sum();
        let can_wait = self.room.size(estimate) < limit && read_tokens < share(limit, WORTHWHILE_PERCENT);
        if can_wait || self.cancel.is_cancelled() {
            return false;
        }
        let mut has_cleared = false;
        for Clearable { call_id, tokens, is_new } in results {
            if self.room.size(estimate) < if is_new { limit } else { share(limit, CLEAR_TO_PERCENT) } {
                break;
            }
            estimate = estimate.saturating_sub(tokens);
            has_cleared |= self.room.cleared_calls.insert(call_id);
        }
        if has_cleared {
            self.record.notice(CLEARED_NOTICE.to_owned()).await;
        }
        has_cleared
    }

    /// The running turn's results that a note would shorten, oldest first. Skills' texts are not among them.
    fn clearable(&self) -> Vec<Clearable> {
        let blocks = self.record.live_turns().last().into_iter().flat_map(|turn| &turn.blocks);
        let calls: Vec<_> = blocks
            .filter_map(|block| match block {
                Block::Tool { call, result: Some(result), .. } => Some((call, result)),
                _ => None,
            })
            .collect();
        let last_step = calls.last().map(|(call, _)| call.step);
        let clearable = calls.into_iter().filter_map(|(call, result)| {
            let images = if self.images_from_seq == NO_IMAGES { 0 } else { result.images.len() as u64 };
            let saved = result.result.len().checked_sub(cleared(&result.result).len()).or((images > 0).then_some(0))?;
            let is_skill = self.reads.iter().any(|read| read.call_id == call.call_id);
            (!is_skill && !call.for_skill && !self.room.cleared_calls.contains(&call.call_id)).then(|| Clearable {
                call_id: call.call_id.clone(),
                tokens: u64::from(estimate_tokens(saved as u64)) + images * IMAGE_TOKENS,
                is_new: Some(call.step) == last_step,
            })
        });
        clearable.collect()
    }
}

fn share(tokens: u64, percent: u64) -> u64 {
    tokens.saturating_mul(percent) / 100
}

/// Those of the skills in the system prompt, which may differ from turn to turn.
fn inlined_tokens(receipt: &Receipt) -> u64 {
    let in_system = receipt.skills.iter().filter(|skill| skill.used == SkillUse::Inlined && !skill.lasts);
    in_system.map(|skill| u64::from(skill.tokens)).sum()
}
