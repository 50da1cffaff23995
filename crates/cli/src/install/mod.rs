//! `skilldock install`.

mod pickers;
mod preview;
mod report;

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use skilldock_skills::install::{
    Address, Candidate, Destination, InstallError, Plan, Scope, Source, SourceOptions, SourceSkills, Step,
};
use skilldock_skills::{Environment, Filter, State};

use crate::UsageError;
use crate::output::{warn, with_spinner};
use crate::path_args::current_folder;
use crate::prompt::may_ask;

#[derive(clap::Args)]
pub struct Args {
    /// A folder, a SKILL.md, a .skill or .zip file, a marketplace file, a git URL, or OWNER/REPO on GitHub
    source: String,
    /// The skills to install: ids, plugins, or paths within the source such as skills/pdf [default: ask, or else all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Install all that the filters leave, without asking which
    #[arg(long, conflicts_with = "names")]
    all: bool,
    /// Ask nothing, as without a terminal
    #[arg(long, short)]
    yes: bool,
    /// Replace a different skill that is already at the destination
    #[arg(long, short, visible_alias = "override", overrides_with = "force")]
    force: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    /// The branch, tag or full commit hash to install from
    #[arg(long, value_name = "NAME", help_heading = "Source")]
    branch: Option<String>,
    /// Look in this folder or file of the source alone
    #[arg(long, value_name = "PATH", help_heading = "Source")]
    path: Option<PathBuf>,
    /// How long git may take
    #[arg(long, value_name = "SECONDS", help_heading = "Source", default_value_t = default_timeout())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// Offer only these: TOOL, [TOOL:]NAME or @plugins[:PLUGIN[:NAME]], with * and ? in names [repeatable,
    /// comma-separated]
    #[arg(long, value_name = "TOKENS", help_heading = "Source")]
    include: Vec<String>,
    /// Then drop these; it takes the same tokens [repeatable, comma-separated]
    #[arg(long, value_name = "TOKENS", help_heading = "Source")]
    exclude: Vec<String>,

    /// Install into this folder [repeatable]
    #[arg(long, value_name = "DIR", help_heading = "Destination")]
    out_dir: Vec<PathBuf>,
    /// Install into a tool's folder: claude[:@project], claude:@user, codex[:@user], agents:@project or agents:@user
    /// [repeatable, comma-separated] [default: the only one that exists, or else ask]
    #[arg(long, value_name = "SCOPES", value_delimiter = ',', help_heading = "Destination")]
    out_scope: Vec<Scope>,
}

pub fn default_timeout() -> u64 {
    SourceOptions::default().time_limit.as_secs()
}

pub fn run(args: Args) -> Result<ExitCode> {
    let may_ask = may_ask(args.yes);
    let filter = Filter::parse(&args.include, &args.exclude, State::Enabled);
    let filter = filter.map_err(|error| UsageError(error.to_string()))?;
    let address = Address::typed(&args.source).map_err(explain)?;
    let environment = Environment::from_process();
    let working_dir = current_folder()?;
    let standard = Destination::standard(&environment, &working_dir);
    let mut destinations =
        Destination::resolve(&args.out_dir, &args.out_scope, &environment, &working_dir).map_err(explain)?;
    if destinations.is_empty() {
        destinations.extend(default_destination(&standard, may_ask)?);
    }

    let source = open(&address, &args).map_err(explain)?;
    let options = SourceOptions { time_limit: Duration::from_secs(args.timeout), ..SourceOptions::default() };
    let offer = SourceSkills::with_plugins(&source, filter, &args.names, &options).map_err(explain)?;
    report::problems(&offer.problems);
    if !offer.unfetched.is_empty() && args.names.is_empty() {
        warn(&format!(
            "These plugins live in other repositories. Name one to install it: {}.",
            offer.unfetched.join(", ")
        ));
    }
    ensure!(offer.found > 0, "No skills were found in {address}. A skill is a folder with a SKILL.md in it.");
    ensure!(!offer.candidates.is_empty(), "The filters leave none of the skills in {address}.");
    let mut chosen: Vec<&Candidate> = if args.names.is_empty() {
        offer.candidates.iter().collect()
    } else {
        offer.named(&args.names).map_err(explain)?
    };

    if destinations.is_empty() {
        destinations = pickers::destinations(standard)?;
    }
    let picks_skills = may_ask && args.names.is_empty() && !args.all && chosen.len() > 1;
    if picks_skills {
        chosen.clear();
    }
    let mut plan = loop {
        if picks_skills {
            chosen = pickers::skills(&offer.candidates, &chosen, &destinations)?;
        }
        match Plan::new(&source, &chosen, &destinations, args.force) {
            Err(InstallError::Clash(clash)) if picks_skills => warn(&format!("{clash}\nKeep one of each.")),
            planned => break planned.map_err(explain)?,
        }
    };

    let mut pointed_out = HashSet::new();
    for step in plan.steps.iter().filter(|step| step.writes() && pointed_out.insert(step.candidate.skill.id.clone())) {
        let facts = step.inventory().map(|inventory| inventory.facts()).unwrap_or_default();
        facts.iter().for_each(|fact| warn(&format!("{}: {fact}", step.candidate.skill.id)));
    }
    if may_ask {
        let command = preview::command(&args, &address, &offer, &chosen, &destinations)?;
        let needs_consent = !args.dry_run && plan.steps.iter().any(Step::writes);
        if needs_consent {
            report::intentions(&plan);
        }
        if needs_consent || args.dry_run {
            report::command(&command);
        }
        if needs_consent {
            pickers::confirm()?;
        }
    }
    let new_folders = report::missing_destinations(&plan);
    if !args.dry_run {
        plan.steps.iter_mut().for_each(Step::apply);
    }
    report::results(&plan, &source.origin, &new_folders, &args)
}

/// The only standard folder that exists, or none where the user can be asked.
fn default_destination(standard: &[Destination], may_ask: bool) -> Result<Option<Destination>> {
    let existing: Vec<&Destination> = standard.iter().filter(|destination| destination.exists()).collect();
    let cause = match existing.as_slice() {
        [only] => return Ok(Some((*only).clone())),
        _ if may_ask => return Ok(None),
        [] => "No standard skill folder exists yet.",
        _ => "Several standard skill folders exist.",
    };
    let choice = |it: &Destination| Some(format!("\n  --out-scope {:15}  {}", it.scope?, pickers::location(it)));
    let choices: String = standard.iter().filter_map(choice).collect();
    Err(UsageError(format!("{cause} Say where to install, with --out-dir DIR or one of:{choices}")).into())
}

fn open(address: &Address, args: &Args) -> Result<Source, InstallError> {
    let time_limit = Duration::from_secs(args.timeout);
    let options = SourceOptions { branch: args.branch.clone(), path: args.path.clone(), time_limit };
    let open = || Source::open(address, &options);
    if address.is_remote() { with_spinner(&format!("Fetching {address}"), open) } else { open() }
}

pub fn explain(error: InstallError) -> anyhow::Error {
    match error {
        InstallError::Usage(message) => UsageError(message).into(),
        InstallError::Clash(clash) => anyhow!(
            "{clash}\nChoose one by giving its path as a NAME, or narrow the source with --include PROVIDER:NAME, \
             --exclude or --path. Nothing was installed."
        ),
        other => other.into(),
    }
}
