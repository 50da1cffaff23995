//! The form that adds or edits an agent.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;
use skilldock_protocol::{AgentSettings, Settings, calls};

use super::connection::Connection;
use super::folders::SkillFolders;
use super::form::Form;
use super::section::Section;
use super::service::FIRST;
use crate::transport::call;
use crate::ui::{
    DiscardDialog, ErrorBanner, Icon, IconName, PageAction, PageGuard, TextAreaField, TextField, callout, with_param,
};

/// The form that edits `agent`, or adds one.
#[component]
pub fn AgentForm(settings: Memo<Settings>, agent: Option<AgentSettings>) -> impl IntoView {
    let form = Form::new(agent.unwrap_or_else(|| AgentSettings {
        display_name: FIRST.name.to_owned(),
        connection: Some(FIRST.connection()),
        ..Default::default()
    }));
    let external = Memo::new(move |_| form.saved.read().external.clone());
    // The form goes on saying that it saves until the next page is there.
    let (saving, is_saved) = (PageAction::new(), RwSignal::new(false));
    let is_saving = Signal::derive(move || saving.is_busy() || is_saved.get());
    let is_default =
        move || settings.read().agents.first().is_some_and(|first| first.agent_id == form.saved.read().agent_id);

    let guard = PageGuard::current();
    let filled = Memo::new(move |_| {
        form.saved.track();
        untrack(|| form.draft())
    });
    Effect::new(move || guard.unsaved.set(!is_saved.get() && filled.with(|it| form.draft() != *it)));
    on_cleanup(move || _ = guard.unsaved.try_set(false));

    let navigate = use_navigate();
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        if is_saved.get_untracked() {
            return;
        }
        let (draft, navigate) = (form.draft(), navigate.clone());
        saving.run("The agent was not saved.", call(calls::SaveAgent { draft }), move |id| {
            is_saved.set(true);
            navigate(&with_param("/settings", "saved", &id), NavigateOptions::default());
        });
    };

    view! {
        <form on:submit=save>
            <fieldset>
                <TextField id="agent-name" label="Name" value=form.name required=form.is_new() />
                {move || match external.get() {
                    Some(address) => external_note(&address),
                    None => view! { <LocalFields form /> }.into_any(),
                }}
                <div class="form-footer">
                    <OutsideEdit settings form is_saving />
                    <ErrorBanner message=saving.error />
                    <div class="form-actions">
                        <label class="choice">
                            <input
                                type="checkbox"
                                disabled=is_default
                                prop:checked=move || form.make_default.get() || is_default()
                                on:change=move |event| form.make_default.set(event_target_checked(&event))
                            />
                            "Use for new chats"
                        </label>
                        <a class="button" href="/settings">"Cancel"</a>
                        <button type="submit" class="button primary">
                            {move || if is_saving.get() { "Saving…" } else { "Save" }}
                        </button>
                    </div>
                </div>
            </fieldset>
        </form>
        <DiscardDialog confirmation=guard.confirmation(|| ()) subject=Signal::derive(|| "this agent".to_owned()) />
    }
}

fn external_note(address: &str) -> AnyView {
    let text = match address {
        "" => "This agent runs elsewhere, and has no address. Set external.inputUrl in the config file.".to_owned(),
        _ => format!("This agent runs elsewhere, at {address}. To move it, edit external.inputUrl in the config file."),
    };
    callout("", IconName::Info, text)
}

/// All that an external agent settles for itself.
#[component]
fn LocalFields(form: Form) -> impl IntoView {
    view! {
        <Section title="Model" about="The service or program that answers for this agent.">
            <Connection form />
        </Section>
        <Section title="Instructions" about="What the agent is told, and where it works.">
            <TextAreaField
                id="system-prompt"
                label="System prompt"
                value=form.system_prompt
                placeholder="Optional. Sent at the start of every chat."
            />
            <TextField
                id="working-folder"
                label="Project folder"
                value=form.working_dir
                placeholder="The folder in which Skilldock was started"
                hint="A project's own skills are found from here."
            />
            <TextField
                id="step-limit"
                label="Step limit"
                value=form.max_steps
                pattern=("[1-9][0-9]{0,4}", "A whole number, from 1.")
                placeholder="50"
                hint="A turn stops after this many requests to the model."
            />
        </Section>
        <Section title="Skills" about="Where to look for the skills that this agent's chats can use.">
            <SkillFolders form />
        </Section>
    }
    .into_any()
}

/// An untouched form follows the config file. One that is being filled in says that the file has moved on.
#[component]
fn OutsideEdit(settings: Memo<Settings>, form: Form, is_saving: Signal<bool>) -> impl IntoView {
    let newer = Memo::new(move |_| {
        let saved = form.saved.read();
        let current = settings.read().agents.iter().find(|agent| agent.agent_id == saved.agent_id).cloned();
        current.filter(|current| *current != *saved && !is_saving.get())
    });
    Effect::new(move || {
        if let Some(newer) = newer.get().filter(|_| form.is_untouched()) {
            form.fill(newer);
        }
    });
    let load = move |_| {
        if let Some(newer) = newer.get_untracked() {
            form.fill(newer);
        }
    };
    view! {
        <Show when=move || newer.read().is_some()>
            <div class="callout warning" role="alert">
                <Icon name=IconName::Warning />
                <p>"This agent was changed elsewhere. Saving puts this form in its place."</p>
                <button type="button" class="button" on:click=load>"Load that version"</button>
            </div>
        </Show>
    }
}
