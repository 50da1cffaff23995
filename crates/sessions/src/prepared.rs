//! Sessions whose choices are made before they exist.

use skilldock_protocol::{Attributes, LiveMessage, SessionId, SkillId, all_into};
use skilldock_store::{SessionKind, Store};

use crate::session::{check_skills, working_dir};
use crate::{Result, Sessions};

impl Sessions {
    /// The database, for what keeps its own tables beside the sessions.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Refuses those of `ids` that a session with this agent and folder would not be offered.
    pub async fn check_skills(&self, attributes: &Attributes, ids: &[SkillId]) -> Result<()> {
        check_skills(self, attributes, &all_into(ids.to_vec())).await
    }

    /// Refuses an agent, a folder or a skill that does not exist, and gives the folder its full path.
    pub async fn check_attributes(&self, mut attributes: Attributes) -> Result<Attributes> {
        self.agent(&attributes.agent_id)?;
        // Each session gets a scratch folder of its own, so this one need not be there any more.
        if !self.is_scratch(&attributes.working_dir) {
            attributes.working_dir = working_dir(&attributes.working_dir)?;
        }
        check_skills(self, &attributes, &attributes.selected_skill_ids).await?;
        Ok(attributes)
    }

    /// Gives the new session's id. Refused attributes leave no session behind.
    pub async fn create_session_with(&self, attributes: Attributes) -> Result<SessionId> {
        let id = self.insert_session(self.check_attributes(attributes).await?, SessionKind::Chat).await?;
        self.announce(LiveMessage::SessionListed { session: self.open(&id).describe().await?.summary });
        Ok(id)
    }
}
