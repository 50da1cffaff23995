//! One job in the list, with its runs.

use leptos::prelude::*;
use skilldock_protocol::{Job, JobAction, JobRun, RunState};
use skilldock_viewmodel::format::{counted, prose};

use super::{JobsPage, JobsState};
use crate::state::AppState;
use crate::ui::{Icon, IconName, local_time};

type LiveJob = Memo<Option<Job>>;

fn read<T: Default>(job: LiveJob, read: impl FnOnce(&Job) -> T) -> T {
    job.read().as_ref().map(read).unwrap_or_default()
}

/// One job, with its buttons and runs.
#[component]
pub(super) fn JobCard(state: JobsState, id: i64) -> impl IntoView {
    let agents = AppState::current().agents;
    let job: LiveJob = Memo::new(move |_| state.jobs.read().iter().flatten().find(|job| job.id == id).cloned());
    let name = move || read(job, |job| job.draft.name.clone());
    let next = |job: &Job| match job.next_run_at {
        None => "Paused".to_owned(),
        Some(_) if job.overdue => "Next run: when this one ends".to_owned(),
        Some(time) => format!("Next run: {}", local_time(time)),
    };
    let setup = move |job: &Job| {
        let (agents, draft) = (agents.read(), &job.draft);
        let agent = agents.iter().find(|agent| agent.agent_id == draft.agent_id);
        let agent = agent.map_or(draft.agent_id.as_str(), |agent| &agent.display_name);
        let model = draft.model.as_ref().map(|model| format!(" · {model}")).unwrap_or_default();
        format!("{agent}{model} · {} · {}", counted(draft.selection.skill_ids.len(), "skill"), draft.working_dir)
    };
    let shown = move || if state.expanded.get() == Some(id) { usize::MAX } else { 1 };
    let runs = Memo::new(move |_| read(job, |job| job.runs.iter().take(shown()).cloned().collect::<Vec<_>>()));
    view! {
        <article class="job" aria-label=name>
            <h2>{name}</h2>
            <p class="job-prompt">{move || read(job, |job| job.draft.prompt.clone())}</p>
            <p class="job-detail">{move || read(job, setup)}</p>
            <p class="job-detail">{move || read(job, |job| job.schedule_words.clone())}</p>
            <p class="job-next">{move || read(job, next)}</p>
            {actions(state, id, job)}
            <ol class="job-runs" aria-label="Runs" hidden=move || runs.read().is_empty()>
                {move || runs.get().into_iter().map(run_row).collect_view()}
            </ol>
        </article>
    }
    .into_any()
}

fn actions(state: JobsState, id: i64, job: LiveJob) -> AnyView {
    let is_paused = move || read(job, |job| job.next_run_at.is_none());
    let is_busy = move || read(job, |job| job.runs.first().is_some_and(|run| run.state.is_unfinished()));
    let is_expanded = move || state.expanded.get() == Some(id);
    let run_now = move |_| {
        if !is_busy() {
            state.act(JobAction::RunNow(id));
        }
    };
    let pause = move |_| state.act(if is_paused() { JobAction::Resume(id) } else { JobAction::Pause(id) });
    let edit = move |_| state.page.set(JobsPage::Form(job.get().map(Box::new)));
    let expand = move |_| state.expanded.set((!is_expanded()).then_some(id));
    let delete = move |_| state.deleting.set(job.get().map(|job| (id, job.draft.name)));
    view! {
        <div class="job-actions">
            // Not `disabled`, which would drop the focus as the run starts.
            <button type="button" class="button" aria-disabled=move || is_busy().to_string() on:click=run_now>
                "Run now"
            </button>
            <button type="button" class="button" on:click=pause>{move || if is_paused() { "Resume" } else { "Pause" }}</button>
            <button type="button" class="button" on:click=edit>"Edit"</button>
            <button
                type="button"
                class="button"
                hidden=move || read(job, |job| job.runs.is_empty())
                aria-expanded=move || is_expanded().to_string()
                on:click=expand
            >
                "History"
            </button>
            <button type="button" class="icon-button" aria-label="Delete" title="Delete" on:click=delete>
                <Icon name=IconName::Trash />
            </button>
        </div>
    }
    .into_any()
}

fn run_row(run: JobRun) -> AnyView {
    let link_text = if run.state == RunState::Waiting { "Answer in chat" } else { "Open chat" };
    let (class, state, reason) = match run.state {
        RunState::Running => ("badge accent", "Running", None),
        RunState::Waiting => ("badge warning", "Waiting for approval", None),
        RunState::Completed => ("badge success", "Completed", None),
        RunState::Interrupted(reason) => ("badge", "Interrupted", Some(reason)),
        RunState::Failed(reason) => ("badge danger", "Failed", Some(reason)),
    };
    let chat = run.session_id.map(|id| match run.session_deleted {
        true => view! { <span class="job-chat job-detail">"Chat deleted"</span> }.into_any(),
        false => view! { <a class="job-chat" href=format!("/chat/{id}")>{link_text}</a> }.into_any(),
    });
    let trigger = if run.manual { "manual" } else { "scheduled" };
    view! {
        <li>
            <span class=class>{state}</span>
            <span class="job-detail">{format!("{} · {trigger}", local_time(run.started_at))}</span>
            {chat}
            {reason.map(|reason| view! { <p>{prose(&reason)}</p> })}
        </li>
    }
    .into_any()
}
