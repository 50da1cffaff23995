//! Prompts that run on a schedule. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};

use crate::{AgentId, ApprovalMode, Name, PathText, SessionId, SkillSelection};

/// What the person chooses of a job.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobDraft {
    pub name: String,
    pub prompt: String,
    pub agent_id: AgentId,
    /// None stands for the agent's first.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub model: Option<Name>,
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub thinking_level: crate::ThinkingLevel,
    /// How many runs' chats stay. None keeps all.
    #[serde(default, skip_serializing_if = "crate::is_default")]
    pub kept_chats: Option<std::num::NonZeroU32>,
    #[serde(flatten)]
    pub selection: SkillSelection,
    pub working_dir: PathText,
    #[serde(default)]
    pub approval_mode: ApprovalMode,
    pub schedule: Schedule,
}

/// When a job runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Schedule {
    Cron { expression: String, time_zone: String },
    Interval { seconds: u64 },
}

/// A schedule in words, with the times of its next runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SchedulePreview {
    pub words: String,
    pub next_runs: Vec<i64>,
}

/// A prompt that runs on a schedule, with its history.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    pub id: i64,
    pub draft: JobDraft,
    pub schedule_words: String,
    /// None while it is paused.
    pub next_run_at: Option<i64>,
    /// Its time has passed, and it starts as soon as the present run ends.
    pub overdue: bool,
    /// The newest first. Only the last one, unless the history was asked for.
    pub runs: Vec<JobRun>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobRun {
    pub started_at: i64,
    /// Started by Run now, not by the schedule.
    pub manual: bool,
    pub state: RunState,
    /// None if the run never came as far as a chat.
    pub session_id: Option<SessionId>,
    pub session_deleted: bool,
}

/// How a job's run stands, or how it ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RunState {
    Running,
    /// For an approval.
    Waiting,
    Completed,
    Interrupted(String),
    Failed(String),
}

impl RunState {
    pub fn is_unfinished(&self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }
}

/// A change that the page makes to the jobs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum JobAction {
    Create(JobDraft),
    /// The last is what the form began with. If the job is no longer that, the edit is refused.
    Edit(i64, JobDraft, #[serde(default)] Option<Box<JobDraft>>),
    Pause(i64),
    Resume(i64),
    RunNow(i64),
    Delete(i64),
}

/// Each unit's name and its seconds, the smallest first.
pub const INTERVAL_UNITS: [(&str, u64); 4] = [("second", 1), ("minute", 60), ("hour", 3600), ("day", 86_400)];

/// An interval as a count of the largest unit that divides it.
pub fn interval_in_units(seconds: u64) -> (u64, (&'static str, u64)) {
    let unit = INTERVAL_UNITS.into_iter().rfind(|(_, size)| seconds.is_multiple_of(*size)).unwrap_or(INTERVAL_UNITS[0]);
    (seconds / unit.1, unit)
}
