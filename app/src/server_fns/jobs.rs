use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use skilldock_protocol::{Catalog, Job, JobAction, Schedule, SchedulePreview};

#[cfg(feature = "ssr")]
use super::backend;
use crate::transport::{CallError, SecretClient};

#[server(prefix = "/api/fn", endpoint = "jobs", input = Json, client = SecretClient)]
pub async fn load_jobs(history_of: Option<i64>) -> Result<Vec<Job>, CallError> {
    Ok(backend().jobs(history_of).await?)
}

#[server(prefix = "/api/fn", endpoint = "act_on_job", input = Json, client = SecretClient)]
pub async fn act_on_job(action: JobAction) -> Result<(), CallError> {
    Ok(backend().act_on_job(action).await?)
}

/// A half-typed schedule is an ordinary thing to ask about, so its fault is part of the answer.
#[server(prefix = "/api/fn", endpoint = "preview_schedule", input = Json, client = SecretClient)]
pub async fn preview_schedule(schedule: Schedule) -> Result<Result<SchedulePreview, String>, CallError> {
    Ok(backend().preview_schedule(schedule).map_err(|error| error.message))
}

/// So is a half-typed folder.
#[server(prefix = "/api/fn", endpoint = "job_catalog", input = Json, client = SecretClient)]
pub async fn job_catalog(agent_id: String, working_dir: String) -> Result<Result<Catalog, String>, CallError> {
    Ok(backend().job_catalog(agent_id, working_dir).await.map_err(|error| error.message))
}
