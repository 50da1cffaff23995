//! Checking a change to a session's attributes.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use skilldock_protocol::limits::MAX_TITLE_CHARS;
use skilldock_protocol::{ApiError, Attributes, AttributesPatch, ErrorCode, Session, SkillMode};
use skilldock_skills::Sources;

use super::SessionTask;
use super::commit::Step;
use crate::libraries::SharedLibrary;
use crate::{Hub, Result};

const UNKNOWN_IDS_NAMED: usize = 20;

/// A session whose agent has left the config still opens, with no skills.
pub(super) fn library_for(hub: &Hub, attributes: &Attributes) -> Arc<SharedLibrary> {
    hub.libraries.get(match hub.agent(&attributes.agent_id) {
        Ok(agent) => agent.skill_sources(Path::new(&attributes.working_dir)),
        Err(_) => Sources::folders(Vec::new()),
    })
}

/// The full path of a folder that exists.
pub fn working_dir(written: &str) -> Result<String> {
    let folder = skilldock_config::resolve_path(written);
    if !folder.is_dir() {
        return Err(ApiError::invalid(format!("There is no folder at {}.", folder.display())));
    }
    Ok(folder.to_string_lossy().into_owned())
}

pub(crate) async fn check_skills(hub: &Hub, attributes: &Attributes, ids: &[String]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let named = |ids: Vec<&String>| {
        let shown: Vec<String> = ids.iter().take(UNKNOWN_IDS_NAMED).map(|id| format!("`{id}`")).collect();
        shown.join(", ") + if ids.len() > UNKNOWN_IDS_NAMED { " and others" } else { "" }
    };
    if let Some(reason) = hub.agent(&attributes.agent_id)?.skills_unavailable() {
        let message = format!("Cannot select {}. {reason}", named(ids.iter().collect()));
        return Err(ApiError::new(ErrorCode::SkillsUnavailable, message));
    }
    let library = library_for(hub, attributes).expecting(ids).await?;
    let unknown: Vec<&String> = ids.iter().filter(|id| library.find(id).is_none()).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    Err(ApiError::new(ErrorCode::UnknownSkill, format!("Unknown skill: {}.", named(unknown))))
}

impl SessionTask {
    pub async fn update_attributes(&mut self, patch: AttributesPatch) -> Result<Session> {
        self.refuse_if_replay()?;
        let attributes = self.patched(&patch).await?;
        self.commit(Step { attributes: Some(attributes), ..Step::default() }).await?;
        self.follow_library().await;
        Ok(self.describe())
    }

    /// What the attributes would be after `patch`, or why it is refused.
    pub async fn patched(&self, patch: &AttributesPatch) -> Result<Attributes> {
        let mut attributes = self.record.attributes.clone();
        if let Some(agent_id) = patch.agent_id.as_ref().filter(|id| **id != attributes.agent_id) {
            self.take_agent_defaults(&mut attributes, agent_id).await?;
        }
        let known_before: HashSet<String> = attributes.selected_skill_ids.iter().cloned().collect();
        attributes.apply(patch);
        if let Some(written) = &patch.working_dir {
            attributes.working_dir = working_dir(written)?;
        }

        if patch.title.is_some() && !(1..=MAX_TITLE_CHARS).contains(&attributes.title.chars().count()) {
            return Err(ApiError::invalid(format!("A title has 1 to {MAX_TITLE_CHARS} characters.")));
        }
        if let Some(model) = &patch.model
            && !self.hub.agent(&attributes.agent_id)?.models().iter().any(|known| known.id == *model)
        {
            let message = format!("The agent `{}` has no model `{model}`.", attributes.agent_id);
            return Err(ApiError::new(ErrorCode::UnknownModel, message));
        }
        // A skill that was selected and has vanished may stay, so that it works again if it comes back.
        let added: Vec<String> =
            attributes.selected_skill_ids.iter().filter(|id| !known_before.contains(*id)).cloned().collect();
        check_skills(&self.hub, &attributes, &added).await?;
        self.check_panels(&attributes).await?;
        Ok(attributes)
    }

    /// Before the first message, whatever was the old agent's default becomes the new one's.
    async fn take_agent_defaults(&self, attributes: &mut Attributes, agent_id: &str) -> Result<()> {
        let (new, old) = (self.hub.agent(agent_id)?, self.agent().ok());
        if self.record.last_seq > 0 {
            return Ok(());
        }
        let old_skills = match &old {
            Some(old) => self.hub.first_skills(old, &attributes.working_dir, None).await?,
            None => AttributesPatch::default(),
        };
        if old.is_none_or(|old| old.working_dir() == Path::new(&attributes.working_dir)) {
            attributes.working_dir = new.working_dir().to_string_lossy().into_owned();
        }
        let mut untouched = attributes.clone();
        untouched.apply(&old_skills);
        if untouched == *attributes {
            if old_skills.skill_mode.is_some() {
                // The old preset's mode and pins leave with it.
                attributes.skill_mode = SkillMode::default();
                attributes.pinned_skill_ids.clear();
            }
            attributes.apply(&self.hub.first_skills(&new, &attributes.working_dir, None).await?);
        }
        Ok(())
    }

    /// Moves to the library of the session's agent and folder, if that is now another.
    pub async fn follow_library(&mut self) {
        let library = library_for(&self.hub, &self.record.attributes);
        if !Arc::ptr_eq(&library, &self.library) {
            self.library_changes = library.changes();
            self.library = library;
            self.announce_skills().await;
        }
    }
}
