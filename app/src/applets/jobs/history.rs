//! A job's runs, each with the way to its chat.

use leptos::prelude::*;
use skilldock_protocol::{JobRun, RunState};
use skilldock_viewmodel::format::prose;

use crate::ui::local_time;

/// A list of a job's runs.
#[component]
pub fn History(runs: Memo<Vec<JobRun>>) -> impl IntoView {
    view! {
        <ol class="job-runs" aria-label="Runs" hidden=move || runs.read().is_empty()>
            {move || runs.get().into_iter().map(run_row).collect_view()}
        </ol>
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
