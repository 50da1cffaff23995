//! `skilldock remove`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::json;
use skilldock_skills::install::{Edit, Installed};

use crate::installed::{Found, PlaceArgs, edits_json, listed};
use crate::output::{BOLD, DIM, GOOD, WARNING, counted, plain, print, print_json, report_failure, short_path};
use crate::prompt::{ask, may_ask};

#[derive(clap::Args)]
pub struct Args {
    /// An id, TOOL:ID or a key; an id means every installed copy
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Ask nothing, as without a terminal
    #[arg(long, short)]
    yes: bool,
    /// Remove a skill even if its files were edited or others were added
    #[arg(long, short)]
    force: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    places: PlaceArgs,
}

struct Removal {
    found: Found,
    /// What would be lost for good.
    work: Vec<Edit>,
    /// The status in JSON, and the cause.
    failure: Option<(&'static str, String)>,
}

impl Removal {
    fn new(found: Found, force: bool) -> Self {
        let edits = found.installed.clone().and_then(|installed| installed.edits());
        let work: Vec<Edit> = edits.iter().flatten().filter(|edit| edit.is_work()).cloned().collect();
        let failure = match edits {
            Err(refusal) => Some(("refused", refusal.to_string())),
            Ok(_) if force || work.is_empty() => None,
            Ok(_) => Some(("edited_locally", format!("It has local edits: {}. --force removes it.", listed(&work)))),
        };
        Self { found, work, failure }
    }

    fn line(&self, label: &str) -> String {
        let (id, folder) = (plain(&self.found.id), short_path(&self.found.folder));
        let lost = if self.work.is_empty() { String::new() } else { format!("  with {}", listed(&self.work)) };
        format!("{GOOD}{label}{GOOD:#} {BOLD}{id}{BOLD:#}  {DIM}{folder}{DIM:#}{WARNING}{lost}{WARNING:#}")
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let found = args.places.find(&args.names, Installed::read)?;
    let mut removals: Vec<Removal> = found.into_iter().map(|found| Removal::new(found, args.force)).collect();
    let going = |removal: &&Removal| removal.failure.is_none();
    let count = removals.iter().filter(going).count();
    if may_ask(args.yes) && !args.dry_run && count > 0 {
        removals.iter().filter(going).for_each(|removal| anstream::eprintln!("{}", removal.line("to remove")));
        ensure!(ask(&format!("Delete {}?", counted(count, "folder")), false)?, "Cancelled. Nothing was removed.");
    }
    for removal in removals.iter_mut().filter(|removal| removal.failure.is_none() && !args.dry_run) {
        let removed = removal.found.installed.clone().and_then(|installed| installed.remove(&removal.work));
        removal.failure = removed.err().map(|refusal| ("refused", refusal.to_string()));
    }

    if args.json {
        let results = removals.iter().map(|Removal { found, work, failure }| {
            let (status, message) = failure.clone().unzip();
            json!({
                "id": found.id, "path": found.folder.to_string_lossy(), "status": status.unwrap_or("removed"),
                "localEdits": edits_json(work), "message": message,
            })
        });
        print_json(&json!({ "dryRun": args.dry_run, "results": results.collect::<Vec<_>>() }))?;
    } else {
        print(|out| {
            let label = if args.dry_run { "to remove" } else { "removed" };
            removals.iter().filter(going).try_for_each(|removal| writeln!(out, "{}", removal.line(label)))?;
            if args.dry_run { writeln!(out, "This was a dry run: nothing changed.") } else { Ok(()) }
        })?;
    }
    let mut status = ExitCode::SUCCESS;
    for Removal { found, failure, .. } in &removals {
        if let Some((_, cause)) = failure {
            status = report_failure("not removed", &short_path(&found.folder), cause);
        }
    }
    Ok(status)
}
