//! The intents that act on chats. Each is worked out and checked here, and done later.

use std::path::Path;

use skilldock_protocol::{
    ApiError, AttributesPatch, CORE_PANEL_ID, IntentCall, IntentResult, IntentStatus, SessionId, all_into,
};

use super::{Intents, OwnWork};
use crate::Result;
use crate::session::{chat_href, working_dir};

const CANDIDATES_NAMED: usize = 10;

/// An id and a title.
type Named = (String, String);

impl Intents {
    pub(super) async fn plan_core(&self, call: &IntentCall) -> Result<OwnWork> {
        let param = |name: &str| call.params[name].as_str().unwrap_or_default().trim().to_owned();
        let unchanged = AttributesPatch::default();
        let (patch, message) = match call.intent_name.as_str() {
            "new_chat" => {
                let folder = self.session().describe().await?.attributes.working_dir;
                return Ok(opening(
                    &self.sessions.blank_session(Some(&folder)).await?,
                    "Opened a new chat.".to_owned(),
                ));
            }
            "open_chat" => {
                let (id, title) = self.find_chat(&param("name")).await?;
                return Ok(opening(&id.into(), format!("Opened “{title}”.")));
            }
            "rename_chat" => {
                let message = format!("Renamed this chat to “{}”.", param("title"));
                (AttributesPatch { title: Some(param("title")), ..unchanged }, message)
            }
            "open_workspace" => {
                let folder = self.find_folder(&param("path")).await?;
                let delay = " Until the next message, tools still work in the old one.";
                let message =
                    format!("The project folder is now {folder}.{}", if self.is_model() { delay } else { "" });
                (AttributesPatch { working_dir: Some(folder.into()), ..unchanged }, message)
            }
            "show_panel" => {
                let (id, title) = self.find_panel(&param("panel")).await?;
                (self.showing(id.into()), format!("Showing {title}."))
            }
            "hide_panel" => {
                let (id, title) = self.find_panel(&param("panel")).await?;
                (AttributesPatch { hide_panel_ids: vec![id.into()], ..unchanged }, format!("Hid {title}."))
            }
            "attach_skill" => {
                let message = format!("Selected the skill {}. It applies from the next message on.", param("skill"));
                (AttributesPatch { add_skill_ids: vec![param("skill").into()], ..unchanged }, message)
            }
            "detach_skill" => {
                let remove_skill_ids = self.selected_as(&param("skill")).await?;
                (
                    AttributesPatch { remove_skill_ids: all_into(remove_skill_ids), ..unchanged },
                    format!("Deselected the skill {}.", param("skill")),
                )
            }
            other => return Err(ApiError::invalid(format!("There is no core intent `{other}`."))),
        };
        self.sessions.check_patch(&self.session_id, &patch).await?;
        Ok(OwnWork { patch: Some(patch), result: IntentResult::new(IntentStatus::Done, message) })
    }

    async fn find_chat(&self, name: &str) -> Result<Named> {
        let chats = self.sessions.list_sessions().await?.into_iter().map(|chat| (chat.session_id.into(), chat.title));
        // This chat's title may be the very message that asks for another.
        let is_meant = |(id, title): &Named| *id != self.session_id || id == name || title.eq_ignore_ascii_case(name);
        find("chat", name, chats.filter(|chat| is_meant(chat) && (!chat.1.is_empty() || chat.0 == name)).collect())
    }

    async fn find_panel(&self, name: &str) -> Result<Named> {
        let panels = self.sessions.panels.registry().await.list().panels.into_iter();
        let named = panels.map(|panel| (panel.manifest.panel_id, panel.manifest.title));
        find("panel", name, named.filter(|(id, _)| id != CORE_PANEL_ID).collect())
    }

    /// With links resolved, so that an approval names where the tools will really be.
    async fn find_folder(&self, written: &str) -> Result<String> {
        if written.is_empty() {
            return Err(ApiError::invalid("`path` is empty."));
        }
        let current = self.session().describe().await?.attributes.working_dir;
        let path = Path::new(if written.starts_with('~') { "" } else { &current }).join(written);
        let folder = working_dir(&path.to_string_lossy())?;
        let real = tokio::fs::canonicalize(&folder).await;
        let real = real.map_err(|error| ApiError::invalid(format!("{folder} cannot be opened: {error}.")))?;
        Ok(real.to_string_lossy().into_owned())
    }

    /// The selection may hold a skill by its id or its key.
    async fn selected_as(&self, name: &str) -> Result<Vec<String>> {
        let (session, library) = self.session().with_task(|task| (task.describe(), task.library())).await?;
        let (library, selected) = (library.current().await?, session.attributes.selected_skill_ids);
        let is_named = |id: &&String| {
            id.eq_ignore_ascii_case(name)
                || library.find(id).is_some_and(|skill| skill.id.eq_ignore_ascii_case(name) || skill.key == name)
        };
        let found: Vec<String> = selected.iter().filter(is_named).cloned().collect();
        if found.is_empty() {
            let others = if selected.is_empty() { "none".to_owned() } else { selected.join(", ") };
            return Err(ApiError::invalid(format!("The skill `{name}` is not selected. Selected: {others}.")));
        }
        Ok(found)
    }
}

fn opening(session_id: &SessionId, message: String) -> OwnWork {
    let result = IntentResult { open: Some(chat_href(session_id)), ..IntentResult::new(IntentStatus::Done, message) };
    OwnWork { patch: None, result }
}

/// By id, else by whole title, else by part of a title, in any case.
fn find(kind: &str, name: &str, all: Vec<Named>) -> Result<Named> {
    let wanted = name.to_lowercase();
    let tests: [&dyn Fn(&Named) -> bool; 3] =
        [&|(id, _)| id.to_lowercase() == wanted, &|(_, title)| title.to_lowercase() == wanted, &|(_, title)| {
            !wanted.is_empty() && title.to_lowercase().contains(&wanted)
        }];
    let mut matches = tests.iter().map(|test| all.iter().filter(|named| test(named)).collect::<Vec<_>>());
    let message = match matches.find(|found| !found.is_empty()).as_deref() {
        Some([only]) => return Ok((*only).clone()),
        Some(several) => format!("Several {kind}s fit “{name}”: {}.", listed(several.iter().copied())),
        None if all.is_empty() => format!("There is no other {kind} to choose."),
        None => format!("No {kind} fits “{name}”. Choose from: {}.", listed(all.iter())),
    };
    Err(ApiError::invalid(message))
}

fn listed<'a>(candidates: impl ExactSizeIterator<Item = &'a Named>) -> String {
    let rest = if candidates.len() > CANDIDATES_NAMED { " and others" } else { "" };
    let named: Vec<String> = candidates.take(CANDIDATES_NAMED).map(|(id, title)| format!("“{title}” ({id})")).collect();
    named.join(", ") + rest
}
