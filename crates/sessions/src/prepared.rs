//! Sessions whose choices are made before they exist.

use std::path::Path;

use skilldock_protocol::{Attributes, Catalog, LiveMessage};
use skilldock_store::Store;

use crate::session::{check_skills, working_dir};
use crate::{Hub, Result};

impl Hub {
    /// The database, for what keeps its own tables beside the sessions.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The skills that a session with this agent and folder would be offered.
    pub async fn folder_catalog(&self, agent_id: &str, folder: &str) -> Result<Catalog> {
        let sources = self.agent(agent_id)?.skill_sources(Path::new(&working_dir(folder)?));
        Ok(self.libraries.get(sources).current().await?.catalog())
    }

    /// Refuses an agent, a folder or a skill that does not exist, and gives the folder its full path.
    pub async fn check_attributes(&self, mut attributes: Attributes) -> Result<Attributes> {
        self.agent(&attributes.agent_id)?;
        attributes.working_dir = working_dir(&attributes.working_dir)?;
        check_skills(self, &attributes, &attributes.selected_skill_ids).await?;
        Ok(attributes)
    }

    /// Gives the new session's id. Refused attributes leave no session behind.
    pub async fn create_session_with(&self, attributes: Attributes) -> Result<String> {
        let id = self.insert_session(self.check_attributes(attributes).await?, false).await?;
        self.announce(LiveMessage::SessionListed { session: self.session(&id).await?.summary });
        Ok(id)
    }
}
