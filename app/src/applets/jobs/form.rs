//! Making and editing a job.

use std::num::NonZeroU32;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::limits::{JOB_APPROVAL_MINUTES, JOB_RUNS_KEPT};
use skilldock_protocol::{
    ApprovalMode, Job, JobAction, JobDraft, Name, Schedule, SkillId, SkillSelection, ThinkingLevel, all_into, calls,
};

use super::JobsState;
use super::schedule::{DEFAULT_CRON, ScheduleFields};
use super::skills::SkillFields;
use crate::applets::Applet;
use crate::chat::THINKING_LEVELS;
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{
    ConfirmDialog, Confirmation, ErrorBanner, PageAction, SelectField, TextAreaField, TextField, focus_soon_on,
    time_zone,
};
use crate::workspace::MODES;

/// A new job starts with the chat's agent, model, folder and skills.
fn blank_draft(applet: Applet) -> JobDraft {
    let attributes = applet.chat.setup.attributes.get_untracked();
    JobDraft {
        selection: attributes.selection(),
        name: String::new(),
        prompt: String::new(),
        agent_id: attributes.agent_id.into(),
        model: attributes.model.map(Name::from),
        thinking_level: attributes.thinking_level,
        kept_chats: NonZeroU32::new(JOB_RUNS_KEPT),
        working_dir: attributes.working_dir.into(),
        approval_mode: attributes.approval_mode,
        schedule: Schedule::Cron { expression: DEFAULT_CRON.to_owned(), time_zone: time_zone() },
    }
}

/// The form that edits `job`, or makes one.
#[component]
pub(super) fn JobForm(applet: Applet, state: JobsState, job: Option<Box<Job>>) -> impl IntoView {
    let id = job.as_ref().map(|job| job.id);
    let first = job.map_or_else(|| blank_draft(applet), |job| job.draft);
    let name = RwSignal::new(first.name.clone());
    let prompt = RwSignal::new(first.prompt.clone());
    let agent_id = RwSignal::new(first.agent_id.to_string());
    let skill_ids = RwSignal::new(all_into::<_, String>(first.selection.skill_ids.clone()));
    let pins = StoredValue::new(first.selection.pinned_skill_ids.clone());
    let is_selected = move |pin: &SkillId| skill_ids.read().iter().any(|id| id == pin);
    let skill_mode = RwSignal::new(first.selection.skill_mode);
    let working_dir = RwSignal::new(first.working_dir.to_string());
    let approval_mode = RwSignal::new(first.approval_mode);
    let schedule = RwSignal::new(first.schedule.clone());
    let model = RwSignal::new(first.model.clone().map(String::from));
    let thinking_level = RwSignal::new(first.thinking_level);
    let kept_chats = RwSignal::new(first.kept_chats.map(|kept| kept.to_string()).unwrap_or_default());
    let draft = move || JobDraft {
        model: model.get().map(Name::from),
        thinking_level: thinking_level.get(),
        kept_chats: kept_chats.read().parse().ok(),
        name: name.get(),
        prompt: prompt.get(),
        agent_id: agent_id.get().into(),
        selection: SkillSelection {
            skill_ids: all_into(skill_ids.get()),
            pinned_skill_ids: pins.get_value().into_iter().filter(is_selected).collect(),
            skill_mode: skill_mode.get(),
        },
        working_dir: working_dir.get().into(),
        approval_mode: approval_mode.get(),
        schedule: schedule.get(),
    };
    let seen = Box::new(first.clone());
    Effect::new(move || applet.unsaved.set(draft() != first));
    focus_soon_on("job-name".to_owned());

    let saving = PageAction::reporting_to(RwSignal::new(None));
    let leave = Callback::new(move |()| {
        applet.unsaved.set(false);
        state.show_list();
    });
    let save = move |event: SubmitEvent| {
        event.prevent_default();

        let action =
            id.map_or_else(|| JobAction::Create(draft()), |id| JobAction::Edit(id, draft(), Some(seen.clone())));
        saving.run("The job was not saved.", call(calls::ActOnJob { action }), move |()| leave.run(()));
    };
    let title = if id.is_some() { "Edit job" } else { "New job" };
    view! {
        <form class="applet" aria-label=title on:submit=save>
            {form_bar(title, applet, leave)}
            <ErrorBanner message=saving.error />
            <div class="applet-body job-form">
                <TextField id="job-name" label="Name" value=name required=true />
                <TextAreaField id="job-prompt" label="Prompt" value=prompt required=true />
                <ScheduleFields schedule />
                {agent_field(agent_id, model)}
                {model_fields(agent_id, model, thinking_level)}
                <TextField id="job-folder" label="Project folder" value=working_dir required=true />
                {mode_field(approval_mode)}
                <TextField
                    id="job-kept"
                    label="Chats to keep"
                    value=kept_chats
                    placeholder="All"
                    pattern=("[1-9][0-9]{0,5}", "A whole number, from 1.")
                    hint="Older runs' chats are deleted, unless you have written in them."
                />
                <SkillFields agent_id working_dir skill_ids skill_mode />
            </div>
        </form>
    }
    .into_any()
}

fn form_bar(title: &'static str, applet: Applet, leave: Callback<()>) -> AnyView {
    let asking = RwSignal::new(None);
    let confirmation = Confirmation::of(asking, move |()| leave.run(()));
    let cancel = move |_| if applet.unsaved.get() { asking.set(Some(())) } else { leave.run(()) };
    view! {
        <div class="applet-bar">
            <span class="applet-title">{title}</span>
            <button type="button" class="button" on:click=cancel>"Cancel"</button>
            <button type="submit" class="button primary">"Save"</button>
        </div>
        <ConfirmDialog confirmation title="Discard your changes?" verb="Discard">
            "What you changed in this job has not been saved."
        </ConfirmDialog>
    }
    .into_any()
}

fn agent_field(agent_id: RwSignal<String>, model: RwSignal<Option<String>>) -> AnyView {
    let agents = AppState::current().agents;
    let options = Signal::derive(move || {
        let chosen = agent_id.get();
        let mut options: Vec<_> = agents.get().into_iter().map(|agent| (agent.agent_id, agent.display_name)).collect();
        if options.iter().all(|(id, _)| *id != chosen) {
            options.push((chosen.clone(), format!("{chosen} (missing)")));
        }
        options
    });
    let on_choose = Callback::new(move |id| {
        agent_id.set(id);
        model.set(None);
    });
    view! { <SelectField id="job-agent" label="Agent" options value=agent_id on_choose /> }.into_any()
}

fn model_fields(
    agent_id: RwSignal<String>,
    model: RwSignal<Option<String>>,
    level: RwSignal<ThinkingLevel>,
) -> AnyView {
    let agents = AppState::current().agents;
    let models = Signal::derive(move || {
        let agent = agents.get().into_iter().find(|agent| agent.agent_id == *agent_id.read());
        let mut ids: Vec<String> = agent.into_iter().flat_map(|agent| agent.models).map(|model| model.id).collect();
        ids.extend(model.get().filter(|chosen| !ids.contains(chosen)));
        let default = (String::new(), "The agent's default".to_owned());
        std::iter::once(default).chain(ids.into_iter().map(|id| (id.clone(), id))).collect()
    });
    let on_model = Callback::new(move |id: String| model.set(Some(id).filter(|id| !id.is_empty())));
    let name =
        |level: ThinkingLevel| THINKING_LEVELS.iter().find(|row| row.0 == level).map_or("", |row| row.2).to_owned();
    let levels = THINKING_LEVELS.iter().map(|row| (row.2.to_owned(), row.2.to_owned())).collect::<Vec<_>>();
    let on_level = Callback::new(move |name: String| {
        THINKING_LEVELS.iter().filter(|row| row.2 == name).for_each(|row| level.set(row.0))
    });
    view! {
        <SelectField id="job-model" label="Model" options=models value=Signal::derive(move || model.get().unwrap_or_default()) on_choose=on_model />
        <SelectField id="job-thinking" label="Thinking" options=levels value=Signal::derive(move || name(level.get())) on_choose=on_level />
    }
    .into_any()
}

fn mode_field(mode: RwSignal<ApprovalMode>) -> AnyView {
    let options = MODES.map(|(_, name, _)| (name.to_owned(), name.to_owned())).to_vec();
    let chosen = move || MODES.into_iter().find(|row| row.0 == mode.get()).unwrap_or(MODES[0]);
    let on_choose = Callback::new(move |name: String| {
        mode.set(MODES.into_iter().find(|row| row.1 == name).unwrap_or(MODES[0]).0);
    });
    view! {
        <div>
            <SelectField id="job-mode" label="Approvals" options value=Signal::derive(move || chosen().1.to_owned()) on_choose />
            <p class="hint">{move || format!("{} A run fails once it has waited {JOB_APPROVAL_MINUTES} minutes.", chosen().2)}</p>
        </div>
    }
    .into_any()
}
