//! The sidebar's groups of chats.

use skilldock_protocol::{SessionId, SessionSummary};

pub const NO_PROJECT: &str = "No project";

/// What the chats of a group have in common.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum GroupKey {
    Pinned,
    /// By its folder.
    Project(String),
    NoProject,
    /// Their titles fit a search.
    Found,
}

/// A heading of the sidebar, with its chats.
#[derive(Debug, Clone, PartialEq)]
pub struct ChatGroup {
    pub key: GroupKey,
    pub name: String,
    pub session_ids: Vec<SessionId>,
}

/// The last part of a chat's folder, unless that is its scratch folder, which has the chat's id for a name.
pub fn project_name<'a>(folder: &'a str, session_id: &SessionId) -> Option<&'a str> {
    let name = folder.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(folder);
    (!name.is_empty() && *session_id != *name).then_some(name)
}

/// The pinned chats, then each project's. `sessions` has the newest first, and so do the projects.
///
/// A job has one row, its latest chat, beside any that is pinned or still running.
pub fn by_project<'a>(sessions: impl Iterator<Item = &'a SessionSummary>) -> Vec<ChatGroup> {
    let (mut groups, mut listed_jobs) = (Vec::<ChatGroup>::new(), Vec::new());
    for session in sessions {
        if let Some(job) = session.job_id.filter(|_| !session.pinned) {
            if listed_jobs.contains(&job) && !session.running {
                continue;
            }
            listed_jobs.push(job);
        }
        let (key, name) = match project_name(&session.working_dir, &session.session_id) {
            _ if session.pinned => (GroupKey::Pinned, "Pinned"),
            Some(name) => (GroupKey::Project(session.working_dir.trim_end_matches('/').to_owned()), name),
            None => (GroupKey::NoProject, NO_PROJECT),
        };
        let place = groups.iter().position(|group| group.key == key).unwrap_or_else(|| {
            let place = if session.pinned { 0 } else { groups.len() };
            groups.insert(place, ChatGroup { key, name: name.to_owned(), session_ids: Vec::new() });
            place
        });
        groups[place].session_ids.push(session.session_id.clone());
    }
    tell_apart(&mut groups);
    groups
}

/// Projects of one name also get the name of the folder above.
fn tell_apart(groups: &mut [ChatGroup]) {
    let names: Vec<String> = groups.iter().map(|group| group.name.clone()).collect();
    for group in groups.iter_mut().filter(|group| names.iter().filter(|name| **name == group.name).count() > 1) {
        if let GroupKey::Project(folder) = &group.key {
            group.name = format!("{}/{}", folder.rsplit('/').nth(1).unwrap_or_default(), group.name);
        }
    }
}
