//! From what a person calls a skill to one copy, and back.

use std::collections::{HashMap, HashSet};
use std::fmt;

use skilldock_protocol::Skill;

use crate::copy::SkillCopy;
use crate::filter::Filter;
use crate::resolve::winners;

const MAX_SUGGESTIONS: usize = 5;
const MAX_CHOICES_SHOWN: usize = 20;
/// The Jaro-Winkler likeness from which a name is worth suggesting.
const NEAR: f64 = 0.8;
/// Names are compared, and repeated in messages, up to this many characters.
const MAX_NAME_CHARS: usize = 128;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NameError {
    /// Each of the `choices` names one copy.
    Ambiguous {
        name: String,
        choices: Vec<String>,
    },
    NotFound {
        name: String,
        hidden: Option<Hidden>,
        suggestions: Vec<String>,
    },
}

/// Why a skill that exists is not among those looked at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Disabled,
    /// Disabled skills alone were looked at.
    Enabled,
    FilteredOut,
}

impl fmt::Display for NameError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ambiguous { name, choices } => {
                let (count, shown) = (choices.len(), choices[..choices.len().min(MAX_CHOICES_SHOWN)].join(", "));
                let more = if count > MAX_CHOICES_SHOWN { " and more" } else { "" };
                write!(
                    formatter,
                    "{count} skills are called `{name}`. Add a provider prefix or give a key: {shown}{more}."
                )
            }
            Self::NotFound { name, hidden, suggestions } => {
                match hidden {
                    None => write!(formatter, "There is no skill `{name}`."),
                    Some(Hidden::Disabled) => write!(formatter, "The skill `{name}` is disabled."),
                    Some(Hidden::Enabled) => write!(formatter, "The skill `{name}` is enabled."),
                    Some(Hidden::FilteredOut) => write!(formatter, "The skill `{name}` exists, but is filtered out."),
                }?;
                if !suggestions.is_empty() {
                    write!(formatter, " Did you mean {}?", suggestions.join(", "))?;
                }
                Ok(())
            }
        }
    }
}

impl std::error::Error for NameError {}

/// For each: its id if no other has it, else `provider:id` if no other has that, else its key.
pub fn unambiguous_names(selected: &[&SkillCopy]) -> Vec<String> {
    let mut counts: HashMap<(Option<&str>, &str), usize> = HashMap::new();
    for skill in selected.iter().map(|copy| &copy.skill) {
        for provider in [None, Some(skill.provider.as_str())] {
            *counts.entry((provider, skill.id.as_str())).or_default() += 1;
        }
    }
    let names = selected.iter().map(|copy| &copy.skill).map(|skill| {
        if counts[&(None, skill.id.as_str())] == 1 {
            skill.id.clone()
        } else if counts[&(Some(skill.provider.as_str()), skill.id.as_str())] == 1 {
            prefixed(skill)
        } else {
            skill.key.clone()
        }
    });
    names.collect()
}

fn prefixed(skill: &Skill) -> String {
    format!("{}:{}", skill.provider, skill.id)
}

pub(crate) fn look_up<'a>(copies: &'a [SkillCopy], filter: &Filter, name: &str) -> Result<&'a SkillCopy, NameError> {
    let selection = filter.apply(copies);
    let selected: Vec<usize> = selection.selected().collect();
    let reachable: Vec<usize> = (0..copies.len()).filter(|&index| selection.reachable[index]).collect();
    let mut found = called(copies, &selected, name, true);
    if found.is_empty() {
        found = winners(copies, &called(copies, &reachable, name, false));
    }
    let shown: String = name.chars().take(MAX_NAME_CHARS).collect();
    match found[..] {
        [only] => Ok(&copies[only]),
        [] => {
            let existing = called(copies, &Vec::from_iter(0..copies.len()), name, true);
            let hidden = existing.first().map(|&first| {
                if existing.iter().any(|&index| filter.state.admits(&copies[index])) {
                    Hidden::FilteredOut
                } else if copies[first].skill.disabled {
                    Hidden::Disabled
                } else {
                    Hidden::Enabled
                }
            });
            let suggestions = suggest(copies, &selected, &reachable, &shown);
            Err(NameError::NotFound { name: shown, hidden, suggestions })
        }
        _ => {
            // A choice must tell a copy from all that are selected, and not just from those that fit the name.
            let is_found: HashSet<usize> = found.iter().copied().collect();
            let others = selected.iter().filter(|index| !is_found.contains(index));
            let all: Vec<&SkillCopy> = found.iter().chain(others).map(|&index| &copies[index]).collect();
            let mut choices = unambiguous_names(&all);
            choices.truncate(found.len());
            choices.sort();
            Err(NameError::Ambiguous { name: shown, choices })
        }
    }
}

/// Those of `among` that fit `name` best: a key, then an id, then a frontmatter name, and the exact case first.
fn called(copies: &[SkillCopy], among: &[usize], name: &str, may_be_bare: bool) -> Vec<usize> {
    let fit = |skill: &Skill| {
        let has_prefix = |(prefix, _): &(&str, &str)| {
            same(prefix, &skill.provider) || skill.plugin.as_ref().is_some_and(|plugin| same(prefix, plugin))
        };
        let after_prefix = name.split_once(':').filter(has_prefix).map(|(_, rest)| rest);
        let bare = may_be_bare.then_some(name);
        let readings = [
            (Some(name), &skill.key),
            (bare, &skill.id),
            (after_prefix, &skill.id),
            (bare, &skill.name),
            (after_prefix, &skill.name),
        ];
        readings.into_iter().enumerate().find_map(|(rank, (asked, own))| {
            asked.filter(|asked| same(asked, own)).map(|asked| (rank, asked != own.as_str()))
        })
    };
    let fits: Vec<_> = among.iter().filter_map(|&index| Some((fit(&copies[index].skill)?, index))).collect();
    let best = fits.iter().map(|(fit, _)| *fit).min();
    fits.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, index)| index).collect()
}

fn same(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// Names that are near `name` and that the same filter would find.
fn suggest(copies: &[SkillCopy], selected: &[usize], reachable: &[usize], name: &str) -> Vec<String> {
    let asked = name.split(':').nth(1).unwrap_or(name).to_lowercase();
    let likeness = |own: &str| {
        let own = own.chars().take(MAX_NAME_CHARS).collect::<String>().to_lowercase();
        let likeness = strsim::jaro_winkler(&asked, &own);
        if asked.len() >= 3 && own.contains(&asked) { likeness.max(NEAR) } else { likeness }
    };
    let mut near: Vec<(f64, usize)> = reachable
        .iter()
        .map(|&index| (likeness(&copies[index].skill.id).max(likeness(&copies[index].skill.name)), index))
        .filter(|(likeness, _)| *likeness >= NEAR)
        .collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    near.truncate(MAX_SUGGESTIONS);

    let mut suggestions = Vec::new();
    for (_, index) in near {
        let (skill, id_number) = (&copies[index].skill, &copies[index].id_number);
        let is_alone = reachable.iter().all(|&other| other == index || copies[other].id_number != *id_number);
        let is_plain = is_alone && !name.contains(':') && selected.contains(&index);
        let suggestion = if is_plain { skill.id.clone() } else { prefixed(skill) };
        if !suggestions.contains(&suggestion) {
            suggestions.push(suggestion);
        }
    }
    suggestions
}
