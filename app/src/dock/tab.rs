//! What each kind of tab is called, holds and does. The rest of the dock knows no kinds.

use leptos::prelude::*;
use skilldock_protocol::CORE_PANEL_ID;

use crate::applets::{AppletFrame, tab_title};
use crate::panels::PanelView;
use crate::parts::part;
use crate::state::{Chat, Tab};

part!(static PANEL: Part<(Chat, String, Memo<bool>)> =
    |(chat, panel_id, is_front)| view! { <PanelView chat panel_id is_front /> }.into_any(), in dock);
part!(static APPLET: Part<(Chat, Memo<bool>)> =
    |(chat, is_front)| view! { <AppletFrame chat is_front /> }.into_any(), in dock);

/// The open tabs, in order. Until the registry has come every visible panel counts, so that nothing jumps.
pub fn open_tabs(chat: Chat) -> Vec<Tab> {
    let app = chat.app;
    let exists = |id: &&String| *id != CORE_PANEL_ID && (!app.has_panels() || app.manifest(id).is_some());
    let applet = chat.dock.applet.read().is_some().then_some(Tab::Applet);
    let attributes = chat.setup.attributes.read();
    attributes.visible_panel_ids.iter().filter(exists).cloned().map(Tab::Panel).chain(applet).collect()
}

impl Tab {
    pub(super) fn element_id(&self, part: &str) -> String {
        match self {
            Self::Panel(id) => format!("dock-{part}-panel-{id}"),
            Self::Applet => format!("dock-{part}-applet"),
        }
    }

    pub(super) fn title(&self, chat: Chat) -> String {
        match self {
            Self::Panel(id) => chat.app.manifest(id).map_or_else(|| "Loading…".to_owned(), |panel| panel.title),
            Self::Applet => tab_title(chat.dock),
        }
    }

    pub(super) fn choose(self, chat: Chat) {
        match self {
            Self::Panel(id) => chat.focus_panel(id),
            Self::Applet => chat.dock.chosen.set(Some(self)),
        }
    }

    pub(super) fn close(self, chat: Chat) {
        match self {
            Self::Panel(id) => chat.hide_panel(id),
            Self::Applet => chat.dock.close_applet(),
        }
    }

    /// The tab's content. It is drawn once, and kept while another tab is in front.
    pub(super) fn content(self, chat: Chat, is_front: Memo<bool>) -> AnyView {
        match self {
            Self::Panel(panel_id) => PANEL.view((chat, panel_id, is_front)),
            Self::Applet => APPLET.view((chat, is_front)),
        }
    }
}
