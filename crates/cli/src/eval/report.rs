//! An eval as a table, and as JSON.

use std::collections::BTreeSet;
use std::io::{self, Write};

use console::{Alignment, pad_str};
use serde_json::{Value, json};
use skilldock_protocol::Eval;
use skilldock_viewmodel::evals::{remarks, run_label, trigger_sentence, verdict_sentence};
use skilldock_viewmodel::format::estimated_cost;

use crate::output::{BOLD, DIM, WARNING, counted, plain};

const NAME_WIDTH: usize = 44;
const LISTED: usize = 5;

/// Each cause once.
fn errors(eval: &Eval) -> BTreeSet<&str> {
    let ungraded = eval.runs.iter().flat_map(|run| &run.grades).filter(|grade| grade.counted().is_none());
    let failed = eval.runs.iter().filter_map(|run| run.error.as_deref());
    failed.chain(ungraded.map(|grade| grade.evidence.as_str())).collect()
}

pub fn json(eval: &Eval) -> Value {
    json!({
        "skill": eval.plan.skill,
        "digest": eval.plan.digest,
        "results": eval.results,
        "triggers": eval.triggers,
        "runs": eval.runs.len(),
        "plannedRuns": eval.plan.total_runs,
        "costUsd": eval.plan.estimated_cost_usd.map(|_| eval.cost_usd),
        "notes": eval.plan.notes.iter().chain(&eval.halt).map(String::as_str).chain(errors(eval)).collect::<Vec<_>>(),
    })
}

pub fn table(out: &mut dyn Write, eval: &Eval) -> io::Result<()> {
    let name = |text: &str| pad_str(&plain(text), NAME_WIDTH, Alignment::Left, Some("…")).into_owned();
    for result in &eval.results {
        writeln!(out, "{DIM}{}  {:>15}  {:>15}{DIM:#}", name("Case"), result.arm.label(), result.baseline.label())?;
        for case in &result.cases {
            let prompt = eval.plan.cases.iter().find(|it| it.id == case.id).map_or("", |it| &it.prompt);
            let (own, base) = (case.pass_rate * 100.0, case.baseline_pass_rate * 100.0);
            writeln!(out, "{}  {own:>14.0}%  {base:>14.0}%", name(&format!("{} {prompt}", case.id)))?;
        }
        writeln!(out, "\n{BOLD}{}{BOLD:#}", plain(&verdict_sentence(result)))?;
        remarks(result).iter().try_for_each(|remark| writeln!(out, "{remark}"))?;
        if !result.always_passed.is_empty() {
            writeln!(out, "{} passed in both arms every time:", counted(result.always_passed.len(), "assertion"))?;
            result.always_passed.iter().take(LISTED).try_for_each(|it| writeln!(out, "  {}", plain(it)))?;
            if result.always_passed.len() > LISTED {
                writeln!(out, "  and {} more", result.always_passed.len() - LISTED)?;
            }
        }
        writeln!(out)?;
    }
    for (model, result) in eval.triggers.iter().enumerate() {
        for (number, query) in eval.plan.queries.iter().enumerate() {
            let runs = eval.runs.iter().filter(|run| (run.model, run.case) == (model, number));
            let labels: Vec<String> = runs.map(|run| run_label(eval, run).0).collect();
            writeln!(out, "{}  {}", name(&query.query), plain(&labels.join(", ")))?;
        }
        writeln!(out, "\n{BOLD}{}{BOLD:#}\n", plain(&trigger_sentence(result)))?;
    }
    for error in errors(eval).iter().take(LISTED) {
        writeln!(out, "{WARNING}error{WARNING:#} {}", plain(error))?;
    }
    let cost = eval.plan.estimated_cost_usd.map(|_| format!(", for {}", estimated_cost(eval.cost_usd)));
    writeln!(out, "{} of {} made{}.", eval.runs.len(), counted(eval.plan.total_runs, "run"), cost.unwrap_or_default())
}
