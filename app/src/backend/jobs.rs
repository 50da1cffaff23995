use async_trait::async_trait;
use skilldock_protocol::{ApiError, Catalog, Job, JobAction, Schedule, SchedulePreview};

#[async_trait]
pub trait JobsBackend: Send + Sync {
    /// Every job with its last run, and one with its whole history.
    async fn jobs(&self, history_of: Option<i64>) -> Result<Vec<Job>, ApiError>;
    async fn act_on_job(&self, action: JobAction) -> Result<(), ApiError>;
    fn preview_schedule(&self, schedule: Schedule) -> Result<SchedulePreview, ApiError>;
    /// The skills that a job with this agent and folder can have.
    async fn job_catalog(&self, agent_id: String, working_dir: String) -> Result<Catalog, ApiError>;
}
