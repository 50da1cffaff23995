//! Why a session cannot use a skill.

use std::collections::BTreeMap;
use std::path::Path;

use skilldock_protocol::{Attributes, skill_label};
use skilldock_skills::{Library, Missing};

use crate::{Result, SessionHandle, Sessions};

impl Sessions {
    /// A skill that `library` has never seen may still be in another agent's folders.
    pub(crate) async fn why_missing(&self, attributes: &Attributes, library: &Library, entry: &str) -> Missing {
        let reason = library.why_missing(entry);
        let agents = self.agent_registry.agents();
        for other in agents.iter().filter(|agent| reason == Missing::Gone && agent.id() != attributes.agent_id) {
            let found = self.resources.library(other, Path::new(&attributes.working_dir)).await;
            if found.ok().as_ref().and_then(|it| it.find(entry)).is_some_and(|it| Path::new(&it.skill_path).exists()) {
                return Missing::NotOffered;
            }
        }
        reason
    }
}

impl SessionHandle<'_> {
    /// Gives each selected id or key that the session cannot use, with why and what to do.
    pub async fn missing_skills(self) -> Result<Vec<(String, String)>> {
        let (attributes, library) = (self.describe().await?.attributes, self.library().await?);
        let mut missing = Vec::new();
        for entry in attributes.selected_skill_ids.iter().filter(|entry| library.find(entry).is_none()) {
            let reason = self.sessions.why_missing(&attributes, &library, entry).await;
            missing.push((entry.clone(), format!("It is {}. {}", reason.state(), reason.advice())));
        }
        Ok(missing)
    }
}

/// One for each reason.
pub(crate) fn missing_notices(missing: Vec<(String, Missing)>) -> impl Iterator<Item = String> {
    let mut by_reason: BTreeMap<Missing, Vec<String>> = BTreeMap::new();
    for (entry, reason) in missing {
        by_reason.entry(reason).or_default().push(skill_label(&entry).to_owned());
    }
    by_reason.into_iter().map(|(reason, names)| {
        let (noun, verb) = if names.len() == 1 { ("skill", "is") } else { ("skills", "are") };
        let (names, state, advice) = (names.join(", "), reason.state(), reason.advice());
        format!("This turn ran without the {noun} {names}, which {verb} {state}. {advice}")
    })
}
