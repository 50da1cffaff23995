//! Asks before an agent is removed.

use leptos::prelude::*;
use skilldock_protocol::{AgentSettings, calls};

use super::agents::name_of;
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{ConfirmDialog, Confirmation, focus_soon_on, spawn_action};

/// The question before an agent is removed. It is open while `agent` holds one.
#[component]
pub fn RemoveDialog(agent: RwSignal<Option<AgentSettings>>) -> impl IntoView {
    let error = AppState::current().error;
    let remove = move |AgentSettings { agent_id, .. }| {
        spawn_action(
            error,
            "The agent was not removed.",
            call(calls::RemoveAgent { agent_id: agent_id.into() }),
            |()| focus_soon_on("add-agent".to_owned()),
        );
    };
    view! {
        <ConfirmDialog confirmation=Confirmation::of(agent, remove) title="Remove this agent?" verb="Remove">
            <strong>{move || agent.read().as_ref().map(name_of)}</strong>
            " will be removed from the config. Its chats stay, and you can go on with them with another agent."
        </ConfirmDialog>
    }
    .into_any()
}
