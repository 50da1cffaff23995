//! What the palette can find, and what choosing it does.

use leptos::prelude::*;
use skilldock_protocol::{AttributesPatch, CORE_PANEL_ID, IntentCall, Skill};
use skilldock_viewmodel::applets::href;
use skilldock_viewmodel::composer::suggest_skills;
use skilldock_viewmodel::intents::Destination;
use skilldock_viewmodel::search::has_every_word;
use skilldock_viewmodel::sidebar::{NO_PROJECT, project_name};

use crate::state::{AppState, Chat};
use crate::ui::{follow_link, new_chat, title_or_default, with_param};

const MOST_OF_A_KIND: usize = 6;
const LIBRARY_PAGES: [(&str, &str); 3] =
    [("Library", "/library"), ("New skill", "/library/new"), ("Install skills", "/library/install")];
const OTHER_PAGES: [(&str, &str); 6] = [
    ("Usage", "/usage"),
    ("Settings", "/settings"),
    ("Add an agent", "/settings/new"),
    ("MCP servers", "/settings#mcp-servers"),
    ("Import from other tools", "/settings/import"),
    ("Delete old chats", "/settings/chats"),
];
const APPLETS: [(&str, &str); 3] = [("Git changes", "git-status"), ("Files", "file-browser"), ("Jobs", "jobs")];

/// A row of the palette.
#[derive(Clone, PartialEq)]
pub struct Entry {
    pub label: String,
    /// What kind of thing it is, or where it is.
    pub note: String,
    action: Action,
}

#[derive(Clone, PartialEq)]
enum Action {
    NewChat,
    Open(String),
    Change(Box<AttributesPatch>),
    ShowPanel(String),
    Command(String, IntentCall),
}

impl Entry {
    fn new(label: impl Into<String>, note: impl Into<String>, action: Action) -> Self {
        Self { label: label.into(), note: note.into(), action }
    }

    pub fn run(self, app: AppState) {
        match (self.action, app.current_chat()) {
            (Action::NewChat, _) => new_chat(app, None),
            (Action::Open(address), _) => _ = follow_link(&address, Destination::Page),
            (Action::Change(patch), Some(chat)) => chat.setup.change(*patch),
            (Action::ShowPanel(id), Some(chat)) => chat.show_panel(id),
            (Action::Command(text, call), Some(chat)) => _ = chat.outbox.send_command(text, call),
            (_, None) => {}
        }
    }
}

/// The entries that fit `query`. Panels, skills and commands are too many to list without one.
pub fn find(app: AppState, query: &str) -> Vec<Entry> {
    let (query, chat, folder) = (query.trim().to_lowercase(), app.current_chat(), app.chat_folder.get());
    let fits = |entry: &Entry| has_every_word(&entry.label, &query);
    let applets = APPLETS.iter().filter(|_| chat.is_some()).map(|&(label, slug)| {
        let params = if slug == "jobs" { vec![] } else { vec![("path", folder.as_str())] };
        Entry::new(label, "Applet", Action::Open(href(slug, &params)))
    });
    let library = LIBRARY_PAGES.map(|(label, path)| (label, with_param(path, "folder", &folder)));
    let pages = library.into_iter().chain(OTHER_PAGES.map(|(label, path)| (label, path.to_owned())));
    let pages = pages.map(|(label, address)| Entry::new(label, "Page", Action::Open(address)));
    let sessions = app.sessions.read();
    let chats = sessions.iter().map(|session| {
        let project = project_name(&session.working_dir, &session.session_id).unwrap_or(NO_PROJECT);
        let address = format!("/chat/{}", session.session_id);
        Entry::new(title_or_default(&session.title), format!("Chat · {project}"), Action::Open(address))
    });

    let places = [Entry::new("New chat", "", Action::NewChat)].into_iter().chain(applets).chain(pages);
    let mut entries: Vec<Entry> = places.filter(fits).chain(chats.filter(fits).take(MOST_OF_A_KIND)).collect();
    if let Some(chat) = chat.filter(|_| !query.is_empty()) {
        entries.extend(panels(app).into_iter().filter(fits).take(MOST_OF_A_KIND));
        entries.extend(skills(chat, &query));
        entries.extend(commands(chat, &query));
    }
    entries
}

fn panels(app: AppState) -> Vec<Entry> {
    let list = app.panels.read();
    let manifests = list.panels.iter().map(|panel| &panel.manifest).filter(|it| it.panel_id != CORE_PANEL_ID);
    manifests.map(|it| Entry::new(&it.title, "Show this panel", Action::ShowPanel(it.panel_id.clone()))).collect()
}

fn skills(chat: Chat, query: &str) -> Vec<Entry> {
    let (catalog, attributes) = (chat.offered_catalog(), chat.setup.attributes.read());
    let entry = |skill: &Skill| {
        let note = if attributes.selects(skill) { "Deselect this skill" } else { "Select this skill" };
        Entry::new(&skill.id, note, Action::Change(Box::new(attributes.toggle_skill(skill))))
    };
    let found = suggest_skills(&catalog.skills, &query.replace(' ', "-"));
    let found = found.iter().filter_map(|it| catalog.skills.iter().find(|skill| skill.id == it.name));
    found.take(MOST_OF_A_KIND).map(entry).collect()
}

fn commands(chat: Chat, query: &str) -> Vec<Entry> {
    let found = chat.commands_for(&format!("/{query}")).into_iter();
    let found = found.filter(|command| command.call.intent_name != "new_chat").take(MOST_OF_A_KIND);
    found
        .map(|it| {
            Entry::new(it.description, format!("Command · {}", it.panel_title), Action::Command(it.text, it.call))
        })
        .collect()
}
