//! Asks before an agent is removed.

use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::AgentSettings;

use super::agents::name_of;
use super::field::focus_soon_on;
use crate::server_fns::remove_agent;
use crate::state::Workspace;

/// Open while `agent` holds one.
#[component]
pub fn RemoveDialog(agent: RwSignal<Option<AgentSettings>>) -> impl IntoView {
    let error = Workspace::current().error;
    let dialog = NodeRef::<html::Dialog>::new();
    Effect::new(move || match dialog.get() {
        Some(dialog) if agent.read().is_some() => _ = dialog.show_modal(),
        Some(dialog) => dialog.close(),
        None => {}
    });
    let remove = move |_| {
        let Some(AgentSettings { agent_id, .. }) = agent.write().take() else { return };
        spawn_local(async move {
            match remove_agent(agent_id).await {
                Ok(()) => focus_soon_on("add-agent".to_owned()),
                Err(cause) => error.set(Some(format!("The agent was not removed. {cause}"))),
            }
        });
    };
    view! {
        <dialog
            node_ref=dialog
            class="dialog"
            aria-labelledby="remove-agent-heading"
            on:cancel=move |_: web_sys::Event| agent.set(None)
        >
            <h2 id="remove-agent-heading">"Remove this agent?"</h2>
            <p>
                <strong>{move || agent.read().as_ref().map(name_of)}</strong>
                " will be removed from the config. Its chats stay, and you can go on with them with another agent."
            </p>
            <div class="dialog-actions">
                <button type="button" class="button" on:click=move |_| agent.set(None)>"Cancel"</button>
                <button type="button" class="button danger" on:click=remove>"Remove"</button>
            </div>
        </dialog>
    }
}
