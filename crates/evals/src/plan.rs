//! What an eval will run, and about what it will cost.

use std::path::{Path, PathBuf};

use skilldock_base::blocking;
use skilldock_protocol::{
    ApiError, Arm, AssertionKind, EvalCase, EvalPlan, EvalRequest, EvalRun, ModelChoice, Prices, Skill, TriggerQuery,
    Usage, estimate_tokens,
};
use skilldock_sessions::{Resources, Result};
use skilldock_tools::{Permissions, Workspace, why_no_sandbox};

use crate::{CASES_FILE, load_suite};

const MAX_RUNS_A_CASE: u32 = 20;
const MAX_RUNS: usize = 5000;
const MAX_MODELS: usize = 10;
/// What the estimate takes a run to be: so many requests, each with the tools and the prompt, and so long an answer.
const REQUESTS: u64 = 3;
const BASE_TOKENS: u64 = 2500;
const ANSWER_TOKENS: u64 = 1000;

/// A skill as an eval needs it.
#[derive(Debug, Clone)]
pub struct TestedSkill {
    pub skill: Skill,
    pub digest: String,
    /// The folder that holds its `evals`: its own, or one in the data folder.
    pub suite_folder: PathBuf,
    /// The folders of its other copies.
    pub copies: Vec<PathBuf>,
    /// Whose skills it competes with.
    pub project: PathBuf,
}

impl TestedSkill {
    pub fn file(&self) -> &Path {
        Path::new(&self.skill.skill_path)
    }

    pub fn folder(&self) -> &Path {
        self.skill.folder()
    }
}

/// Checks a request, and works out its runs and their cost. It may ask each service for its models.
pub async fn plan(resources: &Resources, tested: &TestedSkill, mut request: EvalRequest) -> Result<EvalPlan> {
    if !(1..=MAX_RUNS_A_CASE).contains(&request.runs) || request.models.len() > MAX_MODELS {
        return Err(ApiError::invalid(format!(
            "An eval makes 1 to {MAX_RUNS_A_CASE} runs a case, on up to {MAX_MODELS} models."
        )));
    }
    let (folder, name) = (tested.suite_folder.clone(), tested.skill.id.clone());
    let mut suite = blocking(move || load_suite(&folder)).await?;
    let mut notes = suite.problems;
    if request.triggers && suite.queries.is_empty() {
        notes.push(
            "There is no file of trigger queries, so the cases' prompts stand in, and no false alarm can show."
                .to_owned(),
        );
        suite
            .queries
            .extend(suite.cases.iter().map(|case| TriggerQuery { query: case.prompt.clone(), should_trigger: true }));
    }
    let (cases, queries) = if request.triggers { (Vec::new(), suite.queries) } else { (suite.cases, Vec::new()) };
    if cases.is_empty() && queries.is_empty() {
        let file = tested.suite_folder.join(CASES_FILE);
        return Err(ApiError::invalid(
            format!("{name} has no usable case in {}. {}", file.display(), notes.join(" ")).trim_end(),
        ));
    }
    if request.triggers && tested.skill.disable_model_invocation {
        return Err(ApiError::invalid(format!(
            "The model cannot take up {name} by itself, so nothing can trigger it."
        )));
    }

    if request.models.is_empty() {
        request.models.push(ModelChoice::default());
    }
    let mut judge = request.judge.take().unwrap_or_else(|| request.models[0].clone());
    let mut prices = Vec::new();
    for choice in &mut request.models {
        prices.push(settle(resources, choice).await?);
        let agent = resources.agent_registry.agent(Some(&choice.agent_id))?;
        notes.extend(agent.runs_program().then(|| {
            let agent = agent.info().display_name;
            format!("{agent} has its own tools and finds skills itself. Its runs may use the network, and may read this skill or its cases in any arm.")
        }));
    }
    let judge_prices = settle(resources, &mut judge).await?;
    request.judge = Some(judge);
    let no_sandbox = Workspace { working_dir: resources.applets_folder(), ..Workspace::default() };
    let no_sandbox = blocking(move || why_no_sandbox(&Permissions::new(&no_sandbox))).await?;
    notes.extend(no_sandbox.map(|reason| format!("Commands are refused in every run, because {reason}.")));

    let total_runs =
        (cases.len() + queries.len()) * request.models.len() * request.arms().len() * request.runs as usize;
    if total_runs > MAX_RUNS {
        return Err(ApiError::invalid(format!("That makes {total_runs} runs, and an eval has at most {MAX_RUNS}.")));
    }
    let mut plan = EvalPlan {
        skill: name,
        digest: tested.digest.clone(),
        request,
        cases,
        queries,
        total_runs,
        estimated_cost_usd: None,
        notes,
    };
    let cost_of = |run: EvalRun| {
        let case = plan.cases.get(run.case);
        let skill_tokens = if run.arm == Arm::Without { 0 } else { tested.skill.tokens };
        let read = BASE_TOKENS + u64::from(skill_tokens + case.map_or(0, |it| estimate_tokens(it.prompt.len() as u64)));
        let usage = |input_tokens, output_tokens| Usage { input_tokens, output_tokens, ..Usage::default() };
        let judging = if case.is_some_and(has_sentences) {
            judge_prices?.cost(&usage(BASE_TOKENS, ANSWER_TOKENS / 2))
        } else {
            0.0
        };
        let own =
            if case.is_some() { usage(read * REQUESTS, ANSWER_TOKENS) } else { usage(read * 2, ANSWER_TOKENS / 2) };
        Some(prices[run.model]?.cost(&own) + judging)
    };
    plan.estimated_cost_usd = runs_of(&plan).map(cost_of).sum();
    check_cost_limit(&plan, plan.request.max_cost_usd).map(|()| plan)
}

pub(crate) fn check_cost_limit(plan: &EvalPlan, limit: Option<f64>) -> Result<()> {
    match limit {
        Some(limit) if limit.is_nan() || limit <= 0.0 => Err(ApiError::invalid("A cost limit must be more than 0.")),
        Some(_) if plan.estimated_cost_usd.is_none() => Err(ApiError::invalid(
            "A model has no known price, so a cost limit could not be kept. Set its chat.prices, or leave the limit out.",
        )),
        _ => Ok(()),
    }
}

fn has_sentences(case: &EvalCase) -> bool {
    case.assertions.iter().any(|it| it.kind == AssertionKind::Sentence)
}

/// Names the agent and the model, so that a resumed eval goes on with the same. Gives the prices, if they are known.
async fn settle(resources: &Resources, choice: &mut ModelChoice) -> Result<Option<Prices>> {
    let agent = resources.agent_registry.agent(Some(choice.agent_id.as_str()).filter(|id| !id.is_empty()))?;
    choice.agent_id = agent.id().into();
    if agent.info().is_external {
        return Err(ApiError::invalid(format!(
            "{} runs elsewhere, so it can take no part in an eval.",
            agent.info().display_name
        )));
    }
    if !agent.runs_program() {
        choice.model = Some(agent.choose_model(choice.model.as_deref()).await?.name.into());
    }
    Ok(agent
        .models()
        .into_iter()
        .find(|model| choice.model.as_deref() == Some(&model.id))
        .and_then(|model| model.prices))
}

/// Every run, yet to be made. The arms take turns at going first, so that a change over time favours none.
pub(crate) fn runs_of(plan: &EvalPlan) -> impl Iterator<Item = EvalRun> + use<> {
    let (arms, models, cases) = (plan.request.arms(), plan.request.models.len(), plan.cases.len() + plan.queries.len());
    (0..plan.total_runs).map(move |number| {
        let group = number / arms.len();
        let (model, case, round) = (group % models, group / models % cases, group / models / cases);
        EvalRun { number, model, case, arm: arms[(number + case + round) % arms.len()], ..EvalRun::default() }
    })
}
