//! `skilldock list`.

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use anyhow::Result;
use skilldock_protocol::Skill;
use skilldock_skills::{Library, Standing};

use crate::discovery_args::LibraryArgs;
use crate::listing::{print_skills_json, report_skipped, write_groups, write_no_skills};
use crate::output::{BOLD, DIM, counted, print};

#[derive(clap::Args)]
pub struct Args {
    /// Print a JSON array
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    library: LibraryArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let filter = args.library.filter()?;
    // The process is about to end, which frees a large library much faster.
    let library = ManuallyDrop::new(Library::scan(&args.library.sources()?));
    let mut skills: Vec<&Skill> = library.select(&filter).into_iter().map(|copy| &copy.skill).collect();
    if args.json {
        print_skills_json(&skills)?;
    } else if skills.is_empty() {
        print(|out| write_no_skills(out, &library))?;
    } else {
        skills.sort_by_key(|&skill| (&skill.provider, skill.location, &skill.plugin, &skill.id));
        let left_out = if args.library.is_unfiltered() { left_out(&library) } else { String::new() };
        print(|out| {
            write_groups(out, &skills)?;
            writeln!(out, "{BOLD}Total: {}{BOLD:#}{left_out}", counted(skills.len(), "skill"))
        })?;
    }
    report_skipped(&library, args.library.state());
    Ok(ExitCode::SUCCESS)
}

/// What a plain listing does not show, and the options that do.
fn left_out(library: &Library) -> String {
    let kinds = [(Standing::Shadowed, "shadowed", "--include all"), (Standing::Disabled, "disabled", "--all")];
    let notes = kinds.into_iter().filter_map(|(wanted, word, option)| {
        let count = library.copies().filter(|(_, standing)| *standing == wanted).count();
        (count > 0).then(|| format!("{count} {word} ({option})"))
    });
    let notes = notes.collect::<Vec<_>>().join(", ");
    if notes.is_empty() { notes } else { format!("{DIM}. Not shown: {notes}{DIM:#}") }
}
