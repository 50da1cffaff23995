//! An eval in words, for the page and the terminal.

use skilldock_protocol::{Arm, Eval, EvalPlan, EvalResult, EvalRun, EvalVerdict, TriggerResult};

use crate::format::{self, counted};

/// A difference of pass rates in percentage points, with its sign.
pub fn points(difference: f64) -> String {
    match (difference * 100.0).round() as i32 {
        0 => "0".to_owned(),
        points => format!("{points:+}"),
    }
}

pub fn verdict_label(verdict: EvalVerdict) -> &'static str {
    match verdict {
        EvalVerdict::Helps => "Helps",
        EvalVerdict::Hurts => "Hurts",
        EvalVerdict::Inconclusive => "Cannot tell",
    }
}

/// What an eval will do and cost, in words.
pub fn plan_sentence(plan: &EvalPlan) -> String {
    let cost = plan.estimated_cost_usd.map_or_else(
        || "no known price".to_owned(),
        |it| format!("roughly {}", format::estimated_cost(it).replace('~', "")),
    );
    let subject =
        if plan.request.triggers { counted(plan.queries.len(), "prompt") } else { counted(plan.cases.len(), "case") };
    format!("{} of {subject}, at {cost}.", counted(plan.total_runs, "run"))
}

/// How one arm did against its baseline, in words.
pub fn verdict_sentence(result: &EvalResult) -> String {
    let EvalResult { model, difference, interval: [low, high], .. } = result;
    let subject = match (result.arm, result.baseline) {
        (_, Arm::Earlier) => "the change since the earlier version",
        (Arm::Inlined, _) => "the inlined skill",
        _ => "the skill",
    };
    let opening = match result.verdict {
        _ if result.cases.is_empty() => {
            return format!("On {model}, no case has a grade in both arms, so there is nothing to judge.");
        }
        EvalVerdict::Helps => format!("On {model}, {subject} helps"),
        EvalVerdict::Hurts => format!("On {model}, {subject} hurts"),
        EvalVerdict::Inconclusive => format!("On {model}, we cannot tell whether {subject} helps"),
    };
    let cases = counted(result.cases.len(), "case");
    format!(
        "{opening}: {} points over {cases}, with a 95% interval of {} to {}.",
        points(*difference),
        points(*low),
        points(*high)
    )
}

/// What stands beside the verdict, a sentence each.
pub fn remarks(result: &EvalResult) -> Vec<String> {
    let [own, base] = result.means.each_ref().map(|means| {
        let (tokens, tenths) = (format::count(means.tokens as usize), (means.duration_ms / 100.0).round() as u64);
        let cost = means.cost_usd.map(|cost| format!(" for {}", format::estimated_cost(cost)));
        format!("{tokens} tokens and {}.{} s{}", tenths / 10, tenths % 10, cost.unwrap_or_default())
    });
    let spent = format!("A run {} took {own}. One {} took {base}.", result.arm.phrase(), result.baseline.phrase());
    [
        result.more_cases.map(|more| format!("About {} like these would settle it.", counted(more, "more case"))),
        (!result.cases.is_empty()).then_some(spent),
        (result.unread > 0).then(|| {
            format!("In {} that had the skill, the model was not seen to read it.", counted(result.unread, "run"))
        }),
        (result.errors > 0).then(|| {
            format!("{} had an error. What that left ungraded counts neither way.", counted(result.errors, "run"))
        }),
        (!result.left_out.is_empty()).then(|| {
            format!(
                "Errors left out {}: {}. There is no verdict if those could reverse it.",
                counted(result.left_out.len(), "case"),
                result.left_out.join(", ")
            )
        }),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// How often a model read the skill, in words.
pub fn trigger_sentence(result: &TriggerResult) -> String {
    let TriggerResult { model, hits, misses, false_alarms, rightly_silent, errors, rivals, .. } = result;
    let (wanted, unwanted) = (counted(hits + misses, "run"), counted(false_alarms + rightly_silent, "run"));
    let mut text = format!(
        "On {model}, the skill was read in {hits} of {wanted} that called for it, and in {false_alarms} of {unwanted} that did not."
    );
    text.extend(rivals.iter().map(|(rival, wins)| format!(" {rival} won {}.", counted(*wins, "run"))));
    text.extend((*errors > 0).then(|| format!(" {} had an error, which counts neither way.", counted(*errors, "run"))));
    text
}

/// A run in a word or two, and whether that is good. None for an error, or for a run that passed in part.
pub fn run_label(eval: &Eval, run: &EvalRun) -> (String, Option<bool>) {
    let graded: Vec<bool> = run.grades.iter().filter_map(|grade| grade.counted()).collect();
    let passed = graded.iter().filter(|passed| **passed).count();
    match eval.plan.queries.get(run.case).filter(|_| run.error.is_none()) {
        Some(query) => {
            let is_read = run.skill_used.as_ref() == Some(&eval.plan.skill);
            let label = match (query.should_trigger, &run.skill_used) {
                (true, _) if is_read => "Hit".to_owned(),
                (true, Some(rival)) => format!("Lost to {rival}"),
                (true, None) => "Miss".to_owned(),
                (false, _) => if is_read { "False alarm" } else { "Not read" }.to_owned(),
            };
            (label, Some(is_read == query.should_trigger))
        }
        None if graded.is_empty() => ("Error".to_owned(), None),
        None => (format!("{passed}/{}", graded.len()), (passed == 0 || passed == graded.len()).then_some(passed > 0)),
    }
}
