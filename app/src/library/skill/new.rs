//! The form that makes a skill from a template.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;
use skilldock_protocol::{
    NewSkill, SkillHome, SkillLocation, SkillTemplate, calls, skill_description_line, skill_name_fault,
};

use super::tool_label;
use crate::library::{LibraryFrame, LibraryPage, label};
use crate::transport::call;
use crate::ui::{ErrorBanner, Icon, IconName, PageAction, use_serial_query};

const TEMPLATES: [(SkillTemplate, &str, &str); 3] = [
    (SkillTemplate::Instructions, "Plain instructions", "Steps, an example and what to avoid."),
    (SkillTemplate::Checklist, "Checklist", "Checks to go through, and how to report them."),
    (SkillTemplate::Script, "With a script", "A shell script gathers facts for the model to judge."),
];

#[derive(Clone, Copy)]
struct NewSkillForm {
    name: RwSignal<String>,
    description: RwSignal<String>,
    template: RwSignal<SkillTemplate>,
    home: RwSignal<String>,
    homes: RwSignal<Vec<SkillHome>>,
    /// An empty field is at fault only from then on.
    was_submitted: RwSignal<bool>,
}

/// The page that makes a skill.
#[component]
pub fn NewSkillPage() -> impl IntoView {
    let page = LibraryPage::new();
    view! { <LibraryFrame title="New skill">{form(page)}</LibraryFrame> }.into_any()
}

fn form(page: LibraryPage) -> AnyView {
    let form = NewSkillForm {
        name: RwSignal::default(),
        description: RwSignal::default(),
        template: RwSignal::new(SkillTemplate::Instructions),
        home: RwSignal::default(),
        homes: RwSignal::default(),
        was_submitted: RwSignal::new(false),
    };
    let (error, navigate) = (RwSignal::new(None), use_navigate());
    let saving = PageAction::reporting_to(error);
    let request = move || call(calls::LoadSkillHomes { scope: page.scope.get() });
    use_serial_query(request, move |answer| match answer {
        Ok(homes) => {
            form.home.set(default_home(&homes));
            form.homes.set(homes);
        }
        Err(cause) => error.set(Some(format!("The folders could not be listed. {cause}"))),
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        form.was_submitted.set(true);
        let (name, description) = (form.name.get_untracked(), form.description.get_untracked());
        if skill_name_fault(&name).is_some() || skill_description_line(&description).is_err() {
            return;
        }

        let draft =
            NewSkill { name, description, template: form.template.get_untracked(), home: form.home.get_untracked() };
        let navigate = navigate.clone();
        saving.run("", call(calls::CreateSkill { scope: page.scope.get_untracked(), draft }), move |key| {
            let address = page.skill_href(&key) + "&edit=1";
            navigate(&address, NavigateOptions { replace: true, ..Default::default() });
        });
    };
    view! {
        <form class="skill-new" aria-label="New skill" novalidate on:submit=submit>
            {name_field(form)}
            {description_field(form)}
            {template_field(form)}
            {home_field(form)}
            <ErrorBanner message=error />
            <div class="form-actions">
                <button type="submit" class="button primary" disabled=move || form.homes.read().is_empty()>
                    {move || if saving.is_busy() { "Creating…" } else { "Create skill" }}
                </button>
                <a class="button" href=move || page.href("/library")>"Cancel"</a>
            </div>
        </form>
    }
    .into_any()
}

/// Where most of the person's skills are. Of equals, the first that is no project's.
fn default_home(homes: &[SkillHome]) -> String {
    let best = homes.iter().rev().max_by_key(|home| (home.skill_count, home.location != SkillLocation::Project));
    best.map(|home| home.path.clone()).unwrap_or_default()
}

/// A field whose hint gives way to its fault as the person types. `control` has the id `id`.
fn checked_field(
    id: &'static str,
    label: &'static str,
    control: AnyView,
    hint: &'static str,
    fault: Signal<Option<String>>,
) -> AnyView {
    view! {
        <div class="field">
            <label for=id>{label}</label>
            {control}
            <p id=format!("{id}-hint") class="hint" aria-live="polite">{move || fault.get().unwrap_or_else(|| hint.to_owned())}</p>
        </div>
    }
    .into_any()
}

fn name_field(NewSkillForm { name, was_submitted, .. }: NewSkillForm) -> AnyView {
    let fault = move || name.with(|name| skill_name_fault(name).filter(|_| was_submitted.get() || !name.is_empty()));
    let hint = "Lower-case letters, digits and hyphens, such as release-notes. It names the folder too.";
    let input = view! {
        <input
            id="skill-name"
            class="input"
            autocomplete="off"
            autocapitalize="none"
            spellcheck="false"
            aria-describedby="skill-name-hint"
            aria-invalid=move || fault().map(|_| "true")
            on:input=move |event| name.set(event_target_value(&event).trim().to_owned())
        />
    };
    checked_field("skill-name", "Name", input.into_any(), hint, Signal::derive(fault))
}

fn description_field(NewSkillForm { description, was_submitted, .. }: NewSkillForm) -> AnyView {
    let fault = move || {
        description
            .with(|text| skill_description_line(text).err().filter(|_| was_submitted.get() || !text.trim().is_empty()))
    };
    let hint = "What it does and when to use it. A model decides from this alone whether to read the skill.";
    let area = view! {
        <textarea
            id="skill-description"
            class="input"
            rows="3"
            aria-describedby="skill-description-hint"
            aria-invalid=move || fault().map(|_| "true")
            on:input=move |event| description.set(event_target_value(&event))
        ></textarea>
    };
    checked_field("skill-description", "Description", area.into_any(), hint, Signal::derive(fault))
}

fn template_field(form: NewSkillForm) -> AnyView {
    let choice = move |(template, label, hint): (SkillTemplate, &'static str, &'static str)| {
        let is_first = template == SkillTemplate::Instructions;
        view! {
            <label class="choice">
                <input type="radio" name="template" checked=is_first on:change=move |_| form.template.set(template) />
                <span><strong>{label}</strong><span class="skill-quiet">{hint}</span></span>
            </label>
        }
        .into_any()
    };
    view! { <fieldset class="skill-templates"><legend>"Template"</legend>{Vec::from(TEMPLATES.map(choice))}</fieldset> }
        .into_any()
}

fn home_field(NewSkillForm { home, homes, name, .. }: NewSkillForm) -> AnyView {
    let option = move |SkillHome { path, provider, location, .. }| {
        let tool = tool_label(&provider).map(|tool| format!("{tool} · ")).unwrap_or_default();
        let (label, selected) = (format!("{tool}{} · {path}", label(location.name())), *home.read_untracked() == path);
        view! { <option value=path selected=selected>{label}</option> }.into_any()
    };
    let file = move || match name.get() {
        _ if home.read().is_empty() => "Looking for folders…".to_owned(),
        name if skill_name_fault(&name).is_some() => format!("It gets a folder of its own in {}", home.get()),
        name => format!("Creates {}/{name}/SKILL.md", home.get()),
    };
    view! {
        <div class="field">
            <label for="skill-home">"Where to put it"</label>
            <div class="select">
                <select id="skill-home" class="input" on:change=move |event| home.set(event_target_value(&event))>
                    {move || homes.get().into_iter().map(option).collect_view()}
                </select>
                <Icon name=IconName::ChevronDown />
            </div>
            <p class="hint">{file}</p>
        </div>
    }
    .into_any()
}
