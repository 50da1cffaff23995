//! What this browser tab alone knows of a chat's dock.

use leptos::prelude::*;
use skilldock_protocol::Attributes;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Tab {
    Panel(String),
}

#[derive(Clone, Copy)]
pub struct DockState {
    /// The tab to have in front. It may name one that has gone, or has yet to come.
    pub chosen: RwSignal<Option<Tab>>,
    /// The dock covers the chat, as it does on a narrow screen once asked to.
    pub sheet_open: RwSignal<bool>,
}

impl DockState {
    pub(super) fn new(attributes: Memo<Attributes>) -> Self {
        let focused = Memo::new(move |_| attributes.read().focused_panel_id.clone().map(Tab::Panel));
        let chosen = RwSignal::new(focused.get_untracked());
        Effect::watch(move || focused.get(), move |tab, _, _| _ = tab.clone().map(|tab| chosen.set(Some(tab))), false);
        Self { chosen, sheet_open: RwSignal::new(false) }
    }
}
