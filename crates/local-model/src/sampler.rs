//! Picks each token: nearly always the likeliest, but not one that keeps a loop going.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

const TEMPERATURE: f32 = 0.2;
/// A token is never picked if it is less likely than this share of the likeliest.
const MIN_SHARE: f32 = 0.1;
const REPEAT_PENALTY: f32 = 1.1;
const REPEAT_WINDOW: usize = 64;
/// Repeating up to this many tokens in a row is normal, as in names and code.
const FREE_RUN: usize = 10;
const RUN_PENALTY_PER_TOKEN: f32 = 1.0;

/// `written` is the answer so far. Gives none when the logits are not numbers.
pub fn pick(mut logits: Vec<f32>, written: &[u32]) -> Option<u32> {
    if !logits.iter().all(|logit| logit.is_finite()) {
        return None;
    }
    for &token in written.iter().rev().take(REPEAT_WINDOW).collect::<HashSet<_>>() {
        let logit = &mut logits[token as usize];
        *logit = (*logit / REPEAT_PENALTY).min(*logit * REPEAT_PENALTY);
    }
    if let Some((run, next)) = longest_repeat(written) {
        logits[next as usize] -= run.saturating_sub(FREE_RUN) as f32 * RUN_PENALTY_PER_TOKEN;
    }

    let best = logits.iter().copied().fold(f32::MIN, f32::max);
    let floor = best + TEMPERATURE * MIN_SHARE.ln();
    let likely = (0..).zip(logits).filter(|&(_, logit)| logit >= floor);
    let weights: Vec<(u32, f32)> = likely.map(|(token, logit)| (token, ((logit - best) / TEMPERATURE).exp())).collect();
    let chance = RandomState::new().hash_one(written.len()) as f32 / u64::MAX as f32;
    let mut left = chance * weights.iter().map(|(_, weight)| weight).sum::<f32>();
    let picked = weights.iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    picked.or(weights.last()).map(|&(token, _)| token)
}

/// How many of the last tokens were written once before, and which token followed them then.
fn longest_repeat(written: &[u32]) -> Option<(usize, u32)> {
    let run = |end: usize| written[..end].iter().rev().zip(written.iter().rev()).take_while(|(a, b)| a == b).count();
    (1..written.len()).map(|end| (run(end), written[end])).max()
}
