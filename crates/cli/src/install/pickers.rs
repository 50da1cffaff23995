//! The questions that are asked on a terminal.

use anyhow::{Result, anyhow, bail};
use console::{Term, measure_text_width, truncate_str};
use inquire::list_option::ListOption;
use inquire::validator::MinLengthValidator;
use inquire::{Confirm, InquireError, MultiSelect};
use skilldock_skills::install::{Candidate, Destination};

use crate::output::{DIM, badges, counted, plain, short_path};
use crate::prompt::{has_colour, style};

const CANCELLED: &str = "Cancelled. Nothing was installed.";
const KEYS: &str = "space picks, → all, ← none, type to filter, enter goes on, esc cancels";
/// What the picker draws before each row, and a column to spare.
const ROW_MARGIN: usize = 7;
const MAX_ROWS: usize = 15;
const MAX_ID_WIDTH: usize = 32;
const MAX_ANSWERS_SHOWN: usize = 5;

pub fn destinations(standard: Vec<Destination>) -> Result<Vec<Destination>> {
    if standard.is_empty() {
        bail!("There is no standard skill folder here. Name one with --out-dir.");
    }
    let scopes: Vec<String> =
        standard.iter().map(|it| it.scope.map(|scope| scope.to_string()).unwrap_or_default()).collect();
    let rows = standard.iter().zip(&scopes).map(|(destination, scope)| {
        let row = format!("{scope:15}  {}", location(destination));
        if destination.exists() { row } else { format!("{DIM}{row}{DIM:#}") }
    });
    let picked = pick("Install into:", rows.collect(), &scopes, &[], "folder")?;
    Ok(picked.into_iter().map(|index| standard[index].clone()).collect())
}

pub fn skills<'a>(
    candidates: &'a [Candidate],
    already_picked: &[&Candidate],
    destinations: &[Destination],
) -> Result<Vec<&'a Candidate>> {
    for destination in destinations {
        anstream::eprintln!("{DIM}Destination:{DIM:#} {}", location(destination));
    }
    let ids: Vec<String> = candidates.iter().map(|candidate| plain(&candidate.skill.id)).collect();
    let id_width = ids.iter().map(|id| measure_text_width(id)).max().unwrap_or(0).min(MAX_ID_WIDTH);
    let rows = candidates.iter().zip(&ids).map(|(candidate, id)| {
        let path =
            if candidate.has_namesake { format!(" {}", plain(&candidate.path_as_name())) } else { String::new() };
        let description = plain(&candidate.skill.description);
        format!("{id:id_width$} {}{path} {DIM}{description}{DIM:#}", badges(&candidate.skill))
    });
    let is_picked = |index: &usize| already_picked.iter().any(|picked| picked.path == candidates[*index].path);
    let checked: Vec<usize> = (0..candidates.len()).filter(is_picked).collect();
    let picked = pick("Skills to install:", rows.collect(), &ids, &checked, "skill")?;
    Ok(picked.into_iter().map(|index| &candidates[index]).collect())
}

pub fn confirm() -> Result<()> {
    if !Confirm::new("Install?").with_default(true).with_render_config(style()).prompt().map_err(cancelled)? {
        bail!(CANCELLED);
    }
    Ok(())
}

pub fn location(destination: &Destination) -> String {
    let note = if destination.exists() { "" } else { " (will be created)" };
    format!("{}{note}", short_path(&destination.path))
}

/// The indexes of the rows that were picked. `answers` holds a short form of each row.
fn pick(question: &str, rows: Vec<String>, answers: &[String], checked: &[usize], noun: &str) -> Result<Vec<usize>> {
    let (height, width) = Term::stderr().size();
    let searched: Vec<String> = rows.iter().map(|row| plain(row).to_lowercase()).collect();
    let fit = |row: &String| {
        let row = if has_colour() { row.clone() } else { plain(row) };
        truncate_str(&row, usize::from(width).saturating_sub(ROW_MARGIN).max(1), "…").into_owned()
    };
    // The scores fall with the index, as the picker's sort would shuffle equal ones.
    let scorer = |typed: &str, _: &String, _: &str, index: usize| {
        searched[index].contains(&typed.to_lowercase()).then_some(-(index as i64))
    };
    let formatter = |picked: &[ListOption<&String>]| match picked.len() {
        ..=MAX_ANSWERS_SHOWN => picked.iter().map(|row| answers[row.index].as_str()).collect::<Vec<_>>().join(", "),
        count => counted(count, noun),
    };
    let picked = MultiSelect::new(question, rows.iter().map(fit).collect())
        .with_default(checked)
        .with_page_size(usize::from(height).saturating_sub(5).clamp(1, MAX_ROWS))
        .with_help_message(KEYS)
        .with_scorer(&scorer)
        .with_formatter(&formatter)
        .with_validator(MinLengthValidator::new(1).with_message(format!("Pick at least one {noun}, with space.")))
        .with_render_config(style())
        .raw_prompt()
        .map_err(cancelled)?;
    Ok(picked.into_iter().map(|row| row.index).collect())
}

fn cancelled(error: InquireError) -> anyhow::Error {
    match error {
        InquireError::OperationCanceled | InquireError::OperationInterrupted => anyhow!(CANCELLED),
        other => other.into(),
    }
}
