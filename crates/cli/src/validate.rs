//! `skilldock validate`.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::Style;
use anyhow::{Result, anyhow};
use serde::Serialize;
use skilldock_protocol::Severity;
use skilldock_skills::validate::{Checked, Diagnostic, PathError, Validator, check_path};
use skilldock_skills::{Filter, Sources};

use crate::discovery_args::LibraryArgs;
use crate::output::{ACCENT, BOLD, DIM, ERROR, GOOD, WARNING, counted, place, plain, print, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// A skill's name, a SKILL.md, a skill's folder or a folder of skills [default: every copy of every skill]
    #[arg(value_name = "NAME|PATH")]
    targets: Vec<PathBuf>,
    /// Print the problems and totals as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    library: LibraryArgs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let filter = args.library.filter()?;
    let checked = check(&args.targets, &args.library.sources()?, &filter)?;
    let report = Report::new(&checked);
    if args.json {
        print_json(&report)?;
    } else {
        print(|out| write_problems(out, &checked).and_then(|()| report.write_totals(out)))?;
    }
    Ok(if report.totals.errors == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn check(targets: &[PathBuf], sources: &Sources, filter: &Filter) -> Result<Vec<Checked>> {
    let validator = LazyCell::new(|| Validator::new(sources));
    if targets.is_empty() {
        return Ok(validator.check_all(filter));
    }
    let mut checked = Vec::new();
    for target in targets {
        let name = target.to_str().filter(|name| !name.contains(std::path::is_separator));
        let found = match (check_path(target, sources), name) {
            (Ok(found), _) => Ok(found),
            (Err(PathError::Missing(_)), Some(name)) => {
                validator.check_named(filter, name).map_err(|error| error.to_string())
            }
            // An unrelated file or folder here must not hide a skill's name.
            (Err(error), Some(name)) => validator.check_named(filter, name).map_err(|_| error.to_string()),
            (Err(error), None) => Err(error.to_string()),
        };
        checked.extend(found.map_err(|message| anyhow!(plain(&message)))?);
    }
    checked.sort_by(|a, b| a.path.cmp(&b.path));
    checked.dedup_by(|a, b| a.path == b.path);
    Ok(checked)
}

fn write_problems(out: &mut dyn Write, checked: &[Checked]) -> io::Result<()> {
    for Checked { path, diagnostics, .. } in checked {
        for Diagnostic { position, severity, message } in diagnostics {
            let (style, word) = match severity {
                Severity::Error => (ERROR, "error"),
                Severity::Warning => (WARNING, "warning"),
            };
            let place = place(path, Some(*position));
            writeln!(out, "{ACCENT}{place}{ACCENT:#}: {style}{word}{style:#}: {}", plain(message))?;
        }
    }
    Ok(())
}

#[derive(Default, Serialize)]
struct Totals {
    skills: usize,
    errors: usize,
    warnings: usize,
}

impl Totals {
    fn add(&mut self, checked: &Checked) {
        let errors = checked.diagnostics.iter().filter(|found| found.severity == Severity::Error).count();
        self.skills += usize::from(checked.is_skill);
        self.errors += errors;
        self.warnings += checked.diagnostics.len() - errors;
    }
}

#[derive(Serialize)]
struct ProviderTotals {
    provider: &'static str,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Serialize)]
struct ProblemJson<'a> {
    path: Cow<'a, str>,
    line: usize,
    column: usize,
    severity: Severity,
    message: &'a str,
    provider: &'static str,
}

#[derive(Default, Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    totals: Totals,
    providers: Vec<ProviderTotals>,
    problems: Vec<ProblemJson<'a>>,
}

impl<'a> Report<'a> {
    fn new(all: &'a [Checked]) -> Self {
        let mut report = Self::default();
        let mut by_provider: BTreeMap<&str, Totals> = BTreeMap::new();
        for checked in all {
            report.totals.add(checked);
            by_provider.entry(checked.provider).or_default().add(checked);
            report.problems.extend(checked.diagnostics.iter().map(|found| ProblemJson {
                path: checked.path.to_string_lossy(),
                line: found.position.line,
                column: found.position.column,
                severity: found.severity,
                message: &found.message,
                provider: checked.provider,
            }));
        }
        report.providers =
            by_provider.into_iter().map(|(provider, totals)| ProviderTotals { provider, totals }).collect();
        report
    }

    fn write_totals(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.providers.is_empty() {
            return writeln!(out, "No skills to check. Give a path, or see where `skilldock list` looks.");
        }
        if !self.problems.is_empty() {
            writeln!(out)?;
        }
        writeln!(out, "{BOLD}Provider  Skills  Errors  Warnings{BOLD:#}")?;
        let unless_none = |count: usize, style: Style| if count == 0 { DIM } else { style };
        for ProviderTotals { provider, totals: Totals { skills, errors, warnings } } in &self.providers {
            let (red, yellow) = (unless_none(*errors, ERROR), unless_none(*warnings, WARNING));
            writeln!(out, "{provider:<8}  {skills:>6}  {red}{errors:>6}{red:#}  {yellow}{warnings:>8}{yellow:#}")?;
        }
        let Totals { skills, errors, warnings } = self.totals;
        let style = if errors == 0 { GOOD } else { ERROR };
        let found = format!("{} and {}", counted(errors, "error"), counted(warnings, "warning"));
        writeln!(out, "\n{style}Found {found} in {}.{style:#}", counted(skills, "skill"))
    }
}
