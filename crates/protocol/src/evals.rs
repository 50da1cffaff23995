//! A skill's tests: the cases, the runs of an eval, and what they show.

use serde::{Deserialize, Serialize};

use crate::{AgentId, LibraryScope, Name, SessionId};

/// A skill, by its key, its name or the full path of its folder.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SkillRef {
    pub scope: LibraryScope,
    pub skill: String,
}

/// One task, and what must hold of its answer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EvalCase {
    /// Its place in the file. None for one that is not saved yet.
    pub index: Option<usize>,
    pub id: String,
    pub prompt: String,
    /// What a good answer is like, for the judge.
    pub expected: String,
    /// From the skill's folder.
    pub files: Vec<String>,
    pub assertions: Vec<Assertion>,
}

/// One thing that must hold of a case's run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Assertion {
    pub kind: AssertionKind,
    pub value: String,
    /// A file in the run's folder.
    pub path: String,
    /// The exit status that a command must have.
    pub status: i32,
}

/// What an assertion checks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AssertionKind {
    /// Judged by a model.
    #[default]
    Sentence,
    Contains,
    NotContains,
    Regex,
    ValidJson,
    FileExists,
    FileContains,
    ToolUsed,
    Command,
}

impl AssertionKind {
    /// Each with its `type` in a file, and its label.
    pub const ALL: [(Self, &str, &str); 9] = [
        (Self::Sentence, "sentence", "A model judges"),
        (Self::Contains, "contains", "Contains"),
        (Self::NotContains, "not_contains", "Does not contain"),
        (Self::Regex, "regex", "Matches the regex"),
        (Self::ValidJson, "valid_json", "Is valid JSON"),
        (Self::FileExists, "file_exists", "File exists"),
        (Self::FileContains, "file_contains", "File contains"),
        (Self::ToolUsed, "tool_used", "Uses the tool"),
        (Self::Command, "command", "Command succeeds"),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn needs_value(self) -> bool {
        !matches!(self, Self::ValidJson | Self::FileExists)
    }

    pub fn needs_path(self) -> bool {
        matches!(self, Self::FileExists | Self::FileContains)
    }
}

impl std::fmt::Display for Assertion {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { kind, value, path, status } = self;
        let (_, _, label) = AssertionKind::ALL[*kind as usize];
        match kind {
            AssertionKind::Sentence => formatter.write_str(value),
            AssertionKind::FileContains => write!(formatter, "{path} contains: {value}"),
            AssertionKind::Command if *status != 0 => write!(formatter, "Command exits with {status}: {value}"),
            _ if value.is_empty() && path.is_empty() => formatter.write_str(label),
            _ if !value.is_empty() && !path.is_empty() => write!(formatter, "{label} in {path}: {value}"),
            _ => write!(formatter, "{label}: {path}{value}"),
        }
    }
}

/// A message for which the model should, or should not, read the skill.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TriggerQuery {
    pub query: String,
    pub should_trigger: bool,
}

/// What a skill's `evals` folder holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    pub cases: Vec<EvalCase>,
    pub queries: Vec<TriggerQuery>,
    /// Each file or case that cannot be used, with the cause.
    pub problems: Vec<String>,
    /// Of the file of cases, so that a stale form cannot overwrite a newer save.
    pub version: String,
}

/// The Tests section of a skill's page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SkillTests {
    pub suite: Suite,
    /// Where cases are saved.
    pub file: String,
    /// Of its SKILL.md as it is now.
    pub digest: String,
    /// The newest first, as are the versions.
    pub history: Vec<EvalSummary>,
    pub versions: Vec<KeptVersion>,
    /// The key and id of each skill whose description competes with this one's.
    pub rivals: Vec<(String, String)>,
}

/// A text that a skill's SKILL.md has had.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptVersion {
    pub digest: String,
    /// When it was first seen.
    pub at: i64,
}

/// An agent, and optionally one of its models.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelChoice {
    pub agent_id: AgentId,
    /// None for the agent's first.
    pub model: Option<Name>,
}

impl ModelChoice {
    /// The model's name, or else the agent's.
    pub fn label(&self) -> &str {
        self.model.as_deref().unwrap_or(&self.agent_id)
    }
}

/// What the person chooses of an eval.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct EvalRequest {
    /// Empty for the first agent.
    pub models: Vec<ModelChoice>,
    /// None for the first of `models`.
    pub judge: Option<ModelChoice>,
    /// For each case, arm and model.
    pub runs: u32,
    pub max_cost_usd: Option<f64>,
    /// Adds the arm [`Arm::Inlined`].
    pub inlined: bool,
    /// Adds the arm [`Arm::Earlier`], with the version that has this digest.
    pub earlier: Option<String>,
    /// Puts the trigger queries to the model, in place of the cases.
    pub triggers: bool,
}

/// What an eval will do. It is fixed at the start, so that it can be resumed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EvalPlan {
    pub skill: String,
    pub digest: String,
    /// With each model named.
    pub request: EvalRequest,
    pub cases: Vec<EvalCase>,
    pub queries: Vec<TriggerQuery>,
    pub total_runs: usize,
    /// None where a model has no known price.
    pub estimated_cost_usd: Option<f64>,
    /// What was left out, and what could not be ensured.
    pub notes: Vec<String>,
}

/// One way of running a case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arm {
    #[default]
    With,
    Without,
    Inlined,
    Earlier,
}

impl Arm {
    pub fn label(self) -> &'static str {
        match self {
            Self::With => "With the skill",
            Self::Without => "Without",
            Self::Inlined => "Inlined",
            Self::Earlier => "Earlier version",
        }
    }

    /// What follows "a run" in a sentence.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::With => "with the skill",
            Self::Without => "without the skill",
            Self::Inlined => "with the skill inlined",
            Self::Earlier => "with the earlier version",
        }
    }
}

impl EvalRequest {
    pub fn arms(&self) -> Vec<Arm> {
        let wanted = [
            (Arm::With, true),
            (Arm::Without, !self.triggers),
            (Arm::Inlined, self.inlined && !self.triggers),
            (Arm::Earlier, self.earlier.is_some() && !self.triggers),
        ];
        wanted.into_iter().filter_map(|(arm, is_wanted)| is_wanted.then_some(arm)).collect()
    }
}

/// One turn of an eval.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EvalRun {
    pub number: usize,
    /// Places in the plan's models, and in its cases or queries.
    pub model: usize,
    pub case: usize,
    pub arm: Arm,
    /// Its hidden session. Empty if none could be made.
    pub session_id: SessionId,
    /// Why it gave nothing to grade.
    pub error: Option<String>,
    /// One for each assertion.
    pub grades: Vec<Grade>,
    /// The skill that the model used first.
    pub skill_used: Option<String>,
    /// The files that it made or changed, by their full paths.
    pub files: Vec<String>,
    pub tokens: u64,
    pub duration_ms: u64,
    pub cost_usd: Option<f64>,
    /// The judge's cost, and that of earlier tries that ended in an error.
    pub other_cost_usd: f64,
}

impl EvalRun {
    pub fn has_error(&self) -> bool {
        self.error.is_some() || self.grades.iter().any(|grade| grade.counted().is_none())
    }
}

/// Whether an assertion held in one run, and the evidence.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Grade {
    /// None for an error, which `evidence` names.
    pub passed: Option<bool>,
    pub evidence: String,
    /// What the person says.
    pub overruled: Option<bool>,
}

impl Grade {
    pub fn counted(&self) -> Option<bool> {
        self.overruled.or(self.passed)
    }
}

/// What an eval says of a skill.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvalVerdict {
    Helps,
    Hurts,
    #[default]
    Inconclusive,
}

/// One arm against another, on one model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EvalResult {
    pub agent_id: String,
    pub model: String,
    pub arm: Arm,
    pub baseline: Arm,
    pub verdict: EvalVerdict,
    /// The arm's pass rate less the baseline's, from -1 to 1.
    pub difference: f64,
    pub interval: [f64; 2],
    /// Runs of the two arms that gave no grade, or not every grade.
    pub errors: usize,
    /// The cases that were run but, for errors, have no grade in one arm.
    pub left_out: Vec<String>,
    /// About how many more would settle it.
    pub more_cases: Option<usize>,
    /// Those with a grade in both arms.
    pub cases: Vec<CaseResult>,
    /// For a run of the arm, and one of the baseline.
    pub means: [RunMeans; 2],
    /// The arm's runs in which the model was not seen to use the skill.
    pub unread: usize,
    /// The assertions that passed in every run of both arms, each after its case's id.
    pub always_passed: Vec<String>,
}

/// How often one case passed, in an arm and in its baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseResult {
    pub id: String,
    pub pass_rate: f64,
    pub baseline_pass_rate: f64,
}

/// What a run took on average.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunMeans {
    pub tokens: f64,
    pub duration_ms: f64,
    pub cost_usd: Option<f64>,
}

/// How often one model read the skill, counted in runs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TriggerResult {
    pub agent_id: String,
    pub model: String,
    pub hits: usize,
    pub misses: usize,
    pub false_alarms: usize,
    pub rightly_silent: usize,
    pub errors: usize,
    /// The skills that were read where this one should have been, each with how often.
    pub rivals: Vec<(String, usize)>,
}

/// An eval as far as it has come.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Eval {
    pub id: i64,
    pub plan: EvalPlan,
    pub runs: Vec<EvalRun>,
    pub is_running: bool,
    /// Why it ended early, other than by Stop.
    pub halt: Option<String>,
    pub cost_usd: f64,
    pub results: Vec<EvalResult>,
    pub triggers: Vec<TriggerResult>,
}

/// A row of a skill's history.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EvalSummary {
    pub id: i64,
    pub at: i64,
    pub digest: String,
    pub model: String,
    pub is_triggers: bool,
    /// The first model's, once every run has ended and there is something to judge.
    pub verdict: Option<EvalVerdict>,
    pub difference: f64,
}

/// What can be done to an eval.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EvalAction {
    Stop,
    /// Makes the runs that are missing, and again those that ended in an error. It may spend up to this much more.
    Resume(Option<f64>),
    Delete,
    /// None gives the grade back to its grader.
    Overrule {
        run: usize,
        assertion: usize,
        passed: Option<bool>,
    },
}
