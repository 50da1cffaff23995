//! Decides which copy of a skill counts. Copies are known by their index, and ordered by relative path.

use std::fmt;
use std::time::UNIX_EPOCH;

use foldhash::{HashMap, HashMapExt};
use skilldock_protocol::SkillLocation;

use crate::copy::{FoundSkill, SkillCopy};

/// How a copy fares when nothing is filtered out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Its id means this copy.
    Winner,
    /// It lost to another with the same id, and answers to its key alone.
    Shadowed,
    /// The same file as the copy with this index, reached by another path.
    SameFileAs(usize),
    Disabled,
}

/// What decides between two copies with one id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Trusted,
    NotStarter,
    NotCommand,
    Configured,
    Newer,
    Location,
    Depth,
    RootOrder,
    PathOrder,
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Trusted => "a project that is not trusted gives way to any other copy",
            Self::NotStarter => "a starter gives way to any other copy",
            Self::NotCommand => "a command gives way to a skill",
            Self::Configured => "a configured folder comes before the standard ones",
            Self::Newer => "between tools, the newer SKILL.md wins",
            Self::Location => "a project's copy comes before the user's, and the user's before a plugin's",
            Self::Depth => "the copy that is less deeply nested wins",
            Self::RootOrder => "the folder that is searched first wins",
            Self::PathOrder => "the path that sorts first wins",
        })
    }
}

/// Gives copies with the same file, and those with the same id, the same number. No later step compares text.
pub(crate) fn number(copies: &mut [SkillCopy]) {
    let (mut files, mut ids) = (HashMap::with_capacity(copies.len()), HashMap::with_capacity(copies.len()));
    for (index, SkillCopy { found, file_number, id_number, .. }) in copies.iter_mut().enumerate() {
        let FoundSkill { skill, real_path, .. } = &**found;
        *file_number = *files.entry((skill.disabled, real_path.as_os_str())).or_insert(index);
        *id_number = *ids.entry(skill.id.as_str()).or_insert(index);
    }
}

pub(crate) fn standings(copies: &[SkillCopy]) -> Vec<Standing> {
    let enabled: Vec<usize> = (0..copies.len()).filter(|&index| !copies[index].skill.disabled).collect();
    let mut standings = vec![Standing::Disabled; copies.len()];
    let first_paths = first_paths(copies, &enabled);
    for &index in &enabled {
        let other = first_paths[copies[index].file_number].filter(|&first| first != index);
        standings[index] = other.map_or(Standing::Shadowed, Standing::SameFileAs);
    }
    winners(copies, &enabled).into_iter().for_each(|index| standings[index] = Standing::Winner);
    standings
}

/// Marks those of `winners` that are a project's and hide one of the user's.
pub(crate) fn mark_hiding(copies: &mut [SkillCopy], winners: &[usize]) {
    let is_users = |copy: &SkillCopy| copy.skill.location == SkillLocation::User && !copy.skill.disabled;
    let mut users: HashMap<usize, Vec<usize>> = HashMap::new();
    for (index, copy) in copies.iter().enumerate().filter(|(_, copy)| is_users(copy)) {
        users.entry(copy.id_number).or_default().push(index);
    }
    for &winner in winners {
        let SkillCopy { found, id_number, file_number, .. } = &copies[winner];
        let rivals = users.get(id_number).filter(|_| found.skill.location == SkillLocation::Project);
        let others = rivals.into_iter().flatten().filter(|&&index| copies[index].file_number != *file_number);
        if let Some(&hidden) = others.min_by_key(|&&index| precedence(copies, index)) {
            copies[winner].edit().skill.shadows = Some(copies[hidden].skill.skill_path.clone());
        }
    }
}

/// By file number, the best of the `candidates` that lead to that file.
fn first_paths(copies: &[SkillCopy], candidates: &[usize]) -> Vec<Option<usize>> {
    let rank = |index: usize| (copies[index].is_link, precedence(copies, index));
    let mut first_paths = vec![None; copies.len()];
    for &index in candidates {
        let first = &mut first_paths[copies[index].file_number];
        if first.is_none_or(|first| rank(index) < rank(first)) {
            *first = Some(index);
        }
    }
    first_paths
}

pub(crate) fn one_path_a_file(copies: &[SkillCopy], candidates: &[usize]) -> Vec<usize> {
    first_paths(copies, candidates).into_iter().flatten().collect()
}

/// One of the `candidates` for each id. Disabled copies compete among themselves, and never hide a skill in force.
pub(crate) fn winners(copies: &[SkillCopy], candidates: &[usize]) -> Vec<usize> {
    let contest = |index: usize| (copies[index].id_number, copies[index].skill.disabled);
    let mut order = one_path_a_file(copies, candidates);
    order.sort_by_key(|&index| contest(index));
    order.chunk_by_mut(|&a, &b| contest(a) == contest(b)).map(|rivals| winner(rivals, copies)).collect()
}

/// Within one provider, the lowest wins.
fn precedence(copies: &[SkillCopy], index: usize) -> [(Rule, usize); 6] {
    let (FoundSkill { skill, depth, .. }, root_index) = (&*copies[index], &copies[index].root_index);
    let (location, path) = ((Rule::Location, skill.location as usize), (Rule::PathOrder, index));
    let (depth, root) = ((Rule::Depth, *depth), (Rule::RootOrder, *root_index));
    let (trusted, kind) = ((Rule::Trusted, skill.untrusted.into()), (Rule::NotCommand, skill.command.into()));
    match skill.location {
        SkillLocation::Custom => [trusted, kind, location, depth, root, path],
        _ => [trusted, kind, location, root, depth, path],
    }
}

/// Among the best of each provider, the lowest wins.
fn rank(copy: &SkillCopy) -> [(Rule, i128); 6] {
    let location = copy.skill.location;
    let modified = copy.stamp.modified.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos().cast_signed();
    [
        (Rule::Trusted, copy.skill.untrusted.into()),
        (Rule::NotStarter, (location == SkillLocation::Starter).into()),
        (Rule::NotCommand, copy.skill.command.into()),
        (Rule::Configured, (location != SkillLocation::Custom).into()),
        (Rule::Newer, -modified),
        (Rule::Location, location as i128),
    ]
}

/// `rivals` share an id.
fn winner(rivals: &mut [usize], copies: &[SkillCopy]) -> usize {
    if let [only] = rivals {
        return *only;
    }
    rivals.sort_by_cached_key(|&index| precedence(copies, index));
    let mut providers = Vec::new();
    let best_of_each_provider = rivals.iter().copied().filter(|&index| {
        let provider = &copies[index].skill.provider;
        let is_first = !providers.contains(&provider);
        providers.extend(is_first.then_some(provider));
        is_first
    });
    best_of_each_provider.min_by_key(|&index| rank(&copies[index])).unwrap_or(rivals[0])
}

/// The copy that put a shadowed one out, and by which rule.
pub(crate) fn lost_to(copies: &[SkillCopy], standings: &[Standing], loser: usize) -> Option<(usize, Rule)> {
    let competes = |&index: &usize| {
        copies[index].id_number == copies[loser].id_number
            && matches!(standings[index], Standing::Winner | Standing::Shadowed)
    };
    let rivals = || (0..copies.len()).filter(competes);
    let by_precedence = |other| Some((other, deciding(precedence(copies, other), precedence(copies, loser))?));
    let kin = rivals().filter(|&index| copies[index].skill.provider == copies[loser].skill.provider);
    by_precedence(kin.min_by_key(|&index| precedence(copies, index))?).or_else(|| {
        let winner = rivals().find(|&index| standings[index] == Standing::Winner)?;
        let by_rank = deciding(rank(&copies[winner]), rank(&copies[loser]));
        by_rank.map(|rule| (winner, rule)).or_else(|| by_precedence(winner))
    })
}

fn deciding<T: PartialEq>(a: [(Rule, T); 6], b: [(Rule, T); 6]) -> Option<Rule> {
    a.into_iter().zip(b).find(|(a, b)| a != b).map(|((rule, _), _)| rule)
}
