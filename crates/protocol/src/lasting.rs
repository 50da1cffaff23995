//! The skills that stay in a conversation once a turn has used them.

use crate::{Attributes, SkillReceipt, SkillUse, Turn};

/// Each use of a skill that still holds, the oldest first. A skill that only the selection brought leaves with it.
pub fn lasting_uses<'a>(
    turns: &'a [Turn],
    attributes: &Attributes,
    is_selected: impl Fn(&SkillReceipt) -> bool,
) -> Vec<(&'a Turn, &'a SkillReceipt)> {
    let settled = turns.iter().filter_map(|turn| Some((turn, &turn.outcome.as_ref()?.receipt)));
    let uses = settled.flat_map(|(turn, receipt)| receipt.skills.iter().map(move |skill| (turn, skill)));
    let lasts = |(turn, skill): &(&Turn, &SkillReceipt)| {
        attributes.dismissed_skills.get(&skill.id).is_none_or(|through| turn.seq > *through)
            && match skill.used {
                SkillUse::Unread => false,
                SkillUse::Inlined => skill.lasts,
                SkillUse::Read => skill.lasts || is_selected(skill),
            }
    };
    uses.filter(lasts).collect()
}
