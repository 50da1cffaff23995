//! What an eval's runs show.

use std::collections::BTreeMap;

use skilldock_protocol::{
    Arm, CaseResult, EvalPlan, EvalResult, EvalRun, EvalVerdict, ModelChoice, RunMeans, TriggerResult,
};

use crate::statistics::{Estimate, estimate};

/// Each an arm, and its baseline.
const COMPARISONS: [(Arm, Arm); 3] =
    [(Arm::With, Arm::Without), (Arm::Inlined, Arm::Without), (Arm::With, Arm::Earlier)];

pub(crate) fn cost_of(run: &EvalRun) -> f64 {
    run.cost_usd.unwrap_or(0.0) + run.other_cost_usd
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

pub(crate) fn results(plan: &EvalPlan, runs: &[EvalRun]) -> Vec<EvalResult> {
    let arms = plan.request.arms();
    let comparisons = COMPARISONS.into_iter().filter(|(arm, baseline)| arms.contains(arm) && arms.contains(baseline));
    let models = 0..plan.request.models.len();
    comparisons.flat_map(|pair| models.clone().map(move |model| compare(plan, runs, model, pair))).collect()
}

/// An assertion counts only where both arms have a grade for it, so that an error favours neither.
fn compare(plan: &EvalPlan, runs: &[EvalRun], model: usize, (arm, baseline): (Arm, Arm)) -> EvalResult {
    let sides =
        [arm, baseline].map(|arm| runs.iter().filter(|run| (run.model, run.arm) == (model, arm)).collect::<Vec<_>>());
    let (mut cases, mut always_passed) = (Vec::new(), Vec::new());
    // For each case that only one arm has grades for: the least and the most that its difference could be.
    let (mut left_out, mut unknown) = (Vec::new(), Vec::new());
    for (number, case) in plan.cases.iter().enumerate() {
        let own = sides.each_ref().map(|side| side.iter().filter(|run| run.case == number).collect::<Vec<_>>());
        let rate = |side: usize, place: usize| {
            mean(own[side].iter().filter_map(|run| run.grades.get(place)?.counted()).map(f64::from))
        };
        let mut pairs = Vec::new();
        for (place, assertion) in case.assertions.iter().enumerate() {
            let pair = rate(0, place).zip(rate(1, place));
            always_passed.extend((pair == Some((1.0, 1.0))).then(|| format!("{}: {assertion}", case.id)));
            pairs.extend(pair);
        }
        let rates = mean(pairs.iter().map(|pair| pair.0)).zip(mean(pairs.iter().map(|pair| pair.1)));
        if rates.is_none() && own.iter().all(|side| !side.is_empty()) {
            let [own, base] = [0, 1].map(|side| mean((0..case.assertions.len()).filter_map(|place| rate(side, place))));
            left_out.push(case.id.clone());
            unknown.extend(own.map(|rate| [rate - 1.0, rate]).or(base.map(|rate| [-rate, 1.0 - rate])));
        }
        cases.extend(rates.map(|(pass_rate, baseline_pass_rate)| CaseResult {
            id: case.id.clone(),
            pass_rate,
            baseline_pass_rate,
        }));
    }
    let differences: Vec<f64> = cases.iter().map(|case| case.pass_rate - case.baseline_pass_rate).collect();
    let Estimate { difference, interval, mut verdict, more_cases } = estimate(&differences);
    let total_with =
        |end: usize| differences.iter().copied().chain(unknown.iter().map(|range| range[end])).sum::<f64>();
    if !unknown.is_empty() && total_with(0) <= 0.0 && total_with(1) >= 0.0 {
        verdict = EvalVerdict::Inconclusive;
    }
    let more_cases = more_cases.filter(|_| runs.len() == plan.total_runs && left_out.is_empty());
    let means = sides.each_ref().map(|side| {
        let ended = || side.iter().filter(|run| run.error.is_none());
        RunMeans {
            tokens: mean(ended().map(|run| run.tokens as f64)).unwrap_or(0.0),
            duration_ms: mean(ended().map(|run| run.duration_ms as f64)).unwrap_or(0.0),
            cost_usd: mean(ended().filter_map(|run| run.cost_usd)),
        }
    });
    let choice = &plan.request.models[model];
    EvalResult {
        agent_id: choice.agent_id.to_string(),
        model: choice.label().to_owned(),
        errors: sides.iter().flatten().filter(|run| run.has_error()).count(),
        unread: sides[0].iter().filter(|run| run.error.is_none() && run.skill_used.is_none()).count(),
        arm,
        baseline,
        verdict,
        difference,
        interval,
        left_out,
        more_cases,
        cases,
        means,
        always_passed,
    }
}

pub(crate) fn triggers(plan: &EvalPlan, runs: &[EvalRun]) -> Vec<TriggerResult> {
    let of_model = |(model, choice): (usize, &ModelChoice)| {
        let mut result = TriggerResult {
            agent_id: choice.agent_id.to_string(),
            model: choice.label().to_owned(),
            ..TriggerResult::default()
        };
        let mut rivals = BTreeMap::<String, usize>::new();
        for run in runs.iter().filter(|run| run.model == model) {
            match (plan.queries[run.case].should_trigger, run.skill_used.as_ref() == Some(&plan.skill)) {
                _ if run.error.is_some() => result.errors += 1,
                (true, true) => result.hits += 1,
                (true, false) => {
                    result.misses += 1;
                    run.skill_used.iter().for_each(|rival| *rivals.entry(rival.clone()).or_default() += 1);
                }
                (false, true) => result.false_alarms += 1,
                (false, false) => result.rightly_silent += 1,
            }
        }
        result.rivals.extend(rivals);
        result.rivals.sort_by_key(|(_, wins)| std::cmp::Reverse(*wins));
        result
    };
    plan.request.models.iter().enumerate().filter(|_| plan.request.triggers).map(of_model).collect()
}
