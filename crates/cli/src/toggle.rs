//! `skilldock enable` and `skilldock disable`.

use std::collections::HashSet;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use skilldock_protocol::Skill;
use skilldock_skills::{Filter, Library, NameError, SkillCopy, SkillJson, State, set_enabled};

use crate::discovery_args::{FilterArgs, SourceArgs};
use crate::miss;
use crate::output::{BOLD, DIM, GOOD, badges, plain, print, print_json, short_path};

#[derive(clap::Args)]
pub struct Args {
    /// An id, TOOL:NAME or a key
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Print the skills, as they are afterwards, as a JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

#[derive(Serialize)]
struct OutcomeJson<'a> {
    #[serde(flatten)]
    skill: SkillJson<'a>,
    changed: bool,
}

pub fn run(args: Args, enabled: bool) -> Result<ExitCode> {
    let filter = args.filters.filter(State::All)?.keeping_duplicates();
    let library = Library::scan(&args.sources.sources()?);
    // Every name is looked up first, so that a wrong one changes nothing.
    let mut copies = Vec::new();
    for name in &args.names {
        copies.extend(meant(&library, &filter, name, enabled).map_err(|error| miss::explain(&error, &library))?);
    }
    // Through a linked folder, two names can mean one file.
    let mut seen = HashSet::new();
    copies.retain(|&copy| seen.insert(if copy.is_link { Path::new(&copy.skill.skill_path) } else { &copy.real_path }));

    let mut status = ExitCode::SUCCESS;
    let mut outcomes: Vec<(Skill, bool)> = Vec::new();
    for copy in copies {
        match set_enabled(copy, enabled) {
            Ok(file) => {
                let skill_path = file.to_string_lossy().into_owned();
                let changed = copy.skill.disabled == enabled;
                outcomes.push((Skill { skill_path, disabled: !enabled, ..copy.skill.clone() }, changed));
            }
            Err(error) => {
                let (file, cause) = (short_path(&copy.skill.skill_path), plain(&error.to_string()));
                let _ = writeln!(std::io::stderr(), "error: cannot rename {file}: {cause}");
                status = ExitCode::FAILURE;
            }
        }
    }
    if args.json {
        let outcomes = outcomes.iter().map(|(skill, changed)| OutcomeJson { skill: skill.into(), changed: *changed });
        print_json(&outcomes.collect::<Vec<_>>())?;
    } else {
        print(|out| outcomes.iter().try_for_each(|(skill, changed)| writeln!(out, "{}", describe(skill, *changed))))?;
    }
    Ok(status)
}

/// The one copy that `name` can switch or, if there is none, those that are already as wanted.
fn meant<'a>(
    library: &'a Library,
    filter: &Filter,
    name: &str,
    enabled: bool,
) -> Result<Vec<&'a SkillCopy>, NameError> {
    let (name, mut choices) = match library.named(filter, name) {
        Err(NameError::Ambiguous { name, choices }) => (name, choices),
        found => return Ok(vec![found?]),
    };
    let look_up = |choices: &[String]| choices.iter().map(|choice| library.named(filter, choice)).collect();
    let all = look_up(&choices);
    choices.retain(|choice| library.named(filter, choice).is_ok_and(|copy| copy.skill.disabled == enabled));
    match choices.len() {
        0 => all,
        1 => look_up(&choices),
        _ => Err(NameError::Ambiguous { name, choices }),
    }
}

fn describe(skill: &Skill, changed: bool) -> String {
    let (style, word) = match (changed, skill.disabled) {
        (true, false) => (GOOD, "Enabled"),
        (true, true) => (GOOD, "Disabled"),
        (false, false) => (DIM, "Already enabled:"),
        (false, true) => (DIM, "Already disabled:"),
    };
    let (id, file) = (plain(&skill.id), short_path(&skill.skill_path));
    format!("{style}{word}{style:#} {BOLD}{id}{BOLD:#} {}  {DIM}{file}{DIM:#}", badges(skill))
}
