//! Decides which copy of a skill counts.

use std::cmp::Reverse;
use std::collections::HashMap;

use skilldock_protocol::SkillLocation;

use crate::scan::SkillCopy;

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

/// The standing of each copy. Also marks the project's skills that hide one of the user's.
pub(crate) fn resolve(copies: &mut [SkillCopy]) -> Vec<Standing> {
    let mut standings = vec![Standing::Disabled; copies.len()];
    let mut order: Vec<usize> = (0..copies.len()).filter(|&index| !copies[index].skill.disabled).collect();
    order.sort_by_key(|&index| precedence(&copies[index]));

    let (linked, direct): (Vec<usize>, Vec<usize>) = order.iter().partition(|&&index| copies[index].is_link);
    let mut first_by_file = HashMap::with_capacity(order.len());
    for index in direct.into_iter().chain(linked) {
        let first = *first_by_file.entry(copies[index].real_path.as_os_str()).or_insert(index);
        standings[index] = if first == index { Standing::Shadowed } else { Standing::SameFileAs(first) };
    }
    order.retain(|&index| standings[index] == Standing::Shadowed);

    // The sort is stable, so the copies of one id stay in order of precedence.
    order.sort_by_key(|&index| &copies[index].skill.id);
    let mut hiding = Vec::new();
    for rivals in order.chunk_by(|&a, &b| copies[a].skill.id == copies[b].skill.id) {
        let winner = winner(rivals, copies);
        standings[winner] = Standing::Winner;
        if copies[winner].skill.location == SkillLocation::Project {
            let users = rivals.iter().find(|&&index| copies[index].skill.location == SkillLocation::User);
            hiding.extend(users.map(|&hidden| (winner, hidden)));
        }
    }
    for (winner, hidden) in hiding {
        copies[winner].skill.shadows = Some(copies[hidden].skill.skill_path.clone());
    }
    standings
}

/// Within one provider, the lowest wins.
fn precedence(copy: &SkillCopy) -> (SkillLocation, usize, usize, &str) {
    let location = copy.skill.location;
    let (first, second) = match location {
        SkillLocation::Custom => (copy.depth, copy.root_index),
        _ => (copy.root_index, copy.depth),
    };
    (location, first, second, &copy.skill.relative_path)
}

/// `rivals` share an id, and are in order of precedence.
fn winner(rivals: &[usize], copies: &[SkillCopy]) -> usize {
    let mut providers = Vec::new();
    let best_of_each_provider = rivals.iter().copied().filter(|&index| {
        let provider = &copies[index].skill.provider;
        let is_first = !providers.contains(&provider);
        providers.extend(is_first.then_some(provider));
        is_first
    });
    best_of_each_provider
        .min_by_key(|&index| {
            let location = copies[index].skill.location;
            let is_starter = location == SkillLocation::Starter;
            (is_starter, location != SkillLocation::Custom, Reverse(copies[index].modified()), location)
        })
        .unwrap_or(rivals[0])
}
