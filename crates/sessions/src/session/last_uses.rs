//! When the session last used each skill that it has selected.

use std::collections::{HashMap, HashSet};

use skilldock_protocol::{Skill, SkillReceipt};
use skilldock_skills::Library;

use super::SessionTask;
use crate::{Result, SessionHandle};

impl SessionHandle<'_> {
    /// Leaves out the skills that no turn has had. A turn that has just started counts, once it has read its skills.
    pub(crate) async fn last_uses(self) -> Result<Vec<(Skill, SkillReceipt)>> {
        let library = self.library().await?;
        self.wait_until(move |task| task.skills_are_read().then(|| task.last_uses(&library))).await
    }
}

impl SessionTask {
    pub(super) fn skills_are_read(&self) -> bool {
        self.turn.as_ref().is_none_or(|turn| !turn.skills_pending)
    }

    fn last_uses(&self, library: &Library) -> Vec<(Skill, SkillReceipt)> {
        let settled = self.transcript.turns.iter().filter_map(|turn| Some(&turn.outcome.as_ref()?.receipt));
        let receipts = settled.chain(self.turn.as_ref().map(|turn| &turn.checkpoint.receipt));
        let (mut by_path, mut by_id) = (HashMap::new(), HashMap::new());
        for (turn, receipt) in receipts.enumerate() {
            for used in &receipt.skills {
                by_path.insert(used.path.as_str(), (turn, used));
                by_id.insert(used.id.as_str(), (turn, used));
            }
        }
        let mut seen = HashSet::new();
        let last_use = |entry: &String| {
            let skill = library.find(entry).filter(|skill| seen.insert(&skill.key))?;
            // An id may have meant another copy at the time. Within one turn, the path decides.
            let uses = [by_id.get(entry.as_str()), by_path.get(skill.skill_path.as_str())];
            let (_, used) = uses.into_iter().flatten().max_by_key(|(turn, _)| *turn)?;
            Some((skill.clone(), (*used).clone()))
        };
        self.record.attributes.selected_skill_ids.iter().filter_map(last_use).collect()
    }
}
