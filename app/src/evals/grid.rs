//! An eval's cases by its arms, and the dialog of one run.

use leptos::prelude::*;
use skilldock_protocol::{Arm, Eval, EvalAction, EvalRun, Grade};
use skilldock_viewmodel::evals::run_label;
use skilldock_viewmodel::files;
use skilldock_viewmodel::format::prose;

use super::report::OpenEval;
use super::{button, named_button};
use crate::chat::hidden_transcript;
use crate::state::AppState;
use crate::transport::with_read_key;
use crate::ui::{ErrorBanner, Icon, IconName, Modal, visible};

/// A run's number, then its label and whether it went well.
type Mark = (usize, (String, Option<bool>));

/// Each column's model and arm, with its title.
fn columns(eval: &Eval) -> Vec<(usize, Arm, String)> {
    let request = &eval.plan.request;
    let of_model = |(place, choice): (usize, &skilldock_protocol::ModelChoice)| {
        let model = choice.label().to_owned();
        request.arms().into_iter().map(move |arm| match (request.triggers, request.models.len()) {
            (true, _) => (place, arm, model.clone()),
            (_, 1) => (place, arm, arm.label().to_owned()),
            _ => (place, arm, format!("{}, {model}", arm.label())),
        })
    };
    request.models.iter().enumerate().flat_map(of_model).collect()
}

pub(super) fn grid(open: OpenEval) -> AnyView {
    let chosen = RwSignal::new(None::<usize>);
    let shape = Memo::new(move |_| {
        let eval = open.eval.read();
        let eval = eval.as_ref()?;
        let (cases, queries) = (eval.plan.cases.iter(), eval.plan.queries.iter());
        let prompts = cases.map(|case| case.prompt.clone()).chain(queries.map(|it| it.query.clone()));
        Some((prompts.collect::<Vec<_>>(), columns(eval)))
    });
    let cell = move |case: usize, model: usize, arm: Arm| {
        let marks = move || -> Vec<Mark> {
            let eval = open.eval.read();
            let runs = eval.iter().flat_map(|eval| eval.runs.iter().map(move |run| (eval, run)));
            let own = runs.filter(|(_, run)| (run.case, run.model, run.arm) == (case, model, arm));
            own.map(|(eval, run)| (run.number, run_label(eval, run))).collect()
        };
        let mark = move |(number, (label, is_good)): Mark| {
            let class =
                is_good.map_or("run-mark", |is_good| if is_good { "run-mark is-good" } else { "run-mark is-bad" });
            button(class, label, move || chosen.set(Some(number)))
        };
        view! { <td><For each=marks key=Mark::clone children=mark /></td> }.into_any()
    };
    let table = move || {
        let (prompts, columns) = shape.get()?;
        let row = |(case, prompt): (usize, String)| {
            let cells = columns.iter().map(|(model, arm, _)| cell(case, *model, *arm)).collect_view();
            view! { <tr><th scope="row"><span class="tests-text" dir="auto">{prompt}</span></th>{cells}</tr> }
                .into_any()
        };
        let titles = columns.iter().map(|(.., title)| view! { <th scope="col">{title.clone()}</th> }).collect_view();
        let rows = prompts.into_iter().enumerate().map(row).collect_view();
        Some(view! { <table><thead><tr><th scope="col">"Case"</th>{titles}</tr></thead><tbody>{rows}</tbody></table> })
    };
    view! {
        <div class="tests-grid" role="group" aria-label="Runs by case" tabindex="0">{table}</div>
        {move || chosen.get().map(|number| untrack(|| dialog(open, number, chosen)))}
    }
    .into_any()
}

fn dialog(open: OpenEval, number: usize, chosen: RwSignal<Option<usize>>) -> AnyView {
    let run = Memo::new(move |_| {
        open.eval.read().iter().flat_map(|eval| &eval.runs).find(|run| run.number == number).cloned()
    });
    let EvalRun { case, arm, session_id, error, files, .. } = run.get_untracked().unwrap_or_default();
    let case = open.eval.read_untracked().as_ref().and_then(|eval| eval.plan.cases.get(case).cloned());
    let assertions = case.iter().flat_map(|case| &case.assertions).filter(|_| error.is_none());
    let grades: Vec<AnyView> =
        assertions.enumerate().map(|(place, it)| grade_row(open, run, place, it.to_string())).collect();
    let is_ungraded = grades.is_empty();
    let card = |path: String| {
        let (name, href) = (visible(files::split(&path).1), with_read_key(&files::download_href(&session_id, &path)));
        view! { <li><Icon name=IconName::File /><span>{name}</span><a class="button ghost" href=href download="">"Download"</a></li> }
    };
    let cards = (!files.is_empty()).then(
        || view! { <ul class="file-cards" aria-label="Files made">{files.into_iter().map(card).collect_view()}</ul> },
    );
    let transcript = match session_id.is_empty() {
        true => view! { <p class="hint">{error}</p> }.into_any(),
        false => view! { {error.map(|cause| view! { <p class="tests-refusal">{prose(&cause)}</p> })} {hidden_transcript(AppState::current(), session_id.clone())} }.into_any(),
    };
    let title = if case.is_some() { format!("Run {}", arm.phrase()) } else { "Run".to_owned() };
    view! {
        <Modal title class="subagent run-dialog" on_close=Callback::new(move |()| chosen.set(None))>
            <ErrorBanner message=open.action.error />
            <ul class="tests-rows" aria-label="Grades" hidden=is_ungraded>{grades}</ul>
            {cards}
            {transcript}
        </Modal>
    }
    .into_any()
}

fn grade_row(open: OpenEval, run: Memo<Option<EvalRun>>, place: usize, text: String) -> AnyView {
    let grade = Memo::new(move |_| run.get().and_then(|run| run.grades.get(place).cloned()).unwrap_or_default());
    let overrule = move |passed| {
        open.act(EvalAction::Overrule { run: run.get_untracked().map_or(0, |it| it.number), assertion: place, passed })
    };
    let mark = move || match grade.read().counted() {
        Some(true) => view! { <span class="run-mark is-good">"Pass"</span> },
        Some(false) => view! { <span class="run-mark is-bad">"Fail"</span> },
        None => view! { <span class="run-mark">"Error"</span> },
    };
    let name = text.clone();
    let buttons = move || {
        let Grade { passed, overruled, .. } = grade.get();
        let choices =
            [("Mark as passed", Some(true)), ("Mark as failed", Some(false)), ("Undo my grade", None)].into_iter();
        let offered =
            choices.filter(|(_, to)| if overruled.is_some() { to.is_none() } else { to.is_some() && *to != passed });
        let choice = |(label, to): (&str, _)| {
            named_button("button ghost", label.into(), Some(format!("{label}: {name}")), Box::new(move || overrule(to)))
        };
        offered.map(choice).collect_view()
    };
    view! {
        <li>{mark}<div class="grade" dir="auto">{text}<p class="hint">{move || grade.get().evidence}</p></div>{buttons}</li>
    }
    .into_any()
}
