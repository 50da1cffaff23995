//! Shows how a skill differs from its source.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};
use skilldock_base::diff::unified_diff;
use skilldock_protocol::UpdateStatus;
use skilldock_skills::install::{Change, Update, Version};

use super::Outcome;
use crate::installed::{Found, edits_json, listed};
use crate::output::{ACCENT, BOLD, DIM, ERROR, GOOD, WARNING, plain, reorders, short_path};

const REMOVED: Style = AnsiColor::Red.on_default();

pub fn write(out: &mut dyn Write, skill: &Found, update: &Update) -> io::Result<()> {
    let (style, label, _) = words(&update.status);
    let (id, folder) = (plain(&skill.id), short_path(&skill.folder));
    writeln!(out, "{BOLD}{id}{BOLD:#}  {style}{label}{style:#}  {DIM}{folder}{DIM:#}")?;
    if !update.changes.is_empty() {
        let origin = &update.record.origin;
        let branch = origin.branch.as_ref().map(|branch| format!(" ({})", plain(branch))).unwrap_or_default();
        writeln!(out, "  {DIM}From{DIM:#} {}{branch}", short_path(&origin.source))?;
    }
    if !update.kept.is_empty() {
        writeln!(out, "  {DIM}Yours, and kept:{DIM:#} {}", listed(&update.kept))?;
    }
    let breaks = update.breaks.iter().map(|cause| format!("The new version would not load. {cause}"));
    for fact in update.facts().into_iter().chain(breaks) {
        writeln!(out, "  {WARNING}{}{WARNING:#}", visible(&fact))?;
    }
    for change in &update.changes {
        let runs = if is_executable(change) { ", executable" } else { "" };
        let loss = if change.overwrites_edit { "  overwrites your edit" } else { "" };
        writeln!(out, "\n  {BOLD}{}{BOLD:#} ({}{runs}){ERROR}{loss}{ERROR:#}", plain(&change.name), kind(change))?;
        for line in diff(change).as_deref().unwrap_or("A binary file.").lines() {
            let style = match line.chars().next() {
                Some('+') => GOOD,
                Some('-') => REMOVED,
                Some('@') => ACCENT,
                _ => Style::new(),
            };
            writeln!(out, "  {style}{}{style:#}", visible(line))?;
        }
    }
    if update.changes.is_empty() { Ok(()) } else { writeln!(out) }
}

/// Spells out what a terminal would act on. Dropping it would hide part of the change.
fn visible(line: &str) -> String {
    let is_hidden = |letter: char| letter.is_control() && letter != '\t' || reorders(letter);
    line.chars().fold(String::new(), |mut text, letter| {
        if is_hidden(letter) {
            text.extend(letter.escape_default())
        } else {
            text.push(letter)
        }
        text
    })
}

pub fn as_json(skill: &Found, update: Option<&Update>, outcome: &Outcome) -> Value {
    let changes = update.iter().flat_map(|update| &update.changes).map(|change| {
        json!({
            "path": change.name, "change": kind(change), "executable": is_executable(change),
            "overwritesEdit": change.overwrites_edit, "diff": diff(change),
        })
    });
    let origin = update.map(|update| &update.record.origin);
    json!({
        "id": skill.id,
        "path": skill.folder.to_string_lossy(),
        "source": origin.map(|origin| origin.shown_source()),
        "branch": origin.map(|origin| &origin.branch),
        "commit": origin.map(|origin| &origin.commit),
        "status": update.map_or("refused", |update| words(&update.status).2),
        "updated": matches!(outcome, Outcome::Updated),
        "changes": changes.collect::<Vec<_>>(),
        "facts": update.map(Update::facts).unwrap_or_default(),
        "keptEdits": edits_json(update.map_or(&[], |update| &update.kept)),
        "message": if let Outcome::Failed(cause) = outcome { Some(cause) } else { None },
    })
}

/// For a person, and for JSON.
fn words(status: &UpdateStatus) -> (Style, &'static str, &'static str) {
    match status {
        UpdateStatus::UpToDate => (DIM, "up to date", "up_to_date"),
        UpdateStatus::Available => (GOOD, "update available", "update_available"),
        UpdateStatus::EditedLocally => (WARNING, "edited locally", "edited_locally"),
        UpdateStatus::BothChanged => (WARNING, "changed here and in the source", "both_changed"),
        UpdateStatus::Gone => (ERROR, "gone from the source", "gone"),
        UpdateStatus::Unreachable(_) => (ERROR, "source unreachable", "unreachable"),
    }
}

fn kind(change: &Change) -> &'static str {
    match (&change.before, &change.after) {
        (None, _) => "added",
        (_, None) => "deleted",
        _ => "changed",
    }
}

fn is_executable(change: &Change) -> bool {
    change.after.as_ref().is_some_and(Version::is_executable)
}

fn diff(change: &Change) -> Option<String> {
    let (before, after) = change.texts()?;
    Some(unified_diff(&before, &after))
}
