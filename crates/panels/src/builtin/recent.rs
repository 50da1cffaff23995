//! Recent: the chats, files and applets lately opened.

use serde_json::{Value, json};
use skilldock_protocol::IntentPermission::{Read, Write};
use skilldock_protocol::{IntentCall, IntentResult, PanelAction, PanelBody, PanelContent, PanelItem};
use skilldock_store::{RecentItem, Store, StoreError};

use super::lookup::{Choice, Fit, by_name_or_position, name_or_position_schema};
use super::{Failure, Outcome, action, counted, done, intent, no_params};

pub(crate) const ID: &str = "recent";

/// What an item in Recent leads to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecentKind {
    /// Its href is `/chat/ID`.
    Chat,
    File,
    Applet,
}

impl RecentKind {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::File => "file",
            Self::Applet => "applet",
        }
    }
}

pub(super) fn manifest() -> Value {
    let description = "Open a recent item by name or position; 1 is the newest";
    let mut open = intent("open_recent", Read, description, &["open the last item"], name_or_position_schema());
    open["exampleParams"] = json!({ "open the last item": { "position": 1 } });
    let show_examples = ["show recents", "open recent list", "show all"];
    let intents = vec![
        intent("show_recents", Read, "List the chats, files and applets lately opened", &show_examples, no_params()),
        open,
        intent("clear_recents", Write, "Empty the list", &["clear recents"], no_params()),
    ];
    super::manifest(ID, "recent", "Recent", intents)
}

pub(super) async fn run(store: &Store, session_id: &str, call: &IntentCall) -> Outcome {
    let items = store.recent_items().await?;
    match call.intent_name.as_str() {
        "show_recents" => Ok(done(format!("{}.", counted(items.len(), "recent item")))),
        "open_recent" => {
            let choices: Vec<Choice<'_>> = (1..)
                .zip(&items)
                .map(|(number, item)| Choice { number, name: label(item), href: Some(&item.href) })
                .collect();
            let mut index = by_name_or_position(&choices, "recent item", &call.params, Fit::Part)?;
            // The chat that asks is usually the newest item, and opening it would lead nowhere.
            if call.params["position"] == 1 && items[0].href.strip_prefix("/chat/") == Some(session_id) {
                index += 1;
            }
            let item = items.get(index).ok_or_else(|| Failure::Invalid("Only this chat has been opened.".into()))?;
            Ok(IntentResult { open: Some(item.href.clone()), ..done(format!("Opening “{}”.", label(item))) })
        }
        "clear_recents" => {
            store.forget_opened("").await?;
            Ok(done("Cleared the recent items."))
        }
        _ => Err(Failure::NoIntent),
    }
}

pub(super) async fn content(store: &Store) -> Result<PanelContent, StoreError> {
    let shown = |item: &RecentItem| PanelItem {
        text: label(item).into(),
        detail: Some(folder(item).unwrap_or_else(|| item.kind.clone())),
        href: Some(item.href.clone()),
        ..PanelItem::default()
    };
    let items: Vec<PanelItem> = store.recent_items().await?.iter().map(shown).collect();
    let confirm = Some("Clear the list? The chats and files themselves stay.".into());
    let clear = PanelAction { confirm, ..action("Clear", "clear_recents", json!({})) };
    Ok(PanelContent {
        actions: if items.is_empty() { Vec::new() } else { vec![clear] },
        body: PanelBody::List { items },
        empty_text: Some("Chats and files that you open appear here.".into()),
    })
}

fn label(item: &RecentItem) -> &str {
    if item.label.is_empty() { "Untitled" } else { &item.label }
}

/// Where a file lies, which tells it from another of its name.
fn folder(item: &RecentItem) -> Option<String> {
    let query = item.href.split_once('?').filter(|_| item.kind == RecentKind::File.name())?.1;
    let (_, path) = url::form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "file")?;
    Some(path.rsplit_once('/')?.0.to_owned())
}
