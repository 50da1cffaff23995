//! What a turn in Auto is told of the skills that nobody selected.

use std::collections::HashSet;
use std::path::Path;

use skilldock_agent::{AutoSkills, ListedSkill, TurnSkills};
use skilldock_protocol::{Skill, Turn, estimate_tokens};
use skilldock_skills::Library;
use skilldock_tools::{listed, load_skill};

const MAX_LIST_TOKENS: u32 = 8000;
/// The list may take one part in so many of the model's context.
const CONTEXT_PARTS: u32 = 10;
const MAX_MATCHES: usize = 5;

/// `turns` ends with the one to answer. It may wait for the library's index.
pub(super) fn auto_skills(
    library: &Library,
    skills: &TurnSkills,
    turns: &[Turn],
    context_tokens: Option<u32>,
) -> AutoSkills {
    let Some((running, earlier)) = turns.split_last() else { return AutoSkills::default() };
    let selected: HashSet<&str> = skills.selected.iter().map(|skill| skill.id.as_str()).collect();
    let used = skills.invoked.iter().chain(skills.earlier.iter().map(|it| &it.skill));
    let in_turn: HashSet<&Path> = used.chain(&skills.selected).map(|skill| skill.path.as_path()).collect();
    let is_new =
        |skill: &&Skill| !selected.contains(skill.id.as_str()) && !in_turn.contains(Path::new(&skill.skill_path));
    let budget = context_tokens.map_or(MAX_LIST_TOKENS, |tokens| (tokens / CONTEXT_PARTS).min(MAX_LIST_TOKENS));

    let found = library.search(&running.message.input.text);
    // Skills that nobody asked for must not fill the context, since they last.
    let held: u32 = skills.lasting().iter().map(|it| estimate_tokens(it.skill.text.len() as u64)).sum();
    let has_room = |skill: &Skill| context_tokens.is_none_or(|tokens| held.saturating_add(skill.tokens) <= tokens / 2);
    let best = found
        .first()
        .filter(|best| best.fits && is_new(&best.skill) && has_room(best.skill) && skills.invoked.is_empty());
    let mut auto = AutoSkills {
        others: u32::try_from(library.open_to_model().filter(is_new).count()).unwrap_or(u32::MAX),
        best: best.and_then(|best| load_skill(library, best.skill).ok()),
        ..AutoSkills::default()
    };
    // A skill stays listed once it is used, so that the prompt's start does not change.
    let unselected = || library.open_to_model().filter(|skill| !selected.contains(skill.id.as_str()));
    let all = within(budget, unselected());
    if all.len() == unselected().count() {
        return AutoSkills { listed: all, ..auto };
    }
    let best_few = || found.iter().map(|found| found.skill).filter(is_new).take(MAX_MATCHES);
    let count = within(budget, best_few()).len().max(1);
    auto.matches.insert(running.seq, best_few().take(count).map(listed).collect());
    for (turn, outcome) in earlier.iter().filter_map(|turn| Some((turn, turn.outcome.as_ref()?))) {
        let matched = outcome.receipt.matched_skill_ids.iter().filter_map(|id| library.find(id));
        auto.matches.insert(turn.seq, matched.filter(|skill| skill.is_open_to_model()).map(listed).collect());
    }
    auto
}

/// As many of the first as fit.
fn within<'a>(mut tokens: u32, skills: impl Iterator<Item = &'a Skill>) -> Vec<ListedSkill> {
    let fitting = skills.map(listed).map_while(|skill| {
        tokens = tokens.checked_sub(estimate_tokens(skill.line().len() as u64 + 1))?;
        Some(skill)
    });
    fitting.collect()
}
