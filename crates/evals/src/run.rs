//! Making and grading one run.

use std::path::{Path, PathBuf};

use skilldock_base::blocking;
use skilldock_base::project::project_root;
use skilldock_base::text::is_binary;
use skilldock_protocol::{
    ApiError, Arm, AssertionKind, EvalCase, EvalPlan, EvalRun, FileChangeKind, Grade, Receipt, SkillUse, Turn,
};
use skilldock_sessions::{Resources, Result, Sessions, Trial, TrialSkills, TrialSpec};

use crate::checks::{self, file_text, start_of};
use crate::judge::{Work, failure_of, judge};
use crate::plan::TestedSkill;
use crate::suite::case_file;

const MAX_FILES: usize = 50;
const JUDGED_FILES: usize = 8;
const JUDGED_FILE_BYTES: usize = 16_000;

/// What the runs of one eval share.
pub(crate) struct Bench {
    pub resources: Resources,
    pub sessions: Sessions,
    pub tested: TestedSkill,
    pub plan: EvalPlan,
    pub earlier_text: Option<String>,
}

impl Bench {
    /// Whatever goes wrong becomes the run's error. Dropping the future stops the run and leaves nothing.
    pub async fn make(&self, mut run: EvalRun) -> (EvalRun, Option<Trial>) {
        let started = async { self.sessions.run_trial(self.spec(&run).await?).await };
        let (trial, turn) = match started.await {
            Ok(ended) => ended,
            Err(error) => return (EvalRun { error: Some(error.message), ..run }, None),
        };
        run.session_id.clone_from(&trial.session_id);
        if let Err(error) = self.fill(&mut run, &turn).await {
            run.error = Some(error.message);
        }
        (run, Some(trial))
    }

    async fn spec(&self, run: &EvalRun) -> Result<TrialSpec> {
        let (tested, arm, case) = (self.tested.clone(), run.arm, self.plan.cases.get(run.case).cloned());
        let (model, file) = (self.plan.request.models[run.model].clone(), tested.file().to_owned());
        let (prompt, skills) = match (&case, arm) {
            (None, _) => {
                let agent = self.resources.agent_registry.agent(Some(&model.agent_id))?;
                let mut sources = self.resources.skill_sources(&agent, &tested.project);
                // Naming a skill for a test is consent, even if its project is not trusted.
                let library = self.resources.library(&agent, &tested.project).await?;
                if library.find(&tested.skill.key).is_none_or(|skill| skill.untrusted) {
                    sources = sources.with_folders(vec![tested.folder().to_owned()]);
                }
                (self.plan.queries[run.case].query.clone(), TrialSkills::Auto(Box::new(sources)))
            }
            (Some(case), Arm::Without) => (case.prompt.clone(), TrialSkills::None),
            (Some(case), _) => {
                let text = self.earlier_text.clone().filter(|_| arm == Arm::Earlier);
                (case.prompt.clone(), TrialSkills::One { file, inline: arm == Arm::Inlined, text })
            }
        };
        let on_disk = move || {
            let files = case.as_ref().map_or(Ok(Vec::new()), |case| placed_files(&tested.suite_folder, case));
            let files =
                files.map_err(|cause| ApiError::invalid(format!("The case cannot be run, because {cause}.")))?;
            Ok(TrialSpec { model, prompt, files, skills, hidden: hidden(&tested, arm, case.is_some()) })
        };
        blocking(on_disk).await?
    }

    async fn fill(&self, run: &mut EvalRun, turn: &Turn) -> Result<()> {
        let Some(outcome) = &turn.outcome else { return Ok(()) };
        let Receipt { skills, usage, cost_usd, duration_ms, .. } = &outcome.receipt;
        (run.cost_usd, run.duration_ms) = (*cost_usd, *duration_ms);
        run.tokens = usage.as_ref().map_or(0, |usage| usage.input_tokens + usage.output_tokens);
        let mut used = skills.iter().filter(|skill| skill.used != SkillUse::Unread);
        run.skill_used = used.clone().find(|it| it.id == self.plan.skill).or(used.next()).map(|it| it.id.clone());
        let is_edited = run.arm != Arm::Earlier
            && skills.iter().any(|it| Path::new(&it.path) == self.tested.file() && it.digest != self.plan.digest);
        // A turn that ran out of steps is graded as it stands, since a skill can be what makes a model go round in circles.
        run.error = failure_of(turn).or(is_edited.then(|| "The skill was edited while the eval ran.".to_owned()));
        let Some(case) = self.plan.cases.get(run.case).filter(|_| run.error.is_none()) else { return Ok(()) };

        let session = self.sessions.open(&run.session_id);
        let (workspace, mut made) = (session.workspace().await?, session.changes(None).await.unwrap_or_default());
        made.retain(|file| file.change != FileChangeKind::Deleted);
        run.files = made
            .iter()
            .take(MAX_FILES)
            .map(|file| workspace.working_dir.join(&file.path).display().to_string())
            .collect();
        let mut files = Vec::new();
        for file in made.into_iter().take(JUDGED_FILES) {
            let text = file_text(&workspace, &file.path).await.filter(|text| !is_binary(text));
            files.push((file.path, start_of(text.as_deref().unwrap_or("(not text)"), JUDGED_FILE_BYTES).to_owned()));
        }
        for assertion in &case.assertions {
            run.grades.push(checks::grade(assertion, turn, &workspace, &self.tested.suite_folder).await);
        }
        let judged = case.assertions.iter().zip(&mut run.grades).filter(|(it, _)| it.kind == AssertionKind::Sentence);
        let (sentences, places): (Vec<&str>, Vec<&mut Grade>) =
            judged.map(|(it, grade)| (it.value.as_str(), grade)).unzip();
        if !sentences.is_empty() {
            let folders = skills.iter().filter_map(|it| Some(Path::new(&it.path).parent()?.display().to_string()));
            let work = Work { case, turn, files, telltales: folders.chain(["SKILL".to_owned()]).collect() };
            let (grades, cost) =
                judge(&self.sessions, self.plan.request.judge.clone().unwrap_or_default(), work, &sentences).await;
            places.into_iter().zip(grades).for_each(|(place, grade)| *place = grade);
            run.other_cost_usd += cost;
        }
        Ok(())
    }
}

/// The cases, the repository that may hold them too and, where the arm is not to have it, the skill as it is now.
fn hidden(tested: &TestedSkill, arm: Arm, is_case: bool) -> Vec<PathBuf> {
    let mut hidden = vec![tested.folder().join("evals"), project_root(tested.folder()).join(".git")];
    hidden.extend(tested.copies.iter().map(|copy| if is_case { copy.clone() } else { copy.join("evals") }));
    if matches!(arm, Arm::Without | Arm::Earlier) {
        hidden.extend([tested.folder(), tested.file()].map(Path::to_owned));
    }
    hidden
}

/// A file goes by its name alone, unless the prompt gives its path or another file has that name.
fn placed_files(folder: &Path, case: &EvalCase) -> std::result::Result<Vec<(PathBuf, String)>, String> {
    let name_of = |path: &str| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let place = |path: &String| {
        let is_shared = case.files.iter().filter(|other| name_of(other) == name_of(path)).count() > 1;
        Ok((
            case_file(folder, path)?,
            if is_shared || case.prompt.contains(path) { path.clone() } else { name_of(path) },
        ))
    };
    case.files.iter().map(place).collect()
}
