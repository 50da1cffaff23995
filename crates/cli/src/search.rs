//! `skilldock search`.

use std::num::NonZero;
use std::process::ExitCode;

use anyhow::Result;
use skilldock_protocol::Skill;
use skilldock_skills::Library;
use skilldock_viewmodel::picker::ranked;

use crate::UsageError;
use crate::discovery_args::LibraryArgs;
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
    library: LibraryArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let query = args.query.join(" ");
    if query.trim().is_empty() {
        return Err(UsageError("the query is empty; `skilldock list` shows every skill".into()).into());
    }
    let filter = args.library.filter()?;
    let library = Library::scan(&args.library.sources()?);
    let skills: Vec<&Skill> = library.select(&filter).into_iter().map(|copy| &copy.skill).collect();
    let matches = ranked(&skills, |skill| skill, &query);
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
    report_skipped(&library, args.library.state());
    Ok(ExitCode::SUCCESS)
}
