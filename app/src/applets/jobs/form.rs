//! Making and editing a job.

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use skilldock_protocol::limits::JOB_APPROVAL_MINUTES;
use skilldock_protocol::{ApprovalMode, Job, JobAction, JobDraft, Schedule, calls};

use super::JobsState;
use super::schedule::{DEFAULT_CRON, ScheduleFields};
use super::skills::SkillFields;
use crate::applets::Applet;
use crate::state::AppState;
use crate::transport::call;
use crate::ui::{
    ConfirmDialog, Confirmation, ErrorBanner, PageAction, SelectField, TextAreaField, TextField, focus_soon_on,
    time_zone,
};
use crate::workspace::MODES;

/// A new job starts with the chat's agent, folder and skills.
fn blank_draft(applet: Applet) -> JobDraft {
    let attributes = applet.chat.setup.attributes.get_untracked();
    JobDraft {
        name: String::new(),
        prompt: String::new(),
        agent_id: attributes.agent_id,
        skill_ids: attributes.selected_skill_ids,
        skill_mode: attributes.skill_mode,
        working_dir: attributes.working_dir,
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
    let agent_id = RwSignal::new(first.agent_id.clone());
    let skill_ids = RwSignal::new(first.skill_ids.clone());
    let skill_mode = RwSignal::new(first.skill_mode);
    let working_dir = RwSignal::new(first.working_dir.clone());
    let approval_mode = RwSignal::new(first.approval_mode);
    let schedule = RwSignal::new(first.schedule.clone());
    let draft = move || JobDraft {
        name: name.get(),
        prompt: prompt.get(),
        agent_id: agent_id.get(),
        skill_ids: skill_ids.get(),
        skill_mode: skill_mode.get(),
        working_dir: working_dir.get(),
        approval_mode: approval_mode.get(),
        schedule: schedule.get(),
    };
    Effect::new(move || applet.unsaved.set(draft() != first));
    focus_soon_on("job-name".to_owned());

    let saving = PageAction::reporting_to(RwSignal::new(None));
    let leave = Callback::new(move |()| {
        applet.unsaved.set(false);
        state.show_list();
    });
    let save = move |event: SubmitEvent| {
        event.prevent_default();

        let action = id.map_or_else(|| JobAction::Create(draft()), |id| JobAction::Edit(id, draft()));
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
                {agent_field(agent_id)}
                <TextField id="job-folder" label="Working folder" value=working_dir required=true />
                {mode_field(approval_mode)}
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

fn agent_field(agent_id: RwSignal<String>) -> AnyView {
    let agents = AppState::current().agents;
    let options = Signal::derive(move || {
        let chosen = agent_id.get();
        let mut options: Vec<_> = agents.get().into_iter().map(|agent| (agent.agent_id, agent.display_name)).collect();
        if options.iter().all(|(id, _)| *id != chosen) {
            options.push((chosen.clone(), format!("{chosen} (missing)")));
        }
        options
    });
    let on_choose = Callback::new(move |id| agent_id.set(id));
    view! { <SelectField id="job-agent" label="Agent" options value=agent_id on_choose /> }.into_any()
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
