//! The list of agents.

use leptos::prelude::*;
use leptos_router::location::Url;
use skilldock_protocol::{AgentId, AgentSettings, ApiError, AttributesPatch, SessionId, Settings, calls};

use super::service::describe;
use crate::server_fns::update_attributes;
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{
    ConfirmDialog, Confirmation, Icon, IconName, callout, focus_soon_on, go_to_chat, spawn_action, use_address_params,
};

const DETECTED: &str = "The config file names no agents, so these come from what is on this machine. \
                        Saving a change writes them to the file.";

/// An agent's display name, or else its id.
fn name_of(agent: &AgentSettings) -> String {
    if agent.display_name.is_empty() { &agent.agent_id } else { &agent.display_name }.clone()
}

/// The list of agents, with Add agent.
#[component]
pub fn Agents(settings: Memo<Settings>) -> impl IntoView {
    let (error, to_remove) = (AppState::current().error, RwSignal::new(None));
    let confirmation = Confirmation::of(to_remove, move |AgentSettings { agent_id, .. }| {
        let request = call(calls::RemoveAgent { agent_id: agent_id.into() });
        spawn_action(error, "The agent was not removed.", request, |()| focus_soon_on("add-agent".to_owned()));
    });
    let row = move |id: String| {
        let href = format!("/settings/agents/{}", Url::escape(&id));
        let place = Memo::new(move |_| settings.read().agents.iter().position(|agent| agent.agent_id == id));
        let agent = Memo::new(move |_| {
            place.get().and_then(|place| settings.read().agents.get(place).cloned()).unwrap_or_default()
        });
        let name = move || name_of(&agent.read());
        view! {
            <li>
                <div class="agent-text">
                    <h3>{name}</h3>
                    <span class="badge accent" hidden=move || place.get() != Some(0)>"Default"</span>
                    <p class="hint">{move || describe(&agent.read())}</p>
                </div>
                <a class="button" href=href aria-label=move || format!("Edit {}", name())>"Edit"</a>
                <button
                    type="button"
                    class="icon-button"
                    title="Remove"
                    aria-label=move || format!("Remove {}", name())
                    on:click=move |_| to_remove.set(Some(agent.get()))
                >
                    <Icon name=IconName::Trash />
                </button>
            </li>
        }
    };
    let ids = move || settings.read().agents.iter().map(|agent| agent.agent_id.clone()).collect::<Vec<_>>();
    let note = move || {
        let settings = settings.read();
        let text =
            if settings.agents.is_empty() { "There are no agents yet. Add one to start chatting." } else { DETECTED };
        (settings.detected || settings.agents.is_empty()).then(|| callout("", IconName::Info, text.to_owned()))
    };
    view! {
        {note}
        <ul class="agent-list" aria-label="Agents" hidden=move || settings.read().agents.is_empty()>
            <For each=ids key=String::clone children=row />
        </ul>
        <a id="add-agent" class="button" href="/settings/new">
            <Icon name=IconName::Plus />
            "Add agent"
        </a>
        <ConfirmDialog confirmation title="Remove this agent?" verb="Remove">
            <strong>{move || to_remove.read().as_ref().map(name_of)}</strong>
            " will be removed from the config. Its chats stay, and you can go on with them with another agent."
        </ConfirmDialog>
    }
}

/// Confirms the save that led here, and offers a chat with that agent.
#[component]
pub fn JustSaved(settings: Memo<Settings>) -> impl IntoView {
    let (error, param) = (AppState::current().error, use_address_params());
    let saved = Memo::new(move |_| {
        let id = param("saved");
        settings.read().agents.iter().find(|agent| agent.agent_id == id).cloned()
    });
    focus_soon_on("start-chat".to_owned());
    let start_chat = move |_| {
        let Some(AgentSettings { agent_id, .. }) = saved.get_untracked() else { return };
        let is_default = settings.read_untracked().agents.first().is_some_and(|first| first.agent_id == agent_id);
        let request = chat_with((!is_default).then_some(agent_id));
        spawn_action(error, "A new chat could not be started.", request, |id| go_to_chat(&id));
    };
    view! {
        <Show when=move || saved.read().is_some()>
            <div class="callout success">
                <Icon name=IconName::Check />
                <p id="just-saved">{move || saved.read().as_ref().map(|agent| format!("{} is saved.", name_of(agent)))}</p>
                <button id="start-chat" type="button" class="button primary" aria-describedby="just-saved" on:click=start_chat>
                    "Start a chat"
                </button>
            </div>
        </Show>
    }
}

/// Gives the id of a blank chat with this agent or, given none, the default one.
async fn chat_with(agent_id: Option<String>) -> Result<SessionId, ApiError> {
    let id = call(calls::BlankChat { folder: None }).await?;
    if agent_id.is_some() {
        update_attributes(id.clone(), AttributesPatch { agent_id: agent_id.map(AgentId::from), ..Default::default() })
            .await?;
    }
    Ok(id)
}
