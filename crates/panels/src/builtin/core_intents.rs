//! The intents that are there with or without panels. They act on the session, which runs them itself.

use serde_json::Value;
use skilldock_protocol::CORE_PANEL_ID;
use skilldock_protocol::IntentPermission::{Read, Write};

use super::{intent, no_params, one_text};
use crate::limits::{LABEL_CHARS, URL_CHARS};

pub(super) fn manifest() -> Value {
    let label = |name: &str, title: &str| one_text(name, title, LABEL_CHARS);
    let (folder, skill) = (one_text("path", "Folder", URL_CHARS), one_text("skill", "Skill", URL_CHARS));
    let intents = vec![
        intent("new_chat", Read, "Start a new chat", &["new chat"], no_params()),
        intent("open_chat", Read, "Open a chat by its title", &["open a chat"], label("name", "Chat")),
        intent("rename_chat", Write, "Rename this chat", &["rename this chat"], label("title", "Title")),
        intent("open_workspace", Write, "Change the project folder", &["open a project"], folder),
        intent("show_panel", Read, "Show a panel in the dock", &["show a panel"], label("panel", "Panel")),
        intent("hide_panel", Read, "Hide a panel", &["hide a panel"], label("panel", "Panel")),
        intent("attach_skill", Write, "Select a skill for this chat", &["select a skill"], skill.clone()),
        intent("detach_skill", Write, "Deselect a skill", &["deselect a skill"], skill),
    ];
    super::manifest(CORE_PANEL_ID, "core", "Core", intents)
}
