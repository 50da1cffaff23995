//! Asks before an agent is removed.

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{AgentSettings, calls};

use super::agents::name_of;
use super::field::focus_soon_on;
use crate::confirm::ConfirmDialog;
use crate::state::Workspace;
use crate::transport::call;

/// Open while `agent` holds one.
#[component]
pub fn RemoveDialog(agent: RwSignal<Option<AgentSettings>>) -> impl IntoView {
    let error = Workspace::current().error;
    let remove = move |()| {
        let Some(AgentSettings { agent_id, .. }) = agent.write().take() else { return };
        spawn_local(async move {
            match call(calls::RemoveAgent { agent_id }).await {
                Ok(()) => focus_soon_on("add-agent".to_owned()),
                Err(cause) => error.set(Some(format!("The agent was not removed. {cause}"))),
            }
        });
    };
    view! {
        <ConfirmDialog
            open=Signal::derive(move || agent.read().is_some())
            title="Remove this agent?"
            verb="Remove"
            on_confirm=Callback::new(remove)
            on_cancel=Callback::new(move |()| agent.set(None))
        >
            <strong>{move || agent.read().as_ref().map(name_of)}</strong>
            " will be removed from the config. Its chats stay, and you can go on with them with another agent."
        </ConfirmDialog>
    }
    .into_any()
}
