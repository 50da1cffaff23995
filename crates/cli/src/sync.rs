//! `skilldock sync`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use skilldock_skills::Environment;
use skilldock_skills::install::{Destination, LOCK_FILE, Lock, LockState, Scope, Syncer};

use crate::install::{default_timeout, explain};
use crate::output::{DIM, GOOD, WARNING, counted, place, plain, print, report_failure};
use crate::path_args::current_folder;
use crate::prompt::{ask, may_ask};

#[derive(clap::Args)]
pub struct Args {
    /// Change nothing, and exit with 1 if a skill is missing or differs
    #[arg(long)]
    check: bool,
    /// Ask nothing, as without a terminal
    #[arg(long, short)]
    yes: bool,
    /// Install into this folder [repeatable]
    #[arg(long, value_name = "DIR")]
    out_dir: Vec<PathBuf>,
    /// Install into a tool's folder, as for install [default: where the skill is, or else this project's .agents/skills]
    #[arg(long, value_name = "SCOPES", value_delimiter = ',')]
    out_scope: Vec<Scope>,
    /// How long git may take for each source
    #[arg(long, value_name = "SECONDS", default_value_t = default_timeout())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let project = Lock::project_of(&current_folder()?);
    let lock = Lock::read(&project).map_err(|cause| anyhow!(cause))?;
    let lock = lock.with_context(|| format!("this folder has no {LOCK_FILE}. `skilldock lock` writes one"))?;
    let destinations = Destination::resolve(&args.out_dir, &args.out_scope, &Environment::from_process(), &project);
    let mut steps =
        lock.steps(&project, &destinations.map_err(explain)?.into_iter().map(|it| it.path).collect::<Vec<_>>());
    steps.retain(|step| step.state != LockState::Met);
    for step in &steps {
        let state = match &step.state {
            LockState::Missing => "missing",
            LockState::Unusable(cause) => cause,
            _ => "differs",
        };
        let (name, target, source) = (plain(&step.name), place(&step.target, None), plain(&step.source));
        print(|out| writeln!(out, "{name}  {WARNING}{}{WARNING:#}  {target}  {DIM}{source}{DIM:#}", plain(state)))?;
    }
    if args.check && !steps.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    if !steps.is_empty()
        && may_ask(args.yes)
        && !ask(&format!("Install {} as locked?", counted(steps.len(), "skill")), true)?
    {
        bail!("Cancelled.");
    }
    let (mut syncer, mut status) = (Syncer::new(Duration::from_secs(args.timeout)), ExitCode::SUCCESS);
    for step in &steps {
        match syncer.apply(step) {
            Ok(Some(aside)) => {
                print(|out| writeln!(out, "Your copy of {} is now at {}.", plain(&step.name), place(&aside, None)))?
            }
            Ok(None) => print(|out| writeln!(out, "{GOOD}installed{GOOD:#} {}", plain(&step.name)))?,
            Err(cause) => status = report_failure("not installed", &step.name, &cause.to_string()),
        }
    }
    if status == ExitCode::SUCCESS {
        print(|out| writeln!(out, "{GOOD}The lock is met:{GOOD:#} {}.", counted(lock.skills.len(), "skill")))?;
    }
    Ok(status)
}
