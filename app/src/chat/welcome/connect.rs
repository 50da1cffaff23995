//! The ways to a first model: a pasted key and, failing that, the built-in one.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::{
    AgentDraft, AgentId, AgentSettings, ApiError, AttributesPatch, BuiltinState, ConnectionTest, KeyChange, VENDORS,
    calls,
};

use crate::builtin::{BUILTIN_CAVEAT, BuiltinModels};
use crate::chat::blocks::Fold;
use crate::settings::{OTHER, Service};
use crate::state::{AppState, SetupState};
use crate::transport::call;
use crate::ui::{ErrorBanner, PageAction, SelectField, TextField};

/// The ways to get a first model.
pub fn ways_to_a_model(setup: SetupState) -> AnyView {
    let models = AppState::current().builtin_models;
    let has_begun = models.read_untracked().iter().any(|model| model.state != BuiltinState::Absent { kept_bytes: 0 });
    let summary = || view! { <span>"No key? Try a tiny built-in model"</span> }.into_any();
    view! {
        {key_form(setup)}
        <p>"For Ollama, LM Studio or llama-server, start it and press Refresh in the header. "<a href="/settings/new">"More ways"</a></p>
        <Show when=move || setup.is_builtin.get() && !models.read().is_empty()>
            <Fold class="first-fallback" open=RwSignal::new(has_begun) summary=summary()>
                <p>{BUILTIN_CAVEAT}</p>
                <BuiltinModels />
            </Fold>
        </Show>
    }
    .into_any()
}

fn key_form(setup: SetupState) -> AnyView {
    let (app, connecting) = (AppState::current(), PageAction::new());
    let [key, address, name] = [(); 3].map(|()| RwSignal::new(String::new()));
    let service = move || Service::all().find(|service| service.name == *name.read());
    let is_other = move || service() == Some(OTHER);
    let hosted = VENDORS.iter().filter(|vendor| !vendor.is_local()).map(|vendor| vendor.name).chain([OTHER.name]);
    let options: Vec<_> = [(String::new(), "Choose…".to_owned())]
        .into_iter()
        .chain(hosted.map(|it| (it.to_owned(), it.to_owned())))
        .collect();
    // It only fills in the field, so the person sees where the key will go.
    let on_typed = Callback::new(move |()| {
        let typed = key.get_untracked();
        let owner = VENDORS.iter().find(|vendor| vendor.key_prefixes.iter().any(|it| typed.trim().starts_with(it)));
        if let Some(owner) = owner.filter(|_| !untrack(is_other)) {
            name.set(owner.name.to_owned());
        }
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let Some(service) = untrack(service) else {
            return connecting.error.set(Some("Choose the service that this key is for.".to_owned()));
        };
        let mut connection = service.connection();
        if service == OTHER {
            connection.base_url = address.get_untracked().trim().to_owned();
        }
        let is_taken = app.agents.read_untracked().iter().any(|agent| agent.display_name == service.short_name());
        let display_name = format!("{}{}", service.short_name(), if is_taken { " (new key)" } else { "" });
        let agent = AgentSettings { display_name, connection: Some(connection), ..Default::default() };
        let draft = AgentDraft { agent, key: KeyChange::Set(key.get_untracked()), make_default: true };
        connecting.run("", connect(setup, draft), |()| {});
    };
    view! {
        <form class="first-key" aria-label="Paste a key" on:submit=submit>
            <TextField id="first-key" label="Paste an API key" value=key secret=true required=true on_typed />
            <SelectField id="first-service" label="Service" options value=name on_choose=Callback::new(move |it| name.set(it)) />
            <Show when=is_other>
                <TextField id="first-address" label="Address" value=address required=true placeholder="https://example.com/v1" />
            </Show>
            <button type="submit" class="button primary">{move || if connecting.is_busy() { "Connecting…" } else { "Connect" }}</button>
            <p class="hint">"The key stays on this machine, in a file that only you can read."</p>
            <ErrorBanner message=connecting.error />
        </form>
    }
    .into_any()
}

/// Saves the agent only once its service has answered. The form goes as soon as there is an agent, so this switches too.
async fn connect(setup: SetupState, draft: AgentDraft) -> Result<(), ApiError> {
    let _guard = setup.session.keep_alive();
    match call(calls::TestConnection { draft: draft.clone() }).await? {
        ConnectionTest::Works { .. } | ConnectionTest::Ready { .. } => {}
        ConnectionTest::WrongKey { message }
        | ConnectionTest::WrongAddress { message }
        | ConnectionTest::Failed { message } => return Err(ApiError::invalid(message)),
    }
    let agent_id = Some(call(calls::SaveAgent { draft }).await?);
    setup.change(AttributesPatch { agent_id: agent_id.map(AgentId::from), ..Default::default() });
    Ok(())
}
