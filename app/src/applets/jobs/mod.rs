//! Prompts that run on a schedule.

mod card;
mod form;
mod schedule;
mod skills;

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use skilldock_protocol::{Job, JobAction, calls};

use super::Applet;
use crate::transport::call;
use crate::ui::{
    ConfirmDialog, Confirmation, ErrorBanner, Icon, IconName, Note, focus_soon_on, time_zone, use_serial_query,
};
use card::JobCard;
use form::JobForm;

const POLL: Duration = Duration::from_secs(1);
const NEW_JOB_ID: &str = "job-new";

#[derive(Clone, Default)]
enum JobsPage {
    #[default]
    List,
    /// Given no job, the form makes one.
    Form(Option<Box<Job>>),
}

#[derive(Clone, Copy, Default)]
struct JobsState {
    /// None until the first answer.
    jobs: RwSignal<Option<Vec<Job>>>,
    page: RwSignal<JobsPage>,
    /// The job whose history is open.
    expanded: RwSignal<Option<i64>>,
    /// The id and name of the job that the person is asked about.
    deleting: RwSignal<Option<(i64, String)>>,
    error: RwSignal<Option<String>>,
    load_error: RwSignal<Option<String>>,
    reload: Trigger,
}

impl JobsState {
    fn act(self, action: JobAction) {
        spawn_local(async move {
            self.error.try_set(call(calls::ActOnJob { action }).await.err().map(|error| error.to_string()));
            self.reload.notify();
        });
    }

    fn show_list(self) {
        self.page.set(JobsPage::List);
        self.reload.notify();
        focus_soon_on(NEW_JOB_ID.to_owned());
    }
}

/// The applet that lists and edits scheduled jobs.
#[component]
pub fn Jobs(applet: Applet) -> impl IntoView {
    let state = JobsState::default();
    applet.poll(POLL);
    let request = move || {
        applet.refresh.track();
        state.reload.track();
        let history_of = state.expanded.get();
        call(calls::LoadJobs { history_of })
    };
    use_serial_query(request, move |loaded| {
        state.load_error.set(loaded.as_ref().err().map(ToString::to_string));
        if let Ok(jobs) = loaded {
            state.jobs.set(Some(jobs));
        }
    });
    let page = move || match state.page.get() {
        JobsPage::List => job_list(state),
        JobsPage::Form(job) => view! { <JobForm applet state job /> }.into_any(),
    };
    view! { <div class="applet jobs">{page} {delete_dialog(state)}</div> }.into_any()
}

fn job_list(state: JobsState) -> AnyView {
    let ids = move || state.jobs.read().iter().flatten().map(|job| job.id).collect::<Vec<_>>();
    let is_empty = Memo::new(move |_| state.jobs.read().as_ref().map(Vec::is_empty));
    let load_error = Memo::new(move |_| state.load_error.get());
    let body = move || match is_empty.get() {
        None => view! { <p class="applet-note" role="status">"Loading jobs…"</p> }.into_any(),
        Some(true) => {
            let hint = "A job sends a prompt to an agent on a schedule, while Skilldock runs. Each run is a new chat.";
            view! { <Note title="No jobs yet" hint /> }.into_any()
        }
        Some(false) => {
            view! { <For each=ids key=|id| *id children=move |id| view! { <JobCard state id /> } /> }.into_any()
        }
    };
    let stale = move |error| view! { <p class="job-fault" role="alert">{format!("{error} Trying again…")}</p> };
    view! {
        <div class="applet-bar">
            <span class="applet-title">{format!("Times are in {}", time_zone())}</span>
            <button
                id=NEW_JOB_ID
                type="button"
                class="button primary"
                on:click=move |_| state.page.set(JobsPage::Form(None))
            >
                <Icon name=IconName::Plus />
                "New job"
            </button>
        </div>
        <div class="applet-body job-list">
            <ErrorBanner message=state.error />
            {move || load_error.get().map(stale)}
            {body}
        </div>
    }
    .into_any()
}

fn delete_dialog(state: JobsState) -> AnyView {
    let confirmation = Confirmation::of(state.deleting, move |(id, _)| {
        state.act(JobAction::Delete(id));
        focus_soon_on(NEW_JOB_ID.to_owned());
    });
    view! {
        <ConfirmDialog confirmation title="Delete this job?" verb="Delete">
            <strong>{move || state.deleting.get().map(|(_, name)| name)}</strong>
            " and its history will be gone for good. Its chats stay, and a run that is under way goes on."
        </ConfirmDialog>
    }
    .into_any()
}
