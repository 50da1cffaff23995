//! Checking a change to a session's attributes.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use skilldock_agent_registry::Agent;
use skilldock_protocol::limits::MAX_TITLE_CHARS;
use skilldock_protocol::{
    ApiError, Attributes, AttributesPatch, ErrorCode, Session, SessionId, SkillMode, skill_label,
};
use skilldock_skills::{Library, Missing, Sources};

use super::SessionTask;
use super::commit::Step;
use crate::libraries::SharedLibrary;
use crate::{Result, SessionHandle, Sessions};

const UNKNOWN_IDS_NAMED: usize = 20;

/// A session whose agent has left the config still opens, with no skills.
pub(crate) fn library_for(sessions: &Sessions, attributes: &Attributes) -> Arc<SharedLibrary> {
    let library = sessions.resources.libraries.get(match sessions.agent(&attributes.agent_id) {
        Ok(agent) => sessions.resources.skill_sources(&agent, Path::new(&attributes.working_dir)),
        Err(_) => Sources::folders(Vec::new()),
    });
    if attributes.auto_skills {
        library.keep_indexed();
    }
    library
}

/// The full path of a folder that exists.
pub fn working_dir(written: &str) -> Result<String> {
    let folder = skilldock_config::resolve_path(written);
    if !folder.is_dir() {
        return Err(ApiError::invalid(format!("There is no folder at {}.", folder.display())));
    }
    Ok(folder.to_string_lossy().into_owned())
}

/// Refuses skills that a session with these attributes is not offered. It may scan the skill folders.
pub(crate) async fn check_skills(sessions: &Sessions, attributes: &Attributes, ids: &[String]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let library = library_for(sessions, attributes).expecting(ids).await?;
    check_skills_in(sessions, &attributes.agent_id, Some(&library), ids)
}

pub(super) fn check_skills_in(
    sessions: &Sessions,
    agent_id: &str,
    library: Option<&Library>,
    ids: &[String],
) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let named = |ids: Vec<&String>| {
        let shown: Vec<String> =
            ids.iter().take(UNKNOWN_IDS_NAMED).map(|id| format!("`{}`", skill_label(id))).collect();
        shown.join(", ") + if ids.len() > UNKNOWN_IDS_NAMED { " and others" } else { "" }
    };
    if let Some(reason) = sessions.agent(agent_id)?.skills_unavailable() {
        let message = format!("Cannot select {}. {reason}", named(ids.iter().collect()));
        return Err(ApiError::new(ErrorCode::SkillsUnavailable, message));
    }
    let unknown: Vec<&String> = ids.iter().filter(|id| library.and_then(|it| it.find(id)).is_none()).collect();
    if unknown.is_empty() {
        return Ok(());
    }
    let why = library.and_then(|library| why_unknown(library, unknown[0])).unwrap_or_default();
    Err(ApiError::new(ErrorCode::UnknownSkill, format!("Unknown skill: {}.{why}", named(unknown))))
}

/// The sentences to add for a skill that exists but cannot be used.
pub(super) fn why_unknown(library: &Library, entry: &str) -> Option<String> {
    let reason = library.find(entry).is_none().then(|| library.why_missing(entry)).filter(|it| *it != Missing::Gone)?;
    Some(format!(" `{}` is {}. {}", skill_label(entry), reason.state(), reason.advice()))
}

/// The newly selected skills. One that was selected and has vanished may stay, so that it works if it comes back.
pub(super) fn added_skills(before: &Attributes, after: &Attributes) -> Vec<String> {
    let known: HashSet<&String> = before.selected_skill_ids.iter().collect();
    after.selected_skill_ids.iter().filter(|id| !known.contains(id)).cloned().collect()
}

impl SessionHandle<'_> {
    /// Changes the session's attributes, or refuses the whole patch. It finishes even if the caller goes away.
    pub async fn update_attributes(self, patch: AttributesPatch) -> Result<Session> {
        let (sessions, id) = (self.sessions.clone(), self.id.to_owned());
        // The check may scan skill folders, so it is made outside the task, and again if another change came first.
        let applied = self.sessions.runtime.spawn(async move {
            loop {
                let (revision, attributes) = sessions.check_patch(&id, &patch).await?;
                let set = sessions.open(&id).in_task(move |task| Box::pin(task.set_attributes(revision, attributes)));
                if let Some(session) = set.await? {
                    return Ok(session);
                }
            }
        });
        applied.await.map_err(|error| ApiError::new(ErrorCode::Internal, error.to_string()))?
    }
}

impl Sessions {
    /// The session's revision, and what its attributes would be after `patch`.
    pub(crate) async fn check_patch(
        &self,
        session_id: &SessionId,
        patch: &AttributesPatch,
    ) -> Result<(u64, Attributes)> {
        let session = self.open(session_id).describe().await?;
        let mut attributes = session.attributes.clone();
        if let Some(agent_id) = patch.agent_id.as_ref().filter(|id| **id != attributes.agent_id) {
            let agent = self.agent(agent_id)?;
            if session.last_seq == 0 {
                self.take_agent_defaults(session_id, &mut attributes, &agent).await?;
            }
        }
        let before = attributes.clone();
        attributes.apply(patch);
        attributes.dismissed_skills.values_mut().for_each(|through| *through = session.last_seq.min(*through));
        if let Some(written) = &patch.working_dir {
            attributes.working_dir = working_dir(written)?;
        }
        if attributes.working_dir != session.attributes.working_dir {
            self.settle_folder(session_id, &mut attributes, None).await?;
            // What was safe to leave unasked in one folder may not be in the next.
            attributes.approval_mode =
                patch.approval_mode.unwrap_or_else(|| self.remembered_mode(&attributes.working_dir));
        }

        if patch.title.is_some() && !(1..=MAX_TITLE_CHARS).contains(&attributes.title.chars().count()) {
            return Err(ApiError::invalid(format!("A title has 1 to {MAX_TITLE_CHARS} characters.")));
        }
        if let Some(model) = &patch.model {
            self.check_model(&attributes.agent_id, model)?;
        }
        check_skills(self, &attributes, &added_skills(&before, &attributes)).await?;
        self.check_panels(&before, &attributes).await?;
        Ok((session.revision, attributes))
    }

    /// Refuses a model that the agent does not list.
    pub(crate) fn check_model(&self, agent_id: &str, model: &str) -> Result<()> {
        if self.agent(agent_id)?.models().iter().any(|known| known.id == model) {
            return Ok(());
        }
        Err(ApiError::new(ErrorCode::UnknownModel, format!("The agent `{agent_id}` has no model `{model}`.")))
    }

    /// Before the first message, whatever was the old agent's default becomes the new one's.
    async fn take_agent_defaults(
        &self,
        session_id: &SessionId,
        attributes: &mut Attributes,
        new: &Agent,
    ) -> Result<()> {
        let old = self.agent(&attributes.agent_id).ok();
        let old_skills = match &old {
            Some(old) => self.first_skills(old, &attributes.working_dir, None).await?,
            None => AttributesPatch::default(),
        };
        let first_folder = |agent: &Agent| self.own_folder(session_id, &self.first_folder(agent));
        if old.is_none_or(|old| first_folder(&old) == attributes.working_dir) {
            attributes.working_dir = first_folder(new);
        }
        let mut untouched = attributes.clone();
        untouched.apply(&old_skills);
        if untouched == *attributes {
            if old_skills.skill_mode.is_some() {
                // The old preset's mode and pins leave with it.
                attributes.skill_mode = SkillMode::default();
                attributes.pinned_skill_ids.clear();
            }
            attributes.apply(&self.first_skills(new, &attributes.working_dir, None).await?);
        }
        Ok(())
    }
}

impl SessionTask {
    /// None if the attributes have changed since `revision`.
    async fn set_attributes(&mut self, revision: u64, attributes: Attributes) -> Result<Option<Session>> {
        self.require_writable()?;
        if revision != self.record.revision {
            return Ok(None);
        }
        self.commit(Step { attributes: Some(attributes), ..Step::default() }).await?;
        self.follow_library();
        self.follow_mode().await?;
        Ok(Some(self.describe()))
    }

    /// Moves to the library of the session's agent and folder, if that is now another, and announces it once scanned.
    pub fn follow_library(&mut self) {
        let library = library_for(&self.sessions, &self.record.attributes);
        if Arc::ptr_eq(&library, &self.library) {
            return;
        }
        (self.library_changes, self.library) = (library.changes(), library.clone());
        let (sessions, id) = (self.sessions.clone(), self.record.id.clone());
        tokio::spawn(async move {
            library.current().await?;
            sessions.open(&id).with_task(|task| task.announce_skills()).await
        });
    }
}
