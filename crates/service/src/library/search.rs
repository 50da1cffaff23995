//! Finding the skills that fit a text.

use std::collections::HashSet;

use skilldock_protocol::{SessionId, Skill, SkillId, all_into};
use skilldock_skills::Library;

use super::LibraryService;
use crate::{Result, blocking};

const MAX_SUGGESTIONS: usize = 3;

impl LibraryService {
    /// Lists the agent's skills that share words with `query`, the best first.
    pub async fn search(&self, agent_id: Option<&str>, query: String, limit: usize) -> Result<Vec<Skill>> {
        let agent = self.resources.agent_registry.agent(agent_id)?;
        let library = self.resources.library(&agent, &agent.working_dir()).await?;
        blocking(move || library.search(&query).iter().take(limit).map(|found| found.skill.clone()).collect()).await
    }

    /// Lists the session's skills that fit `draft`, the best first, without the ids and keys in `taken`.
    pub async fn suggest(&self, session_id: &SessionId, draft: String, taken: Vec<SkillId>) -> Result<Vec<Skill>> {
        let library = self.sessions.open(session_id).library().await?;
        blocking(move || suggestions(&library, &draft, &all_into(taken))).await
    }
}

/// The few skills that fit a draft well. A command has none.
pub fn suggestions(library: &Library, draft: &str, taken: &[String]) -> Vec<Skill> {
    if draft.trim_start().starts_with('/') {
        return Vec::new();
    }
    let taken: HashSet<&str> = taken.iter().filter_map(|id| library.find(id)).map(|skill| &*skill.id).collect();
    let fitting = library.search(draft).into_iter().filter(|found| found.fits && !taken.contains(&*found.skill.id));
    fitting.take(MAX_SUGGESTIONS).map(|found| found.skill.clone()).collect()
}
