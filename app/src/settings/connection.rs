//! The service or program that answers for an agent, the key to it, and the Test button.

use leptos::prelude::*;
use skilldock_protocol::{ConnectionTest, Provider, calls};
use skilldock_viewmodel::format::counted;

use super::form::Form;
use super::models::Models;
use super::service::{OTHER, OTHER_ACP, Service};
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{IconName, Query, SelectField, TextField, callout};

/// The choice of a service, and its fields.
#[component]
pub fn Connection(form: Form) -> impl IntoView {
    let builtin_models = AppState::current().builtin_models;
    let options = Signal::derive(move || {
        let saved = form.saved.read().connection.as_ref().map(|connection| connection.provider);
        let has_builtin = !builtin_models.read().is_empty() || saved == Some(Provider::Builtin);
        let services = Service::all().filter(|service| service.provider != Provider::Builtin || has_builtin);
        let automatic = saved.is_none().then_some("The first found on this machine");
        let names = automatic.into_iter().chain(services.map(|service| service.name));
        names.map(|name| (name.to_owned(), name.to_owned())).collect::<Vec<_>>()
    });
    let value = Signal::derive(move || form.service.get().map_or("", |service| service.name).to_owned());
    let on_choose = Callback::new(move |name: String| form.choose_service(Service::all().find(|it| it.name == name)));
    let is_builtin = move || form.service.get().is_some_and(|service| service.provider == Provider::Builtin);
    view! {
        <SelectField id="service" label="Service" options value on_choose />
        <Show when=move || form.is_remote()>
            <Remote form />
        </Show>
        <Show when=move || form.is_program()>
            <Program form />
        </Show>
        <p class="hint" hidden=move || !is_builtin()>
            "A small model that runs on this machine with no key. It is for trying things out. A chat offers to download it."
        </p>
    }
}

/// The button that tests a connection, what it found, and the choice among the models that it lists.
#[component]
fn TestAndModels(form: Form, outcome: RwSignal<Option<ConnectionTest>>, is_program: bool) -> impl IntoView {
    let query = Query::new();
    // An outcome holds only for what was tested.
    Effect::new(move || {
        form.service.track();
        form.drops_stored_key.track();
        [form.address, form.command, form.typed_key, form.key_variable].iter().for_each(Track::track);
        query.cancel();
        outcome.set(None);
    });
    let test = move |_| {
        let draft = form.draft();
        outcome.set(None);
        query.run(call(calls::TestConnection { draft }), move |answer| {
            outcome.set(Some(answer.unwrap_or_else(|error| ConnectionTest::Failed { message: error.to_string() })));
        });
    };
    let waiting = if is_program { "Starting the program…" } else { "Asking the service for its models…" };
    let listed = Memo::new(move |_| match &*outcome.read() {
        Some(ConnectionTest::Works { models }) => models.clone(),
        _ => Vec::new(),
    });
    view! {
        <div class="connection-test">
            <button type="button" class="button" on:click=test>"Test connection"</button>
            <div role="status">
                <p class="hint progress" hidden=move || !query.is_loading()>
                    <span class="spinner"></span>
                    {waiting}
                </p>
                {move || outcome.get().map(verdict)}
            </div>
        </div>
        <Models chosen=form.models listed program_chooses=is_program />
    }
    .into_any()
}

/// The fields of an agent that another program answers for.
#[component]
fn Program(form: Form) -> impl IntoView {
    let service = move || form.service.get().unwrap_or(OTHER_ACP);
    let is_acp = move || service().provider == Provider::Acp;
    view! {
        <TextField
            id="command"
            label="Command"
            value=form.command
            required=Signal::derive(is_acp)
            placeholder=Signal::derive(move || if is_acp() { "my-agent --acp" } else { "codex" })
            hint=Signal::derive(move || service().advice)
        />
        <TestAndModels form outcome=RwSignal::new(None) is_program=true />
    }
    .into_any()
}

#[component]
fn Remote(form: Form) -> impl IntoView {
    let outcome = RwSignal::new(None::<ConnectionTest>);
    let service = move || form.service.get().unwrap_or(OTHER);
    let needs_address = move || service().provider == Provider::OpenaiCompatible;
    let address_fault = Signal::derive(move || {
        matches!(*outcome.read(), Some(ConnectionTest::WrongAddress { .. })).then_some("Check this address.")
    });
    let is_key_wrong = Signal::derive(move || matches!(*outcome.read(), Some(ConnectionTest::WrongKey { .. })));
    view! {
        <TextField
            id="address"
            label="Address"
            value=form.address
            required=Signal::derive(needs_address)
            placeholder=Signal::derive(move || if needs_address() { "https://example.com/v1" } else { service().address() })
            hint=Signal::derive(move || {
                if needs_address() { "Where the service's API answers." } else { "Leave it empty for the usual address." }
            })
            fault=address_fault
        />
        <Key form is_wrong=is_key_wrong />
        <TestAndModels form outcome is_program=false />
        <TextField
            id="context-size"
            label="Context size"
            value=form.context_tokens
            placeholder="Automatic"
            pattern=("[1-9][0-9]{0,8}", "A whole number of tokens, such as 32000")
            hint="In tokens, such as 32000. Set it if the service does not say how much the model can read."
        />
    }
}

fn verdict(outcome: ConnectionTest) -> AnyView {
    let works = |text| callout("success", IconName::Check, format!("Connected. {text}"));
    let fails = |cause, message| callout("danger", IconName::Warning, format!("{cause}\n{message}"));
    match outcome {
        ConnectionTest::Works { models } => works(format!("The service lists {}.", counted(models.len(), "model"))),
        ConnectionTest::Ready { message } => works(message),
        ConnectionTest::WrongKey { message } => fails("The key is wrong or missing.", message),
        ConnectionTest::WrongAddress { message } => fails("No model service answers at this address.", message),
        ConnectionTest::Failed { message } => fails("The test failed.", message),
    }
}

#[component]
fn Key(form: Form, is_wrong: Signal<bool>) -> impl IntoView {
    let Form { typed_key, key_variable, drops_stored_key, .. } = form;
    let keeps_stored_key = move || form.has_stored_key() && !drops_stored_key.get();
    let can_keep_stored_key = move || {
        let saved = form.saved.read().connection.as_ref().map(|connection| connection.provider);
        typed_key.read().is_empty() && saved == form.service.get().map(|service| service.provider)
    };
    let is_saved_address =
        move || form.saved.read().connection.as_ref().is_some_and(|it| it.base_url == form.address.read().trim());
    let uses_variable = move || !key_variable.read().is_empty();
    let usual_variable = Signal::derive(move || {
        let applies = typed_key.read().is_empty() && !keeps_stored_key();
        form.service.get().filter(|_| applies).map_or("", |service| service.usual_variable(&form.address.read()))
    });
    let on_variable = Callback::new(move |()| {
        typed_key.set(String::new());
        drops_stored_key.set(true);
    });
    let toggle_stored = move |_| {
        if drops_stored_key.get_untracked() {
            key_variable.set(String::new());
        }
        drops_stored_key.update(|drops| *drops = !*drops);
    };
    view! {
        <div class="field-pair">
            <TextField
                id="api-key"
                label="API key"
                secret=true
                value=typed_key
                placeholder=Signal::derive(move || if keeps_stored_key() { "Type to replace the stored key" } else { "" })
                hint="Goes to a file that only its owner can read, never to the config file."
                fault=Signal::derive(move || (is_wrong.get() && !uses_variable()).then_some("Check this key."))
                on_typed=Callback::new(move |()| key_variable.set(String::new()))
            />
            <TextField
                id="key-variable"
                label="Or an environment variable"
                value=key_variable
                placeholder=usual_variable
                hint="The name of a variable that holds the key when Skilldock starts."
                fault=Signal::derive(move || (is_wrong.get() && uses_variable()).then_some("Check the key in this variable."))
                on_typed=on_variable
            />
        </div>
        <div class="stored-key" hidden=move || !form.has_stored_key()>
            <p aria-live="polite">
                {move || match (typed_key.read().is_empty(), drops_stored_key.get()) {
                    (false, _) => "Saving replaces the stored key.",
                    (true, true) => "Saving removes the stored key.",
                    (true, false) => "A key is stored for this agent.",
                }}
            </p>
            <button type="button" class="button" hidden=move || !can_keep_stored_key() on:click=toggle_stored>
                {move || if drops_stored_key.get() { "Keep key" } else { "Remove key" }}
            </button>
        </div>
        <label class="choice" hidden=move || !keeps_stored_key() || !typed_key.read().is_empty() || is_saved_address()>
            <input
                type="checkbox"
                prop:checked=move || form.carries_key()
                on:change=move |event| form.key_may_go_to.set(event_target_checked(&event).then(|| form.address.get_untracked()))
            />
            "Send the stored key to the changed address"
        </label>
    }
}
