//! The choice of skills, mode and model for a replay, and Run.

use leptos::prelude::*;
use skilldock_protocol::{Attributes, AttributesPatch, Provider};

use super::state::Comparison;
use crate::skills_menu::SkillsMenu;
use crate::ui::{ModelChoices, ModelOption, ModelPicker};

const NO_AGENT: &str = "No agent can run a replay. Add one with a model service in Settings.";

/// The choices for a replay, and Run.
#[component]
pub fn Controls(comparison: Comparison) -> impl IntoView {
    let Comparison { is_loaded, starting, agent, replay, .. } = comparison;
    let choosers = move || match is_loaded.get() {
        true => view! { <ModelChoice comparison /><SkillChoice comparison /> }.into_any(),
        false if comparison.error.read().is_some() => ().into_any(),
        false => view! { <span class="spinner" role="img" aria-label="Loading"></span> }.into_any(),
    };
    view! {
        <div class="compare-head">
            <h3>"Replay"</h3>
            {choosers}
            <button
                type="button"
                class="button"
                class:primary=move || replay.read().is_none()
                disabled=move || agent.read().is_none()
                aria-busy=move || starting.is_busy().then_some("true")
                on:click=move |_| comparison.run()
            >
                {move || match (starting.is_busy(), replay.read().is_some()) {
                    (true, _) => "Starting…",
                    (false, true) => "Run again",
                    (false, false) => "Run",
                }}
            </button>
        </div>
        {move || left_out(comparison).map(|reason| view! { <p class="compare-reason">{reason}</p> })}
    }
    .into_any()
}

/// Why some agents are not among the models.
fn left_out(comparison: Comparison) -> Option<String> {
    let agents = comparison.chat.app.agents.read();
    let names: Vec<&str> = agents.iter().filter(|agent| !agent.can_replay()).map(|a| a.display_name.as_str()).collect();
    let mut reasons = Vec::new();
    if !names.is_empty() {
        let names = names.join(", ");
        reasons.push(format!("Not offered: {names}. An agent that runs its own tools cannot be kept from writing."));
    }
    if comparison.is_loaded.get() && comparison.agent.read().is_none() {
        reasons.push(NO_AGENT.to_owned());
    }
    (!reasons.is_empty()).then(|| reasons.join(" "))
}

#[component]
fn ModelChoice(comparison: Comparison) -> impl IntoView {
    let choices = Memo::new(move |_| {
        let agents = comparison.chat.app.agents.read();
        let agents: Vec<_> = agents.iter().filter(|agent| agent.can_replay() && !agent.models.is_empty()).collect();
        let mut options = Vec::new();
        for agent in &agents {
            let prefix = if agents.len() > 1 { format!("{} · ", agent.display_name) } else { String::new() };
            options.extend(agent.models.iter().map(|model| ModelOption {
                label: prefix.clone() + &model.id,
                agent_id: agent.agent_id.clone(),
                ..ModelOption::new(model.clone())
            }));
        }
        let unavailable = options.is_empty().then(|| "No models were found.".to_owned());
        let Attributes { agent_id, model, .. } = &*comparison.choices.read();
        ModelChoices::of_agents(options, agent_id, model.clone(), unavailable)
    });
    let on_choose = Callback::new(move |ModelOption { agent_id, model, .. }| {
        let patch =
            AttributesPatch { agent_id: Some(agent_id.into()), model: Some(model.id.into()), ..Default::default() };
        comparison.choices.write().apply(&patch);
    });
    view! { <ModelPicker label="Model" choices on_choose /> }.into_any()
}

#[component]
fn SkillChoice(comparison: Comparison) -> impl IntoView {
    let Comparison { choices, agent, catalog, .. } = comparison;
    let unavailable =
        Signal::derive(move || agent.get().map_or(Some(NO_AGENT.to_owned()), |agent| agent.skills_unavailable));
    let context_tokens = Signal::derive(move || {
        let chosen = choices.read().model.clone()?;
        agent.read().as_ref()?.models.iter().find(|model| model.id == chosen)?.context_tokens
    });
    let always_inline =
        Memo::new(move |_| agent.read().as_ref().is_some_and(|agent| agent.provider == Some(Provider::Builtin)));
    let on_change = Callback::new(move |patch| choices.write().apply(&patch));
    let open = RwSignal::new(false);
    view! { <SkillsMenu attributes=choices catalog unavailable context_tokens always_inline open on_change /> }
        .into_any()
}
