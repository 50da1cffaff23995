//! Keeping a draft's items in step with its text.

use std::collections::{HashMap, HashSet};

use skilldock_protocol::{InputItem, MentionKind, Skill, mentions};

pub(super) fn is_invocable(skill: &Skill) -> bool {
    !skill.disabled && !skill.disable_user_invocation
}

/// As in `$5` and `$4.99`.
pub(super) fn is_amount(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit() || matches!(byte, b'.' | b','))
}

pub(super) fn skill_item(skill: &Skill) -> InputItem {
    InputItem::Skill { name: skill.id.clone(), path: Some(skill.skill_path.clone().into()) }
}

/// Drops the items whose mention the edit took away, and adds the skills whose id it brought in.
///
/// A mention that stood there before adds nothing, so that a chip that the person removed stays away.
pub fn items_after_edit(items: &[InputItem], before: &str, after: &str, skills: &[Skill]) -> Vec<InputItem> {
    let named = |text| mentions(text).into_iter().map(|mention| (mention.kind, mention.name));
    let (was, is): (HashSet<_>, HashSet<_>) = (named(before).collect(), named(after).collect());
    let is_deleted = |item: &InputItem| {
        let mention = match item {
            InputItem::Skill { name, .. } => (MentionKind::Skill, name.as_str()),
            InputItem::File { path: Some(path), .. } => (MentionKind::File, path.as_str()),
            _ => return false,
        };
        was.contains(&mention) && !is.contains(&mention)
    };
    let mut items: Vec<InputItem> = items.iter().filter(|item| !is_deleted(item)).cloned().collect();

    let is_new = |mention: &(MentionKind, &str)| {
        mention.0 == MentionKind::Skill && !was.contains(mention) && !is_amount(mention.1)
    };
    if is.iter().any(is_new) {
        let mentioned = |skill: &&Skill| is_invocable(skill) && is.contains(&(MentionKind::Skill, skill.id.as_str()));
        let mut by_id: HashMap<&str, &Skill> =
            skills.iter().filter(mentioned).map(|skill| (skill.id.as_str(), skill)).collect();
        for item in named(after).filter(is_new).filter_map(|(_, name)| by_id.remove(name)).map(skill_item) {
            if !items.contains(&item) {
                items.push(item);
            }
        }
    }
    items
}
