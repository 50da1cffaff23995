//! One eval: its progress, its verdicts, and their intervals.

use std::time::Duration;

use leptos::prelude::*;
use skilldock_protocol::{Eval, EvalAction, EvalResult, EvalVerdict, calls};
use skilldock_viewmodel::evals::{points, remarks, trigger_sentence, verdict_sentence};
use skilldock_viewmodel::format::{counted, estimated_cost};

use super::{Tests, button, grid, list};
use crate::transport::{call, call_optional};
use crate::ui::{ConfirmDialog, Confirmation, ErrorBanner, PageAction, use_serial_query};

const POLL: Duration = Duration::from_secs(1);

/// An eval as it was last loaded, and the way to act on it.
#[derive(Clone, Copy)]
pub(super) struct OpenEval {
    id: i64,
    pub eval: Memo<Option<Eval>>,
    pub action: PageAction,
    changed: Trigger,
}

impl OpenEval {
    pub fn act(self, action: EvalAction) {
        self.action.run("", call(calls::ActOnEval { id: self.id, action }), move |()| self.changed.notify());
    }
}

pub(super) fn report(tests: Tests, id: i64) -> AnyView {
    let (loaded, tick, action) = (RwSignal::new(None::<Eval>), Trigger::new(), PageAction::new());
    let request = move || {
        tick.track();
        tests.changed.track();
        call_optional(calls::LoadEval { id })
    };
    use_serial_query(request, move |answer| match answer {
        Ok(eval) => loaded.set(eval),
        Err(cause) if loaded.read_untracked().is_none() => action.error.set(Some(cause.message)),
        Err(_) => {}
    });
    let poll = set_interval_with_handle(
        move || _ = loaded.read_untracked().iter().find(|it| it.is_running).map(|_| tick.notify()),
        POLL,
    );
    on_cleanup(move || poll.into_iter().for_each(|poll| poll.clear()));
    let open = OpenEval { id, eval: Memo::new(move |_| loaded.get()), action, changed: tests.changed };

    let deleting = RwSignal::new(None);
    let confirmation = Confirmation::of(deleting, move |()| open.act(EvalAction::Delete));
    // Apart from the rest, so that a button is not drawn again under the pointer.
    let state = Memo::new(move |_| {
        let eval = open.eval.read();
        let Eval { is_running, runs, plan, .. } = eval.as_ref()?;
        let has_errors = !is_running && runs.iter().any(|run| run.has_error());
        Some((*is_running, runs.len() == plan.total_runs, has_errors, plan.request.max_cost_usd))
    });
    let buttons = move || {
        let (is_running, is_whole, has_errors, limit) = state.get()?;
        let resume = match (is_whole, limit) {
            (true, _) => "Run the errors again".to_owned(),
            (false, None) => "Resume".to_owned(),
            (false, Some(limit)) => format!("Resume for up to ${limit} more"),
        };
        Some(match is_running {
            true => button("button", "Stop", move || open.act(EvalAction::Stop)),
            false => view! {
                {(has_errors || !is_whole).then(|| button("button", resume, move || open.act(EvalAction::Resume(limit))))}
                {button("button ghost", "Delete", move || deleting.set(Some(())))}
            }
            .into_any(),
        })
    };
    let summary =
        move || open.eval.read().as_ref().map(|eval| summary(eval, eval.plan.digest != tests.loaded.read().digest));
    view! {
        <section aria-label="Result">
            <div class="tests-head"><h2>"Result"</h2>{buttons}</div>
            <ErrorBanner message=action.error />
            {summary}
            {grid::grid(open)}
            <ConfirmDialog confirmation title="Delete this result?" verb="Delete">"Its runs and their files go with it."</ConfirmDialog>
        </section>
    }
    .into_any()
}

fn summary(eval: &Eval, is_outdated: bool) -> AnyView {
    let (made, total) = (eval.runs.len(), eval.plan.total_runs);
    let cost = eval.plan.estimated_cost_usd.map(|_| format!(", for {}", estimated_cost(eval.cost_usd)));
    let progress = format!("{made} of {} made{}.", counted(total, "run"), cost.unwrap_or_default());
    let outdated = is_outdated.then(|| "The skill has changed since.".to_owned());
    let partial =
        (made < total && !eval.is_running).then(|| "It is unfinished, so take what it shows as a hint.".to_owned());
    let notes = outdated.into_iter().chain(eval.halt.clone()).chain(partial).chain(eval.plan.notes.clone()).collect();
    let triggers =
        eval.triggers.iter().map(|it| view! { <p class="verdict-sentence">{trigger_sentence(it)}</p> }.into_any());
    let verdicts: Vec<AnyView> =
        eval.results.iter().map(verdict).chain(triggers).filter(|_| !eval.is_running).collect();
    view! {
        {verdicts}
        {list("tests-problems", notes)}
        <p class="tests-progress hint">
            <progress hidden=!eval.is_running max=total.to_string() value=made.to_string() aria-label="Runs"></progress>
            {progress}
        </p>
    }
    .into_any()
}

fn verdict(result: &EvalResult) -> AnyView {
    let class = match result.verdict {
        EvalVerdict::Helps => "verdict is-good",
        EvalVerdict::Hurts => "verdict is-bad",
        EvalVerdict::Inconclusive => "verdict",
    };
    let idle = list("", result.always_passed.clone()).map(|rows| {
        let title = format!(
            "{} passed in both arms every time, which tells nothing",
            counted(result.always_passed.len(), "assertion")
        );
        view! { <details><summary>{title}</summary>{rows}</details> }
    });
    view! {
        <div class=class>
            <p class="verdict-sentence" role="status">{verdict_sentence(result)}</p>
            {(!result.cases.is_empty()).then(|| plot(result))}
            <p class="hint">{remarks(result).join(" ")}</p>
            {idle}
        </div>
    }
    .into_any()
}

/// The interval on a scale from -100 to 100 points.
fn plot(EvalResult { difference, interval: [low, high], .. }: &EvalResult) -> AnyView {
    let at = |value: f64| format!("{}%", ((value + 1.0) * 50.0).round() as i32);
    let label = format!("From {} to {} points", points(*low), points(*high));
    view! {
        <div class="interval" role="img" aria-label=label>
            <svg aria-hidden="true">
                <line class="interval-axis" x1="0" x2="100%" y1="14" y2="14" />
                <line class="interval-zero" x1="50%" x2="50%" y1="0" y2="28" />
                <line class="interval-range" x1=at(*low) x2=at(*high) y1="14" y2="14" />
                <circle cx=at(*difference) cy="14" r="6" />
            </svg>
            <div><span>"-100, hurts"</span><span>"No effect"</span><span>"helps, +100"</span></div>
        </div>
    }
    .into_any()
}
