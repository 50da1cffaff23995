//! `skilldock eval`: a skill's cases with it and without, and the verdict.

mod junit;
mod report;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use indicatif::ProgressBar;
use skilldock_protocol::{
    Eval, EvalAction, EvalRequest, EvalVerdict, LibraryScope, ModelChoice, Name, SkillRef, calls,
};
use skilldock_viewmodel::evals::plan_sentence;

use crate::backend::with_backend;
use crate::client::Client;
use crate::output::{self, note, plain};
use crate::path_args::current_folder;
use crate::prompt::{ask, may_ask};
use crate::{PathArgs, StopSignals};

const POLL: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Args {
    /// A skill's name, or its folder
    skill: String,
    #[command(flatten)]
    paths: PathArgs,
    /// An agent to test on, as ID or ID:MODEL; give it again for more [default: the first agent]
    #[arg(long, value_name = "ID")]
    agent: Vec<String>,
    /// The agent that judges sentences, as ID or ID:MODEL [default: the first that is tested]
    #[arg(long, value_name = "ID")]
    judge: Option<String>,
    /// How often to run each case in each arm
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=20))]
    runs: u32,
    /// Stop before the cost passes this many US dollars
    #[arg(long, value_name = "USD")]
    max_cost: Option<f64>,
    /// Also run each case with the skill inlined
    #[arg(long)]
    inlined: bool,
    /// Also run each case with the kept version whose digest starts so
    #[arg(long, value_name = "DIGEST")]
    earlier: Option<String>,
    /// Test whether the model picks the skill among your others, in place of the cases
    #[arg(long, conflicts_with_all = ["inlined", "earlier", "judge"])]
    triggers: bool,
    /// Go on with the last eval, if it is unfinished and has these options
    #[arg(long)]
    resume: bool,
    /// Start without asking, as without a terminal
    #[arg(long, short)]
    yes: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Also write the result to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

fn model_choice(written: &str) -> ModelChoice {
    let (agent_id, model) = written.split_once(':').map_or((written, None), |(id, model)| (id, Some(model.to_owned())));
    ModelChoice { agent_id: agent_id.into(), model: model.map(Name::from) }
}

/// A folder by its full path, or else the name.
fn skill_of(written: &str) -> Result<String> {
    let path = Path::new(written);
    let folder = if path.is_file() && path.ends_with("SKILL.md") { &path.with_file_name(".") } else { path };
    if !written.contains('/') && !folder.join("SKILL.md").exists() {
        return Ok(written.to_owned());
    }
    Ok(folder.canonicalize().with_context(|| format!("cannot open {}", plain(written)))?.to_string_lossy().into_owned())
}

#[tokio::main]
pub async fn run(args: Args) -> Result<ExitCode> {
    let Args { skill, paths, agent, judge, runs, max_cost, inlined, earlier, triggers, resume, yes, json, junit } =
        args;
    let scope = LibraryScope { working_dir: Some(current_folder()?.to_string_lossy().into_owned().into()) };
    let skill = SkillRef { scope, skill: skill_of(&skill)? };
    let mut named = std::collections::HashSet::new();
    let agent: Vec<&String> = agent.iter().filter(|it| named.insert(*it)).collect();
    if let Some(file) = junit.as_ref().filter(|file| file.is_dir() || !file.with_file_name(".").is_dir()) {
        bail!("cannot write {}: it is a folder, or its folder does not exist", file.display());
    }
    let (models, judge) = (agent.iter().map(|it| model_choice(it)).collect(), judge.as_deref().map(model_choice));
    if max_cost.is_some_and(|limit| !limit.is_finite()) {
        bail!("--max-cost takes a number of US dollars");
    }
    let request = EvalRequest { models, judge, runs, max_cost_usd: max_cost, inlined, earlier, triggers };
    let work = async |endpoint, stop: &mut StopSignals| {
        let client = Client::new(endpoint)?;
        let plan = client.call(calls::PlanEval { skill: skill.clone(), request: request.clone() }).await?;
        plan.notes.iter().for_each(|text| note(&format!("warning: {text}")));
        note(&format!("{}: {}", plan.skill, plan_sentence(&plan)));
        let unfinished = client.call(calls::UnfinishedEval { skill: skill.clone(), request: request.clone() }).await?;
        if resume {
            note(if unfinished.is_some() {
                "The finished runs of the last eval are kept."
            } else {
                "No unfinished eval has these options, so this is a new one."
            });
        }
        if may_ask(yes) && !ask("Start?", true)? {
            bail!("Cancelled.");
        }
        let id = match unfinished.filter(|_| resume) {
            Some(id) => {
                client.call(calls::ActOnEval { id, action: EvalAction::Resume(max_cost) }).await.map(|()| id)?
            }
            None => client.call(calls::StartEval { skill, request }).await?,
        };
        let followed = stop.interrupt(follow(&client, id, plan.total_runs)).await;
        if followed.is_err() {
            client.call(calls::ActOnEval { id, action: EvalAction::Stop }).await?;
        }
        let eval = followed
            .map_err(|cause| anyhow!("{cause:#}. The finished runs are kept, and --resume goes on from them."))?;
        eval.halt.iter().for_each(|halt| note(&format!("warning: {halt} --resume goes on from here.")));
        if json {
            output::print_json(&report::json(&eval))?
        } else {
            output::print(|out| report::table(out, &eval))?
        }
        if let Some(file) = junit {
            std::fs::write(&file, junit::document(&eval))
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
        Ok(if has_failed(&eval) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    };
    with_backend(paths, &mut StopSignals::listen()?, &|text| note(&format!("warning: {text}")), work).await
}

async fn follow(client: &Client, id: i64, total_runs: usize) -> Result<Eval> {
    let bar = ProgressBar::new(total_runs as u64);
    loop {
        let eval = client.call(calls::LoadEval { id }).await?;
        bar.set_position(eval.runs.len() as u64);
        if !eval.is_running {
            bar.finish_and_clear();
            return Ok(eval);
        }
        tokio::time::sleep(POLL + POLL * (eval.runs.len() / 100) as u32).await;
    }
}

fn has_failed(eval: &Eval) -> bool {
    eval.results.iter().any(|it| it.verdict == EvalVerdict::Hurts || it.cases.is_empty())
        || eval.triggers.iter().any(|it| it.hits + it.misses + it.false_alarms + it.rightly_silent == 0)
}
