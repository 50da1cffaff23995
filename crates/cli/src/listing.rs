//! Several skills, shown to a person or to a program.

use std::collections::HashMap;
use std::io::{self, Write};

use anstyle::Style;
use anyhow::Result;
use console::{Term, measure_text_width, truncate_str};
use skilldock_protocol::Skill;
use skilldock_skills::{Library, State, write_skills_json};

use crate::output::{BOLD, DIM, badges, counted, delivered, grouped, plain, report_problems, short_path};

const INDENT: &str = "    ";
/// A longer name pushes its own description along, and no other.
const WIDEST_LABEL_COLUMN: usize = 52;
/// With less room than this beside the name, the description goes beneath it.
const NARROWEST_DESCRIPTION: usize = 24;

pub fn print_skills_json(skills: &[&Skill]) -> Result<()> {
    delivered(write_skills_json(&mut io::stdout(), skills))
}

/// The faults of disabled skills matter only to someone who asked for those.
pub fn report_skipped(library: &Library, state: State) {
    report_problems(library.problems().iter().filter(|problem| !problem.disabled || state != State::Enabled));
}

/// Groups by provider, then location. Groups come in the order of their first skills.
pub fn write_groups(out: &mut dyn Write, skills: &[&Skill]) -> io::Result<()> {
    let terminal_width = Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
    let mut uses_of_id: HashMap<&str, usize> = HashMap::new();
    skills.iter().for_each(|skill| *uses_of_id.entry(&skill.id).or_default() += 1);
    for (provider, skills) in grouped(skills.iter().copied(), |&skill| skill.provider.as_str()) {
        writeln!(out, "{BOLD}{provider}{BOLD:#} {DIM}({}){DIM:#}", skills.len())?;
        for (location, skills) in grouped(skills, |skill| skill.location) {
            writeln!(out, "  {} {DIM}({}){DIM:#}", location.name(), skills.len())?;
            let labels: Vec<String> = skills.iter().map(|skill| label(skill)).collect();
            let widths = labels.iter().map(|label| measure_text_width(label));
            let column = widths.filter(|&width| width <= WIDEST_LABEL_COLUMN).max().unwrap_or(0);
            for (skill, label) in skills.iter().zip(&labels) {
                write_row(out, skill, label, column, terminal_width)?;
                if uses_of_id[skill.id.as_str()] > 1 {
                    writeln!(out, "{INDENT}  {DIM}{}  {}{DIM:#}", plain(&skill.key), short_path(skill.folder()))?;
                }
            }
        }
        writeln!(out)?;
    }
    Ok(())
}

fn label(skill: &Skill) -> String {
    let style = if skill.disabled { DIM } else { BOLD };
    format!("{style}{}{style:#} {}", plain(&skill.id), badges(skill))
}

fn write_row(out: &mut dyn Write, skill: &Skill, label: &str, column: usize, width: Option<usize>) -> io::Result<()> {
    let style = if skill.disabled { DIM } else { Style::new() };
    let label_width = measure_text_width(label);
    let mut gap = " ".repeat(column.saturating_sub(label_width) + 2);
    let mut room = width.map_or(usize::MAX, |width| width.saturating_sub(INDENT.len() + label_width + gap.len()));
    if let Some(width) = width.filter(|_| room < NARROWEST_DESCRIPTION) {
        gap = format!("\n{INDENT}  ");
        room = width.saturating_sub(INDENT.len() + 2).max(1);
    }
    let description = plain(&skill.description);
    writeln!(out, "{INDENT}{label}{gap}{style}{}{style:#}", truncate_str(&description, room, "…"))
}

/// Why there is nothing to show: the filters left nothing, or the folders hold nothing.
pub fn write_no_skills(out: &mut dyn Write, library: &Library) -> io::Result<()> {
    let found = library.copies().count();
    if found > 0 {
        let found = counted(found, "skill");
        return writeln!(
            out,
            "No skills match, of {found} found. `skilldock list --all --include all` shows them all."
        );
    }
    writeln!(out, "{BOLD}No skills found.{BOLD:#} Looked in:\n")?;
    for root in library.roots() {
        let (style, note) = if root.exists { (Style::new(), "") } else { (DIM, " (no such folder)") };
        writeln!(out, "  {style}{}{note}{style:#}", short_path(&root.path))?;
    }
    writeln!(out, "\nAdd some with `skilldock install SOURCE`, or look elsewhere with --skill-dir DIR.")
}
