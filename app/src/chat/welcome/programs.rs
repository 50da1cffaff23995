//! The agent programs on this machine, and its models if the chat has none, each one click away from an empty chat.

use leptos::prelude::*;
use skilldock_protocol::{AgentDraft, AgentInfo, AgentSettings, AttributesPatch, Provider, calls};

use crate::state::{AppState, SetupState};
use crate::transport::call;
use crate::ui::PageAction;

/// Buttons that switch an empty chat to another agent on this machine.
#[component]
pub fn AgentShortcuts(setup: SetupState) -> impl IntoView {
    let app @ AppState { ready, .. } = AppState::current();
    // One with no id is not an agent yet.
    let offers = Memo::new(move |_| {
        let (agents, attributes) = (app.agents.read(), setup.attributes.read());
        let awaits_model = setup.awaits_model.get();
        let is_service = |agent: &AgentInfo| agent.provider.is_some_and(|provider| provider != Provider::Builtin);
        let is_offered = |agent: &AgentInfo| agent.is_program() || (awaits_model && is_service(agent));
        let others = agents.iter().filter(|agent| is_offered(agent) && agent.agent_id != attributes.agent_id);
        let others = others.map(|agent| AgentSettings {
            agent_id: agent.agent_id.clone(),
            display_name: agent.display_name.clone(),
            ..Default::default()
        });
        others.chain(app.installed.get()).collect::<Vec<_>>()
    });
    let adding = PageAction::reporting_to(setup.session.error);
    let take = move |agent: AgentSettings| {
        let switch =
            move |id: String| setup.change(AttributesPatch { agent_id: Some(id.into()), ..Default::default() });
        if !agent.agent_id.is_empty() {
            return switch(agent.agent_id);
        }
        // The chat gets the agent even if the person has moved on by then.
        let (request, guard) =
            (call(calls::SaveAgent { draft: AgentDraft { agent, ..Default::default() } }), setup.session.keep_alive());
        let request = async move {
            let _guard = guard;
            request.await.map(switch)
        };
        adding.run("The agent was not added.", request, |()| {});
    };
    let button = move |agent: AgentSettings| {
        let label = format!("Use {}", agent.display_name);
        let title = agent.agent_id.is_empty().then_some("Adds it to your agents, with its own sign-in and settings");
        view! {
            <button
                type="button"
                class="button"
                class:primary=move || setup.awaits_model.get()
                title=title
                disabled=move || !ready.get() || adding.is_busy()
                on:click=move |_| take(agent.clone())
            >
                {label}
            </button>
        }
        .into_any()
    };
    view! {
        <Show when=move || !offers.read().is_empty()>
            <div class="program-offers" role="group" aria-labelledby="program-offers">
                <p id="program-offers">"On this machine"</p>
                {move || offers.get().into_iter().map(button).collect_view()}
            </div>
        </Show>
    }
    .into_any()
}
