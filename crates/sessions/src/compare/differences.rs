//! How the skills of a replay differ from those of its original.

use std::collections::BTreeMap;

use skilldock_applets::git::diff_texts;
use skilldock_protocol::{SessionId, SkillDifference, SkillDifferenceKind as Kind, SkillReceipt, SkillUse};
use skilldock_skills::read_skill;

use crate::{Result, Sessions, blocking};

/// A skill that is both selected and named in the message counts once, as inlined.
fn by_id(skills: &[SkillReceipt]) -> BTreeMap<&str, &SkillReceipt> {
    let (inlined, offered): (Vec<_>, Vec<_>) = skills.iter().partition(|skill| skill.used == SkillUse::Inlined);
    offered.into_iter().chain(inlined).map(|skill| (skill.id.as_str(), skill)).collect()
}

impl Sessions {
    pub(super) async fn differences(
        &self,
        source_id: &SessionId,
        before: &[SkillReceipt],
        replay_id: &SessionId,
        after: &[SkillReceipt],
    ) -> Result<Vec<SkillDifference>> {
        let (before, after) = (by_id(before), by_id(after));
        let mut found = Vec::new();
        for (&id, new) in &after {
            let mut note = |kind| found.push(SkillDifference { id: id.to_owned(), kind });
            let Some(old) = before.get(id) else {
                note(Kind::Added);
                continue;
            };
            match (old.used == SkillUse::Inlined, new.used == SkillUse::Inlined) {
                (false, true) => note(Kind::Inlined),
                (true, false) => note(Kind::NotInlined),
                _ => {}
            }
            if old.digest != new.digest {
                note(self.edit(source_id, old, self.kept_text(replay_id, new).await?).await?);
            }
        }
        let removed = before.keys().filter(|id| !after.contains_key(*id));
        found.extend(removed.map(|id| SkillDifference { id: (*id).to_owned(), kind: Kind::Removed }));
        Ok(found)
    }

    /// Against the same skills' files as they are now.
    pub(super) async fn differences_on_disk(
        &self,
        source_id: &SessionId,
        before: Vec<SkillReceipt>,
    ) -> Result<Vec<SkillDifference>> {
        let changed = blocking(move || {
            let with_path = by_id(&before).into_values().filter(|skill| !skill.path.is_empty());
            let changed = with_path.filter_map(|skill| match read_skill(skill.path.as_ref()) {
                Ok(file) if file.digest == skill.digest => None,
                file => Some((skill.clone(), file.ok().map(|file| file.text))),
            });
            changed.collect::<Vec<_>>()
        });
        let mut found = Vec::new();
        for (old, text) in changed.await? {
            let kind = match text {
                Some(text) => self.edit(source_id, &old, text).await?,
                None => Kind::Removed,
            };
            found.push(SkillDifference { id: old.id, kind });
        }
        Ok(found)
    }

    async fn edit(&self, source_id: &SessionId, old: &SkillReceipt, new: String) -> Result<Kind> {
        // The first versions kept a skill's digest without its text.
        let Ok(old) = self.kept_text(source_id, old).await else { return Ok(Kind::Edited(Vec::new())) };
        blocking(move || Kind::Edited(diff_texts("SKILL.md", &old, &new))).await
    }

    async fn kept_text(&self, session_id: &SessionId, skill: &SkillReceipt) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.open(session_id).content(&skill.digest).await?.1).into_owned())
    }
}
