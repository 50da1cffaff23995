//! The form that starts an eval, with its number of runs and its price.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::{EvalRequest, ModelChoice, Name, calls};
use skilldock_viewmodel::evals::plan_sentence;
use skilldock_viewmodel::format::prose;

use super::history::version_name;
use super::{Tests, button, list};
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{ErrorBanner, ModelChoices, ModelOption, ModelPicker, PageAction, SelectField, TextField, use_query};

const DOLLARS: (&str, &str) = (r"\d*\.?\d+", "A number of US dollars, such as 2.50.");

/// With `choice` left empty, the first model is shown, and the server takes its own first.
fn model_field(label: &'static str, choice: Signal<ModelChoice>, on_choose: Callback<ModelChoice>) -> AnyView {
    let agents = AppState::current().agents;
    let choices = Memo::new(move |_| {
        let (agents, ModelChoice { agent_id, model }) = (agents.get(), choice.get());
        let options: Vec<ModelOption> = agents
            .iter()
            .filter(|agent| !agent.is_external)
            .flat_map(|agent| {
                // A program may choose its own model.
                let own = agent.models.is_empty().then(|| ModelOption::named(String::new()).model);
                let option = |model: skilldock_protocol::ModelInfo| ModelOption {
                    agent_id: agent.agent_id.clone(),
                    label: [&*agent.display_name, &model.id].join(": ").trim_end_matches([':', ' ']).to_owned(),
                    ..ModelOption::new(model)
                };
                agent.models.iter().cloned().chain(own).map(option).collect::<Vec<_>>()
            })
            .collect();
        let is_it = |it: &ModelOption| {
            (agent_id.is_empty() || it.agent_id == agent_id) && model.as_ref().is_none_or(|id| it.model.id == *id)
        };
        ModelChoices { chosen: options.iter().position(is_it), options, unavailable: None }
    });
    let choose = move |it: ModelOption| {
        on_choose.run(ModelChoice {
            agent_id: it.agent_id.into(),
            model: Some(it.model.id).filter(|id| !id.is_empty()).map(Name::from),
        })
    };
    view! { <div class="field"><span class="field-name">{label}</span><ModelPicker label choices on_choose=Callback::new(choose) /></div> }.into_any()
}

pub(super) fn start_form(tests: Tests) -> AnyView {
    let draft = RwSignal::new(EvalRequest { models: vec![ModelChoice::default()], runs: 3, ..EvalRequest::default() });
    let (limit, starting) = (RwSignal::new(String::new()), PageAction::new());
    let request = Memo::new(move |_| EvalRequest {
        max_cost_usd: limit.read().parse().ok().filter(|it: &f64| it.is_finite()),
        ..draft.get()
    });
    let suite = Memo::new(move |_| tests.loaded.with(|it| (it.suite.clone(), it.digest.clone())));
    let has_cases = move || suite.with(|(suite, _)| !suite.cases.is_empty() || !suite.queries.is_empty());
    let plan = use_query(AppState::current().agents_changed, move || {
        let is_wanted = has_cases();
        let asked = call(calls::PlanEval { skill: tests.skill.get_value(), request: request.get() });
        async move { if is_wanted { asked.await.map(Some) } else { Ok(None) } }
    });
    let start = move |event: SubmitEvent| {
        event.prevent_default();
        let asked = call(calls::StartEval { skill: tests.skill.get_value(), request: request.get_untracked() });
        starting.run("The eval was not started.", asked, move |_| {
            tests.chosen.set(None);
            tests.changed.notify();
        });
    };
    let model_count = Memo::new(move |_| draft.read().models.len());
    let model = move |place: usize| {
        let choice = Signal::derive(move || draft.read().models.get(place).cloned().unwrap_or_default());
        let label = if place == 0 { "Model" } else { "Also on" };
        model_field(label, choice, Callback::new(move |it| draft.write().models[place] = it))
    };
    let judge = Signal::derive(move || draft.with(|it| it.judge.clone().unwrap_or_else(|| it.models[0].clone())));
    let pairs = |pairs: &[(&str, &str)]| {
        pairs.iter().map(|(value, label)| ((*value).to_owned(), (*label).to_owned())).collect::<Vec<_>>()
    };
    let kinds = Signal::derive(move || {
        let loaded = tests.loaded.read();
        let earlier = loaded.versions.iter().filter(|it| it.digest != loaded.digest);
        let own = pairs(&[
            ("", "With and without the skill"),
            ("inlined", "With, without and inlined"),
            ("triggers", "Triggering among your skills"),
        ]);
        own.into_iter()
            .chain(
                earlier
                    .map(|it| (it.digest.clone(), format!("With, without and version {}", version_name(&it.digest)))),
            )
            .collect::<Vec<_>>()
    });
    let kind = RwSignal::new(String::new());
    let choose_kind = Callback::new(move |chosen: String| {
        let mut draft = draft.write();
        (draft.inlined, draft.triggers) = (chosen == "inlined", chosen == "triggers");
        draft.earlier = Some(chosen.clone()).filter(|it| !(it.is_empty() || draft.inlined || draft.triggers));
        kind.set(chosen);
    });
    let outlook = move || match plan.get() {
        Some(Ok(Some(plan))) => view! { <span>{plan_sentence(&plan)}</span> }.into_any(),
        Some(Err(cause)) => view! { <span class="tests-refusal">{prose(&cause)}</span> }.into_any(),
        _ => ().into_any(),
    };
    let notes = move || {
        let mut notes = plan.get()?.ok()??.notes;
        notes.retain(|note| !suite.read().0.problems.contains(note));
        list("tests-problems", notes)
    };
    view! {
        <form aria-label="Run the tests" hidden=move || !has_cases() on:submit=start>
            <div class="tests-head"><h2>"Run"</h2></div>
            <div class="tests-options">
                <SelectField id="eval-kind" label="Test" options=kinds value=kind on_choose=choose_kind />
                {move || (0..model_count.get()).map(model).collect_view()}
                {model_field("Judge", judge, Callback::new(move |it| draft.write().judge = Some(it)))}
                <SelectField
                    id="eval-runs"
                    label="Runs a case"
                    options=Signal::stored(pairs(&["1", "2", "3", "5", "10"].map(|it| (it, it))))
                    value=Signal::derive(move || draft.read().runs.to_string())
                    on_choose=Callback::new(move |runs: String| draft.write().runs = runs.parse().unwrap_or(3))
                />
                <TextField id="eval-limit" label="Stop at, in US dollars" value=limit pattern=DOLLARS placeholder="No limit" />
            </div>
            {notes}
            <ErrorBanner message=starting.error />
            <div class="tests-actions">
                <button type="submit" class="button primary" disabled=move || starting.is_busy() || !matches!(*plan.read(), Some(Ok(Some(_))))>"Run"</button>
                {button("button", "Add a model", move || draft.write().models.push(ModelChoice::default()))}
                {move || (model_count.get() > 1).then(|| button("button", "Remove a model", move || _ = draft.write().models.pop()))}
                <p role="status">{outlook}</p>
            </div>
        </form>
    }
    .into_any()
}
