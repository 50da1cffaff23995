//! `skilldock update`.

mod report;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use skilldock_protocol::UpdateStatus;
use skilldock_skills::install::{Conflicts, Installed, Update, Updater};

use crate::install::default_timeout;
use crate::installed::{Found, PlaceArgs};
use crate::output::{GOOD, counted, plain, print, print_json, report_failure, short_path, with_spinner};
use crate::prompt::{ask, may_ask};

#[derive(clap::Args)]
pub struct Args {
    /// An id, TOOL:ID or a key; an id means every installed copy [default: all that were installed]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Ask nothing, as without a terminal
    #[arg(long, short)]
    yes: bool,
    /// Overwrite local edits that cannot be merged, and take a version that would not load
    #[arg(long, short)]
    force: bool,
    /// Write both sides of a conflict into the file, between markers
    #[arg(long, conflicts_with = "force")]
    mark_conflicts: bool,
    /// Show the differences, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// How long git may take for each source
    #[arg(long, value_name = "SECONDS", default_value_t = default_timeout())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    #[command(flatten)]
    places: PlaceArgs,
}

enum Outcome {
    Unchanged,
    /// Or would be, in a dry run.
    Updated,
    Failed(String),
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut found = args.places.find(&args.names, Installed::read_or_adopt)?;
    // A hidden folder is no skill, but may be the edited copy that `sync` has set aside.
    found.retain(|found| !found.id.starts_with('.'));
    let mut updater = Updater::new(Duration::from_secs(args.timeout));
    let (mut results, mut updated, mut status) = (Vec::new(), 0, ExitCode::SUCCESS);
    for skill in &found {
        let checked = check(&mut updater, skill);
        if let Ok(update) = &checked {
            if !args.json {
                print(|out| report::write(out, skill, update))?;
            } else if may_ask(args.yes) {
                report::write(&mut anstream::stderr(), skill, update)?;
            }
        }
        let outcome = match &checked {
            Ok(update) => settle(skill, update, &args)?,
            Err(cause) => Outcome::Failed(cause.clone()),
        };
        match &outcome {
            Outcome::Unchanged => {}
            Outcome::Updated => updated += 1,
            Outcome::Failed(cause) => status = report_failure("not updated", &short_path(&skill.folder), cause),
        }
        if args.json {
            results.push(report::as_json(skill, checked.as_ref().ok(), &outcome));
        }
    }

    if args.json {
        print_json(&json!({ "dryRun": args.dry_run, "results": results }))?;
    } else if found.is_empty() {
        print(|out| writeln!(out, "No installed skills were found. For a folder of your own, add --out-dir."))?;
    } else {
        let ending = if args.dry_run { "to update. This was a dry run: nothing changed" } else { "updated" };
        print(|out| writeln!(out, "{} checked, {GOOD}{updated}{GOOD:#} {ending}.", counted(found.len(), "skill")))?;
    }
    Ok(status)
}

fn check(updater: &mut Updater, skill: &Found) -> Result<Update, String> {
    let installed = skill.installed.clone().map_err(|refusal| refusal.to_string())?;
    let message = format!("Checking {}", installed.record.origin.shown_source());
    with_spinner(&message, || updater.check(installed)).map_err(|refusal| refusal.to_string())
}

fn settle(skill: &Found, update: &Update, args: &Args) -> Result<Outcome> {
    let is_asked = may_ask(args.yes) && !args.dry_run;
    let overwrites = update.overwrites_edits() && !args.mark_conflicts;
    match &update.status {
        UpdateStatus::UpToDate | UpdateStatus::EditedLocally => return Ok(Outcome::Unchanged),
        UpdateStatus::Unreachable(cause) => return Ok(Outcome::Failed(cause.clone())),
        UpdateStatus::Gone => {
            return Ok(Outcome::Failed(format!("The source no longer has a skill at {}.", update.record.path)));
        }
        UpdateStatus::Available | UpdateStatus::BothChanged => {}
    }
    if overwrites && !args.force && !is_asked {
        let names = update.changes.iter().filter(|change| change.overwrites_edit).map(|change| change.name.as_str());
        let names = names.collect::<Vec<_>>().join(", ");
        let can_mark = update.changes.iter().all(|change| !change.overwrites_edit || change.marked.is_some());
        let keep = if can_mark { "--mark-conflicts keeps both sides, and " } else { "" };
        return Ok(Outcome::Failed(format!("Your edits to {names} would be lost. {keep}--force overwrites them.")));
    }
    if let Some(cause) = update.breaks.as_ref().filter(|_| !args.force && !is_asked) {
        return Ok(Outcome::Failed(format!("The new version would not load. {cause} --force takes it all the same.")));
    }
    let loss = if overwrites { ", and lose your edits to the marked files" } else { "" };
    if is_asked && !ask(&format!("Update {}{loss}?", plain(&skill.id)), !overwrites && update.breaks.is_none())? {
        return Ok(Outcome::Unchanged);
    }
    let conflicts = if args.mark_conflicts { Conflicts::Mark } else { Conflicts::Overwrite };
    let applied = if args.dry_run { update.check_conflicts(conflicts) } else { update.apply(conflicts) };
    Ok(applied.map_or_else(|refusal| Outcome::Failed(refusal.to_string()), |()| Outcome::Updated))
}
