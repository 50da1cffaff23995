use async_trait::async_trait;
use skilldock_app::JobsBackend;
use skilldock_protocol::{ApiError, Catalog, Job, JobAction, Schedule, SchedulePreview};

use super::HubBackend;

#[async_trait]
impl JobsBackend for HubBackend {
    async fn jobs(&self, history_of: Option<i64>) -> Result<Vec<Job>, ApiError> {
        self.1.list(history_of).await
    }

    async fn act_on_job(&self, action: JobAction) -> Result<(), ApiError> {
        self.1.act(action).await
    }

    fn preview_schedule(&self, schedule: Schedule) -> Result<SchedulePreview, ApiError> {
        skilldock_jobs::preview(&schedule)
    }

    async fn job_catalog(&self, agent_id: String, working_dir: String) -> Result<Catalog, ApiError> {
        self.0.folder_catalog(&agent_id, &working_dir).await
    }
}
