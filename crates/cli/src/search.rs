//! `skilldock search`.

use std::collections::HashMap;
use std::num::NonZero;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use skilldock_protocol::{Attributes, Catalog, Skill};
use skilldock_skills::Library;
use skilldock_viewmodel::picker::{self, Listing, Picker, Row};

use crate::UsageError;
use crate::discovery_args::{FilterArgs, SourceArgs, StateArgs};
use crate::listing::{print_skills_json, report_skipped, write_groups, write_no_skills};
use crate::output::{BOLD, DIM, counted, plain, print};

#[derive(clap::Args)]
pub struct Args {
    /// A skill must match every word; a long word may have a typo
    #[arg(required = true)]
    query: Vec<String>,
    /// Show this many at most
    #[arg(long, value_name = "COUNT", default_value = "10")]
    limit: NonZero<usize>,
    /// Print a JSON array, the best match first
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filters: FilterArgs,
    #[command(flatten)]
    state: StateArgs,
    #[command(flatten)]
    sources: SourceArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let query = args.query.join(" ");
    if query.trim().is_empty() {
        return Err(UsageError("the query is empty; `skilldock list` shows every skill".into()).into());
    }
    let state = args.state.state();
    let filter = args.filters.filter(state)?;
    let library = Library::scan(&args.sources.sources()?);
    let skills: Vec<&Skill> = library.select(&filter).into_iter().map(|copy| &copy.skill).collect();
    let matches = ranked(&skills, &query);
    let shown = &matches[..matches.len().min(args.limit.get())];
    if args.json {
        print_skills_json(shown)?;
    } else if skills.is_empty() {
        print(|out| write_no_skills(out, &library))?;
    } else if shown.is_empty() {
        let searched = counted(skills.len(), "skill");
        print(|out| writeln!(out, "No skills match `{}`, of {searched} searched. Try fewer words.", plain(&query)))?;
    } else {
        print(|out| {
            write_groups(out, shown)?;
            write!(out, "{BOLD}Total: {}{BOLD:#}", counted(shown.len(), "skill"))?;
            if shown.len() < matches.len() {
                write!(out, "{DIM}, the best of {} that match (--limit shows more){DIM:#}", matches.len())?;
            }
            writeln!(out)
        })?;
    }
    report_skipped(&library, state);
    Ok(ExitCode::SUCCESS)
}

/// The skills that the dropdown would find, the best first.
pub(crate) fn ranked<'a>(skills: &[&'a Skill], query: &str) -> Vec<&'a Skill> {
    // The dropdown hides disabled skills and groups the rest by folder. These copies all make one group.
    let ungrouped = |skill: &&Skill| Skill {
        relative_path: skill.relative_path.replace('/', " "),
        disabled: false,
        ..(*skill).clone()
    };
    let catalog = Catalog { skills: skills.iter().map(ungrouped).collect(), ..Catalog::default() };
    let picker = Arc::new(Picker::new(Arc::new(catalog)));
    let (search, selection) = (picker.search(query), picker.selection(&Attributes::default()));
    let by_key: HashMap<&str, &'a Skill> = skills.iter().map(|&skill| (skill.key.as_str(), skill)).collect();
    let listing = Listing::new(picker, &search, &selection, &picker::Filter::default());
    let found = listing.rows().filter_map(|row| match row {
        Row::Skill { skill, .. } => by_key.get(skill.key.as_str()).copied(),
        Row::Group(_) | Row::Missing(_) => None,
    });
    found.collect()
}
