//! Says what an install will do, and what it did.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};
use skilldock_protocol::Severity;
use skilldock_skills::Problem;
use skilldock_skills::install::{Action, Origin, Plan, Step};

use super::Args;
use crate::output::{self, BOLD, DIM, ERROR, GOOD, WARNING, badges, counted, plain, short_path};

const SHORT_COMMIT: usize = 12;

/// Warnings are left to `validate`, once the skills are where it can see them.
pub fn problems(problems: &[Problem]) {
    output::report_problems(problems.iter().filter(|problem| problem.finding.severity == Severity::Error));
}

pub fn command(command: &str) {
    anstream::eprintln!("{DIM}Command preview:{DIM:#}\n  {}\n", plain(command));
}

pub fn intentions(plan: &Plan) {
    anstream::eprintln!();
    let _ = write_steps(&mut anstream::stderr(), plan, &missing_destinations(plan), true);
    anstream::eprintln!();
}

/// The destinations that applying the plan creates.
pub fn missing_destinations(plan: &Plan) -> Vec<PathBuf> {
    let creating = plan.steps.iter().filter(|step| step.writes() && !step.destination.exists());
    let mut paths: Vec<PathBuf> = creating.map(|step| step.destination.path.clone()).collect();
    paths.dedup();
    paths
}

pub fn results(plan: &Plan, origin: &Origin, new_folders: &[PathBuf], args: &Args) -> Result<ExitCode> {
    if args.json {
        let results: Vec<Value> = plan.steps.iter().map(as_json).collect();
        let Origin { source, branch, commit } = origin;
        output::print_json(&json!({
            "source": source, "branch": branch, "commit": commit, "dryRun": args.dry_run, "results": results,
        }))?;
    } else {
        output::print(|out| {
            write_origin(out, origin)?;
            write_steps(out, plan, new_folders, args.dry_run)?;
            let note = if args.dry_run { " This was a dry run: nothing changed." } else { "" };
            writeln!(out, "{}.{note}", totals(plan, args.dry_run))
        })?;
    }
    let mut status = ExitCode::SUCCESS;
    for step in &plan.steps {
        if let Some(cause) = failure(step) {
            let (id, root) = (plain(&step.candidate.skill.id), short_path(&step.destination.path));
            let subject = format!("{id} in {root} [{}]", step.destination.provider());
            status = output::report_failure("not installed", &subject, &cause);
        }
    }
    Ok(status)
}

fn write_origin(out: &mut dyn Write, origin: &Origin) -> io::Result<()> {
    let commit = origin.commit.as_deref().map(|commit| commit.get(..SHORT_COMMIT).unwrap_or(commit));
    let version: Vec<&str> = origin.branch.as_deref().into_iter().chain(commit).collect();
    let version = if version.is_empty() { String::new() } else { format!(" ({})", plain(&version.join(", "))) };
    writeln!(out, "{DIM}From{DIM:#} {}{version}", short_path(&origin.source))
}

fn write_steps(out: &mut dyn Write, plan: &Plan, new_folders: &[PathBuf], is_future: bool) -> io::Result<()> {
    let width = plan.steps.iter().map(|step| label(&step.action, is_future).len()).max().unwrap_or(0);
    for steps in plan.steps.chunk_by(|a, b| a.destination == b.destination) {
        let destination = steps[0].destination;
        let note = match new_folders.contains(&destination.path) {
            true if is_future => " (will be created)",
            true if destination.exists() => " (created)",
            _ => "",
        };
        let scope = destination.scope.map(|scope| format!(" [{scope}]")).unwrap_or_default();
        writeln!(out, "{DIM}Into{DIM:#} {BOLD}{}{BOLD:#}{scope}{note}", short_path(&destination.path))?;
        for step in steps {
            let (style, detail) = match &step.action {
                Action::Install => (GOOD, counted(step.file_count(), "file")),
                Action::Replace => (WARNING, counted(step.file_count(), "file")),
                Action::AlreadyInstalled => (DIM, "identical".to_owned()),
                Action::Conflict { .. } => (ERROR, "differs; --force replaces it".to_owned()),
                Action::Refuse(refusal) if is_future => (ERROR, plain(&refusal.to_string())),
                // The cause follows on standard error.
                Action::Refuse(_) => (ERROR, String::new()),
            };
            let (label, skill) = (label(&step.action, is_future), &step.candidate.skill);
            let (id, badges) = (plain(&skill.id), badges(skill));
            writeln!(out, "  {style}{label:width$}{style:#}  {id} {badges} {DIM}{detail}{DIM:#}")?;
        }
    }
    Ok(())
}

fn label(action: &Action, is_future: bool) -> &'static str {
    match action {
        Action::Install if is_future => "to install",
        Action::Install => "installed",
        Action::Replace if is_future => "to replace",
        Action::Replace => "replaced",
        Action::AlreadyInstalled => "already installed",
        Action::Conflict { .. } => "left alone",
        Action::Refuse(_) => "refused",
    }
}

fn totals(plan: &Plan, is_future: bool) -> String {
    let groups = output::grouped(&plan.steps, |step| label(&step.action, is_future));
    groups.iter().map(|(label, steps)| format!("{} {label}", steps.len())).collect::<Vec<_>>().join(", ")
}

fn failure(step: &Step) -> Option<String> {
    match &step.action {
        Action::Conflict { is_disabled } => {
            let what = if *is_disabled { "A disabled" } else { "A different" };
            Some(format!("{what} skill is already at {}. --force replaces it.", step.target.display()))
        }
        Action::Refuse(refusal) => Some(refusal.to_string()),
        Action::Install | Action::Replace | Action::AlreadyInstalled => None,
    }
}

fn as_json(step: &Step) -> Value {
    let status = match step.action {
        Action::Install => "installed",
        Action::Replace => "replaced",
        Action::AlreadyInstalled => "already_installed",
        Action::Conflict { .. } => "conflict",
        Action::Refuse(_) => "refused",
    };
    let skill = &step.candidate.skill;
    json!({
        "id": skill.id,
        "provider": skill.provider,
        "plugin": skill.plugin,
        "sourcePath": step.candidate.path,
        "scope": step.destination.scope.map(|scope| scope.to_string()),
        "path": step.target.to_string_lossy(),
        "status": status,
        "message": failure(step),
    })
}
